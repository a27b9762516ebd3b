"""One Gaussian process for each source and fold. The tree and the inner folds that it needs are not charged."""

import study
from gp_sample import seconds_left

kernels = [study.linear_kernel(study.read_features(source)) for source in study.settings["sources"].values()]
study.finish(extrapolated_seconds=seconds_left(kernels[0], len(kernels) * len(study.splits())))
