"""Kernel ridge regression, with one Cholesky factor a fold for all the permutations."""

import numpy as np
import study
from scipy.linalg import cho_factor, cho_solve

kernel = study.linear_kernel(study.read_features(study.settings["sources"]["grey"]))
targets = np.tile(study.column("severity").astype(float)[:, None], 1 + study.settings["permutations"])
targets[:, 1:] = np.random.default_rng(1).permuted(targets[:, 1:], axis=0)

squared_error = 0
for train, test in study.splits():
    with_mean = kernel[:, train].mean(axis=1)
    centred = kernel[:, train] - with_mean[:, None] - with_mean[train] + with_mean[train].mean()
    system = centred[train]
    system[np.diag_indices_from(system)] += study.settings["model"]["alpha"]
    deviations = targets - targets[train].mean(axis=0)
    weights = cho_solve(cho_factor(system, check_finite=False), deviations[train], check_finite=False)
    squared_error += np.square(centred[test] @ weights - deviations[test]).sum(axis=0)

rmse = np.sqrt(squared_error / len(kernel))
study.finish(rmse=rmse[0], p_value=study.p_value(-rmse))
