"""Tunes a t-test filter and a Gaussian SVM in nested folds.

A fold's sums are everyone's less those of the few left out, and each larger set of voxels only adds to the
kernel of the one before.
"""

from itertools import pairwise

import numpy as np
import study
from cores import parallel_map
from raw_svm import blocks, count_correct

counts, model = study.settings["select"]["keep"], study.settings["model"]
by_person = study.read_features(study.settings["sources"]["grey"])
by_voxel = by_person.T.copy()
squared = np.square(by_person)
total, total_squared = by_person.sum(axis=0), squared.sum(axis=0)
nested_splits = [(split, study.splits(split[0])) for split in study.splits()]
# Fresh arrays of this size would be paged in anew for every fold, which takes a third of the time.
sums, spread, weakness = np.empty((3, len(by_voxel)), np.float32)


def strongest_voxels(signs, difference, train):
    """In equal groups, t rises with the squared difference over the total sum of squares."""
    sums[:], spread[:], weakness[:] = total, total_squared, difference
    for person in np.delete(np.arange(len(signs)), train):
        np.subtract(sums, by_person[person], out=sums)
        np.subtract(spread, squared[person], out=spread)
        (np.subtract if signs[person] > 0 else np.add)(weakness, by_person[person], out=weakness)
    np.divide(np.square(sums, out=sums), len(train), out=sums)
    np.divide(np.square(weakness, out=weakness), np.subtract(sums, spread, out=spread), out=weakness)
    kept = weakness.argpartition(counts[-1])[: counts[-1]]
    return by_voxel.take(kept[weakness[kept].argsort()], axis=0)


def correct_by_setting(labels, ranked, train, test):
    known, hidden = labels[train], labels[test]
    kernel = np.zeros((len(labels), len(labels)))
    for first, last in pairwise([0, *counts]):
        kernel += study.linear_kernel(ranked[first:last].T)
        norms = np.diag(kernel)
        distances = blocks(norms[:, None] + norms - 2 * kernel, train, test)
        for gamma in model["gamma"]:
            kernels = [np.exp(-gamma * block) for block in distances]
            for cost in model["C"]:
                yield count_correct(kernels, known, hidden, cost)


def nested_accuracy(labels):
    signs = np.where(labels, 1, -1).astype(np.float32)
    difference = signs @ by_person

    def scores(split):
        return np.fromiter(correct_by_setting(labels, strongest_voxels(signs, difference, split[0]), *split), int)

    return sum(scores(outer)[sum(map(scores, inner)).argmax()] for outer, inner in nested_splits) / len(labels)


accuracy = np.array(parallel_map(nested_accuracy, study.paired_labellings()))
study.finish(accuracy=accuracy[0], p_value=study.p_value(accuracy))
