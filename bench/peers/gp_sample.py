"""Extrapolates scikit-learn's Gaussian process classifier, which would need hours, from a few fits.

The estimate favours the peer: it fits on as many columns as there are people, Laplace's approximation costs less
than expectation propagation, the cores scale perfectly, and nothing but the fits is counted.
"""

import time
import warnings

import numpy as np
import study
from cores import CORES
from sklearn.gaussian_process import GaussianProcessClassifier, kernels
from threadpoolctl import threadpool_limits

TIMED_FITS = 30


def seconds_left(kernel, fits_per_labelling):
    labellings, splits = study.paired_labellings(), study.splits()
    # Rows with this kernel's inner products, in the fewest columns.
    spectrum, basis = np.linalg.eigh(kernel * len(kernel) / np.trace(kernel))
    rows = basis * np.sqrt(np.maximum(spectrum, 0))
    scale_and_bias = 1.0 * kernels.DotProduct(sigma_0=0, sigma_0_bounds="fixed") + 1.0
    warnings.simplefilter("ignore")
    with threadpool_limits(limits=1):
        began = time.process_time()
        for k in range(TIMED_FITS):
            labels, (train, test) = labellings[k % len(labellings)], splits[k % len(splits)]
            classifier = GaussianProcessClassifier(kernel=scale_and_bias)
            classifier.fit(rows[train], labels[train])
            classifier.predict_proba(rows[test])
        per_fit = (time.process_time() - began) / TIMED_FITS
    return per_fit * (fits_per_labelling * len(labellings) - TIMED_FITS) / CORES
