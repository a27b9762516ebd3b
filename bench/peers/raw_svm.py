"""libsvm on a ready kernel. SVC's checks of its input take far longer than such a small fit."""

import numpy as np
from sklearn.svm import _libsvm

_libsvm.set_verbosity_wrap(0)


def blocks(matrix, train, test):
    """The parts of a square matrix that training and testing need."""
    columns = matrix.take(train, axis=1)
    return columns[train], columns[test]


def count_correct(kernels, train_labels, test_labels, cost):
    fitted = _libsvm.fit(kernels[0], train_labels, kernel="precomputed", C=cost)
    vectors, weights, intercept = fitted[0], fitted[3][0], fitted[4][0]
    # libsvm's decision is positive for the lower label.
    return np.count_nonzero((kernels[1].take(vectors, axis=1).dot(weights) < -intercept) == test_labels)
