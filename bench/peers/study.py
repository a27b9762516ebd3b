"""The study in the working folder, as every peer needs it. A peer ends by calling `finish`."""

import csv
import json
import resource
import sys
from concurrent.futures import ThreadPoolExecutor

import nibabel
import numpy as np
from cores import CORES

with open("study.json") as file:
    settings = json.load(file)
with open(settings["samples"], newline="") as file:
    people = list(csv.DictReader(file, delimiter="\t"))


def column(name):
    return np.array([person[name] for person in people])


def files(pattern):
    return [pattern.format_map(person) for person in people]


is_patient = (column("group") == "patient").astype(float)


def read_features(source):
    """People by voxels. zlib releases the interpreter's lock, so threads decompress side by side."""

    def voxels_of(path):
        return np.asarray(nibabel.load(path).dataobj).reshape(-1, order="F")

    inside = voxels_of(source["mask"]).nonzero()[0]
    matrix = np.empty((len(people), inside.size), np.float32)

    def fill(row, path):
        row[:] = voxels_of(path)[inside]

    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(fill, matrix, files(source["images"])))
    return matrix


def linear_kernel(matrix):
    """NumPy sees that the product is symmetric, and calls single-precision syrk."""
    return np.dot(matrix, matrix.T).astype(float)


def splits(among=None):
    """The training and test rows of each fold, of everyone or of some rows."""
    among = np.arange(len(people)) if among is None else among
    unit = column(settings["validation"]["leave_out"])[among]
    return [(among[unit != held_out], among[unit == held_out]) for held_out in dict.fromkeys(unit)]


def paired_labellings():
    """Row 0 is the truth. In the others, a coin decides who in each pair is the patient."""
    _, pair = np.unique(column("pair"), return_inverse=True)
    flipped = np.random.default_rng(1).random((1 + settings["permutations"], pair.max() + 1)) < 0.5
    flipped[0] = False
    return np.where(flipped[:, pair], 1 - is_patient, is_patient).copy(order="C")


def p_value(scores):
    """The first score is the true labelling's, and higher is better."""
    return np.count_nonzero(scores >= scores[0]) / len(scores)


def finish(**results):
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(json.dumps({**results, "mebibytes": peak / (2**20 if sys.platform == "darwin" else 2**10)}))
