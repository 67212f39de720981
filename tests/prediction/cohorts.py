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


def prognostic(seed, n_samples=120):
    """Ten genes follow a risk, which with age and stage shortens survival, and sets a dose."""
    data, rng = cohort(seed, n_samples), np.random.default_rng([seed, 1])
    risk, age, stage = rng.normal(size=n_samples), *rng.integers([40, 0], [80, 3], (n_samples, 2)).T
    values = data.values.copy()
    values[:, :10] = 8 + 0.4 * (
        risk[:, None] * (-1) ** np.arange(10) + rng.normal(size=(n_samples, 10))
    )
    death = rng.exponential(60 * np.exp(-1.2 * risk - 0.03 * (age - 60) - 0.5 * (stage - 1)))
    end = rng.uniform(30, 150, n_samples)
    sheet = {
        "OS.months": np.minimum(death, end).round(2),
        "OS": 1 * (death < end),
        "dose": (50 + 10 * risk + rng.normal(0, 3, n_samples)).round(2),
        "Age at entry": age,
        "stage": np.array(["I", "II", "III"])[stage],
    }
    return replace(data, values=values, labels=(None,) * n_samples, sheet=sheet)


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
