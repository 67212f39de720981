"""How abundant each gene is, and which are too faint for a later assay."""

import numpy as np

from gnr_core.arrays import Bools, Floats, slices
from gnr_core.outcomes.training import Training
from gnr_core.phrases import counted
from gnr_core.study.findings import Finding

LEAST_PER_MILLION = 1.0
_TRANSCRIPTOME = 5000  # Abundant genes. With fewer, a million reads are not those of a whole cell.


def mean_levels(training: Training, libraries: Floats | None = None) -> Floats:
    """Each gene's mean value, or its mean count per million. NaN if it has none."""
    weights = np.ones(len(training)) if libraries is None else 1e6 / libraries.clip(1)
    sums, counts = np.zeros((2, len(training.genes)))
    for part in slices(len(training), len(training.genes)):
        values = training.read(part)
        gaps = np.isnan(values)
        values[gaps] = 0
        sums += weights[part] @ values
        counts += len(values) - gaps.sum(axis=0)
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def too_faint(training: Training, libraries: Floats) -> tuple[Bools, list[Finding]]:
    """By the mean and not the median, which would lose a gene that is on in one small class."""
    levels = mean_levels(training, libraries)
    faint = (levels > 0) & (levels < LEAST_PER_MILLION)
    if np.sum(levels >= LEAST_PER_MILLION) < _TRANSCRIPTOME or not faint.any():
        return np.zeros_like(faint), []
    finding = Finding(
        topic="level",
        text=f"Under {LEAST_PER_MILLION:g} per million reads on average, and so hard to measure by "
        f"qPCR: {counted(int(faint.sum()), 'gene')}.",
        action="The search leaves them out.",
        option="skip_faint",
    )
    return faint, [finding]
