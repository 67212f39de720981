"""Simulated qPCR."""

from dataclasses import replace

import numpy as np

from tests.prediction.cohorts import only


def as_ct(data, genes, seed=0):
    """From log2 expression: offsets and efficiencies by gene, loading by sample, and noise."""
    data, rng = only(data, genes), np.random.default_rng(seed)
    offsets, slopes = rng.normal(32, 2, len(genes)), rng.uniform(0.85, 1.1, len(genes))
    loading = rng.normal(0, 1.5, (data.n_samples, 1))
    ct = offsets - slopes * data.values + loading + rng.normal(0, 0.3, data.values.shape)
    return replace(data, values=np.minimum(ct, 40).round(2), assay="ct", source="plate.csv")
