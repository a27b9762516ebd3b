"""A linear SVM's permutation test from one kernel, which each fold slices once for all labellings."""

import numpy as np
import study
from cores import parallel_map
from raw_svm import blocks, count_correct

kernel = study.linear_kernel(study.read_features(study.settings["sources"]["grey"]))
labellings = study.paired_labellings()
cost = study.settings["model"]["C"]


def correct_by_labelling(split):
    kernels = blocks(kernel, *split)
    labels = (labellings.take(rows, axis=1) for rows in split)
    return np.array([count_correct(kernels, known, hidden, cost) for known, hidden in zip(*labels)])


accuracy = sum(parallel_map(correct_by_labelling, study.splits())) / len(kernel)
study.finish(accuracy=accuracy[0], p_value=study.p_value(accuracy))
