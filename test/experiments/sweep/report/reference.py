"""Writes test/fixtures/statistics.json with scipy, independently of nimgym.

python test/experiments/sweep/report/reference.py
"""

import itertools
import json
import pathlib

import numpy as np
import scipy
from scipy import stats

random = np.random.default_rng(0)
samples = [
    [0.2, 0.9],
    [0.1, 0.5, 0.95],
    [0.0, 1.0, 1.0, 1.0],
    [0.07, 0.31, 0.98, 1.0, 1.0],
    [0.5, 0.1, 0.9, 0.3, 0.7, 0.2],
    random.beta(5, 2, 10).round(3).tolist(),
    random.uniform(size=31).round(3).tolist(),
    random.beta(0.3, 0.3, 200).round(3).tolist(),
]


def iqm(values, axis=-1):
    return stats.trim_mean(values, 0.25, axis=axis)


def case(values):
    if len(values) <= 6:
        means = iqm(np.array(list(itertools.product(values, repeat=len(values)))))
    else:
        means = stats.bootstrap(
            (values,), iqm, n_resamples=400_000, method="percentile", batch=20_000, rng=1
        ).bootstrap_distribution
    # An end from 10,000 resamples lies within three standard errors (0.005) of its quantile.
    low, high = (np.quantile(means, [at - 0.005, at + 0.005], method="inverted_cdf").tolist() for at in (0.025, 0.975))
    return {"values": values, "iqm": iqm(values), "low": low, "high": high}


rates = [
    {"passed": k, "total": n, "interval": list(stats.binomtest(k, n).proportion_ci(method="exact"))}
    for k, n in [(0, 1), (1, 1), (0, 5), (3, 5), (5, 5), (9, 10), (500, 1000)]
]
reference = {"scipy": scipy.__version__, "means": [case(values) for values in samples], "rates": rates}
(pathlib.Path(__file__).parents[3] / "fixtures/statistics.json").write_text(json.dumps(reference) + "\n")
