"""scikit-learn's linear SVM and ridge, tuned by inner cross-validation, on the folds of a Brainfold run.

Reads {study, task, predictions} as JSON on stdin, loads the data for itself, and prints each source's balanced
accuracy or RMSE as JSON.
"""

import json
import re
import sys
from functools import partial

import nibabel
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, root_mean_squared_error
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

# Values of C and of 1 / alpha, for rows of unit mean square length. Ties go to the first, the most regularised.
STRENGTHS = [0.01, 0.1, 0.3, 1, 3, 10, 30, 100]
# Above this many samples libsvm takes minutes, and liblinear's squared loss takes its place.
MOST_FOR_LIBSVM = 500


def read_table(table):
    if isinstance(table, str):
        return pd.read_csv(table, sep="\t", na_values="n/a")
    return pd.DataFrame(table)


def read_features(source, samples):
    if "table" in source:
        table = read_table(source["table"]).set_index("participant_id").apply(pd.to_numeric, errors="coerce")
        return table.reindex(samples["participant_id"]).to_numpy(float)
    mask = nibabel.load(source["mask"]).get_fdata() > 0
    if re.search(r"\{\w+\}", source["images"]):
        paths = [source["images"].format(**row) for row in samples.to_dict("records")]
        x = np.array([nibabel.load(path).get_fdata().reshape(mask.shape)[mask] for path in paths])
    else:
        x = nibabel.load(source["images"]).get_fdata()[mask].T[samples.index]
    # A rotation onto the rows' own span keeps every inner product, and so changes no linear model.
    values, vectors = np.linalg.eigh(x @ x.T)
    return vectors * np.sqrt(values.clip(0))


def predict(x, y, train, test, is_table, is_regression, strengths):
    """For each model, its predictions at each of its strengths."""
    prepare = make_pipeline(SimpleImputer(), StandardScaler(with_std=is_table))
    known, unknown = prepare.fit_transform(x[train]), prepare.transform(x[test])
    length = np.sqrt((known**2).sum(axis=1).mean())
    known, unknown = known / length, unknown / length
    is_large, spread = len(y) > MOST_FOR_LIBSVM, y[train].std()
    if is_regression:
        make = partial(LinearSVR, loss="squared_epsilon_insensitive", dual=False, intercept_scaling=10)
        svms = [
            make(C=c, epsilon=0.1 * spread) if is_large else SVR(kernel="precomputed", C=c * spread, epsilon=0.1 * spread)
            for c in strengths["svm"]
        ]
        ridges = [Ridge(alpha=1 / c) for c in strengths["ridge"]]
    else:
        make = partial(LinearSVC, dual=False) if is_large else partial(SVC, kernel="precomputed")
        svms = [make(C=c, class_weight="balanced") for c in strengths["svm"]]
        ridges = [RidgeClassifier(alpha=1 / c, class_weight="balanced") for c in strengths["ridge"]]
    fitted, asked = (known, unknown) if is_large else (known @ known.T, unknown @ known.T)
    return {
        "svm": [model.fit(fitted, y[train]).predict(asked) for model in svms],
        "ridge": [model.fit(known, y[train]).predict(unknown) for model in ridges],
    }


def nested_scores(x, y, units, tests, is_table, is_regression):
    def loss(rows, parts):
        metric = root_mean_squared_error if is_regression else lambda *both: -balanced_accuracy_score(*both)
        return metric(y[np.concatenate(rows)], np.concatenate(parts))

    splitter = (GroupKFold if is_regression else StratifiedGroupKFold)(5, shuffle=True, random_state=0)
    grid = {"svm": STRENGTHS, "ridge": STRENGTHS}
    outer = []
    for test in tests:
        train = np.setdiff1d(np.arange(len(y)), test)
        folds = [(train[a], train[b]) for a, b in splitter.split(train, y[train], units[train])]
        inner = [predict(x, y, a, b, is_table, is_regression, grid) for a, b in folds]
        best = {}
        for name in grid:
            losses = [loss([b for _, b in folds], parts) for parts in zip(*(own[name] for own in inner))]
            best[name] = [STRENGTHS[np.argmin(losses)]]
        outer.append(predict(x, y, train, test, is_table, is_regression, best))
    return {name: abs(loss(tests, [own[name][0] for own in outer])) for name in grid}


def main():
    request = json.load(sys.stdin)
    study, is_regression = request["study"], request["task"] == "regression"
    table, scores = read_table(study["samples"]), {}
    for name, predictions in pd.DataFrame(request["predictions"]).groupby("model", sort=False):
        rows = np.unique(predictions["row"])
        samples, source = table.iloc[rows - 1], study["sources"][name]
        y = samples[study["target"]].to_numpy(float) if is_regression else pd.factorize(samples[study["target"]])[0]
        units = pd.factorize(samples[study.get("validation", {}).get("leave_out", "participant_id")])[0]
        tests = [np.searchsorted(rows, fold["row"]) for _, fold in predictions.groupby(["repeat", "fold"])]
        scores[name] = nested_scores(read_features(source, samples), y, units, tests, "table" in source, is_regression)
    json.dump(scores, sys.stdout)


main()
