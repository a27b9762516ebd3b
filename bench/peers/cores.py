"""Spreads work over every core."""

import multiprocessing
import os

from threadpoolctl import threadpool_limits

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def parallel_map(function, items):
    """Forked processes inherit the data and the imports, so nothing large is copied or loaded twice."""
    with threadpool_limits(limits=1), multiprocessing.get_context("fork").Pool(CORES) as processes:
        return list(processes.imap(function, items))
