"""Samples that cannot speak for their patient: those that failed, and normal tissue."""

import re
from collections.abc import Sequence

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.study.assay import LEAST_GENES
from gnr_core.study.summaries import quantile

_TCGA_TISSUE = re.compile(r"TCGA[-._]\w\w[-._][A-Z0-9]{4}[-._]([01])\d", re.IGNORECASE)


def failed_samples(values: Floats, strata: Ints, *, logged: bool, floor: float | None) -> Bools:
    """Samples with next to no signal beside the others of their stratum.

    Parameters
    ----------
    values : (n_samples, n_genes)
        Cleaned, of some of the genes.
    """
    failed = np.asarray(np.isnan(values).all(axis=1))
    if values.shape[1] < LEAST_GENES:
        return failed
    lowest = floor if floor is not None else -np.inf if logged else 0
    spread = quantile(values, 0.9, axis=1) - quantile(values, 0.1, axis=1)
    # Each is near zero for a failed sample; beside it, the share of the usual that is too little.
    signs = [
        ((values > lowest).mean(axis=1), 0.2),
        (np.nan_to_num(spread), 0.2 if logged else 0.02),
    ]
    for stratum in np.unique(strata):
        own = strata == stratum
        for sign, share in signs:
            failed[own] |= sign[own] < share * np.median(sign[own])
    return failed


def unlogged_samples(values: Floats, *, logged: bool) -> Bools:
    """Samples whose values are many times too large for the others' log scale."""
    spread = np.nan_to_num(quantile(values, 0.9, axis=1) - quantile(values, 0.1, axis=1))
    unlogged = (spread > 10 * np.median(spread)) & ~np.any(values < 0, axis=1)
    return np.asarray(unlogged & (logged and values.shape[1] >= LEAST_GENES))


def stray_normal_tissue(samples: Sequence[str], strata: Ints) -> Bools:
    """Normal tissue that took the outcome of its patient's tumour, going by TCGA barcodes."""
    tissues = np.array([(match and match[1]) or "" for match in map(_TCGA_TISSUE.match, samples)])
    normal: Bools = tissues == "1"
    # Where some stratum is mostly normal tissue, the tissue is what is being compared.
    return normal & bool(np.all(np.bincount(strata, normal) <= np.bincount(strata) / 2))
