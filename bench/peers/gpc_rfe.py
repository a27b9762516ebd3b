"""A Gaussian process at each round of elimination, in nested folds. Updating weights and kernels is not charged."""

from math import ceil, comb

import study
from gp_sample import seconds_left

features = study.read_features(study.settings["sources"]["grey"])
rounds = ceil(features.shape[1] / study.settings["select"]["step"])
folds = len(study.splits())
# Leaving out pair a and then b trains on the same people as b and then a.
training_sets = folds + comb(folds, 2)
study.finish(extrapolated_seconds=seconds_left(study.linear_kernel(features), rounds * training_sets))
