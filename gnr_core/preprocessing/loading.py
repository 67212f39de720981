"""How much of a sample was loaded, where little more than a given panel was measured."""

import numpy as np
from msgspec.structs import replace

from gnr_core.arrays import Floats, Ints
from gnr_core.outcomes.training import Scale, Training
from gnr_core.preprocessing.references import References, choose_references
from gnr_core.study.levels import logarithms
from gnr_core.study.summaries import quantile

MOST_REFERENCES = 10
_LEAST_DETECTED = 0.9  # The share of the samples in which a reference gene must be seen.
_UNSTEADY = 2.0  # Times as far from the other reference genes as they are from each other.


def choose_loading(
    training: Training, panel: Ints, scale: Scale, *, per_million: bool
) -> References:
    """The steady ones of the further genes, or failing that the panel's own. Blind to the outcome.

    `per_million` sets the levels to those of a library of a million reads.
    """
    further = training.is_gene
    further[panel] = False
    pool = np.flatnonzero(further)
    logs = logarithms(training.read(genes=pool), scale.logged, scale.floor)
    seen = np.isfinite(logs).mean(axis=0) * (np.fmax.reduce(logs) > np.fmin.reduce(logs))
    if np.sum(seen == 1) > 2 * MOST_REFERENCES:
        return choose_references(training, MOST_REFERENCES, further, scale, per_million=per_million)
    usable = np.sort(np.argsort(-seen, kind="stable")[: 2 * MOST_REFERENCES])
    usable = usable[seen[usable] >= _LEAST_DETECTED]
    columns, floor = pool[usable[_steady(logs[:, usable])]], scale.floor
    if not len(columns):  # A panel gene that is off is part of the pattern: its floor is a value.
        columns, floor = panel, None
    levels = np.nan_to_num(
        quantile(logarithms(training.read(genes=columns), scale.logged, floor), 0.5)
    )
    references = References.of(training, columns, levels, scale, per_million=per_million)
    return replace(references, floor=floor, own=columns is panel)


def _steady(logs: Floats) -> Ints:
    """The genes whose ratios to the steadiest pair hardly vary. A plate may hold other targets."""
    if (count := logs.shape[1]) < 3:
        return np.arange(count)
    apart = np.nanstd(logs[:, :, None] - logs[:, None, :], axis=0)
    nearest = np.sort(apart, axis=1)[:, 1]
    pair = np.argsort(nearest, kind="stable")[:2]
    return np.flatnonzero(apart[pair].mean(axis=0) <= _UNSTEADY * nearest.min())
