"""Cohorts from several laboratories, and ways to spoil them."""

from dataclasses import replace

import numpy as np

from gnr_core import analyse
from tests.synthetic import planted, quick


def cohort(seed, n_samples=45, n_classes=3, kind="log"):
    """Planted classes among genes of many levels, as logarithms, intensities or read counts."""
    data = planted(n_samples, 400, n_classes, effect=5.0, seed=seed)
    levels = np.append([8.0] * 10, np.random.default_rng(0).uniform(5, 11, 390))
    values, rng = levels + 0.4 * data.values, np.random.default_rng(seed)
    if kind == "intensities":
        values = 2**values
    if kind == "counts":
        values = rng.poisson(2**values * rng.uniform(1, 4, (n_samples, 1))).astype(float)
        values[:, -20:] = 0
    samples = tuple(f"lab{seed}-{name}" for name in data.samples)
    return replace(data, values=values, samples=samples, source=f"lab{seed}.csv")


def fit(data, preset="recommended", **changes):
    settings = quick(preset, **{"validate": False, "size": 5, "runs": 1} | changes)
    return analyse(data, settings, jobs=1).model


def only(data, genes):
    columns = [data.genes.index(gene) for gene in genes]
    return replace(data, genes=tuple(genes), values=np.take(data.values, columns, axis=1))


def changed(data, change):
    return replace(data, values=change(data.values.copy()))


def blank(data, rows, genes):
    values = data.values.copy()
    values[np.ix_(rows, [data.genes.index(gene) for gene in genes])] = np.nan
    return replace(data, values=values)
