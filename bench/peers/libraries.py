"""Prints what the peers run on, and fails if something is missing."""

import platform

import nilearn
import numpy
import sklearn
from threadpoolctl import threadpool_info

found = {"Python": platform.python_version(), "NumPy": numpy.__version__}
found |= {"scikit-learn": sklearn.__version__, "nilearn": nilearn.__version__}
found |= {pool["internal_api"]: pool["version"] for pool in threadpool_info() if pool["user_api"] == "blas"}
print(", ".join(f"{name} {version}" for name, version in found.items()))
