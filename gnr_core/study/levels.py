"""Whether samples differ in sequencing depth or overall level, and whether that could mislead."""

from typing import NamedTuple

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints, slices
from gnr_core.config.settings import Settings
from gnr_core.outcomes.training import Scale, Training
from gnr_core.phrases import counted
from gnr_core.study.abundance import too_faint
from gnr_core.study.assay import LEAST_GENES
from gnr_core.study.findings import Finding
from gnr_core.study.summaries import association, evenly, quantile, ranks, subsample

_LEVEL_GENES = 300
_LEAST_CT_GENES = 3
_SIGNIFICANT = 0.01
# The level's part that goes with the outcome, in standard errors of one gene's mean, from which a
# panel could add it up to a significant result.
_LEAST_SHIFT = 0.75
_LEAST_READS = 5  # Below this, whether a gene is seen at all depends on the depth.


def library_sizes(values: Floats) -> Floats:
    return np.asarray(np.fmax(values, 0).sum(axis=1))


def logarithms(values: Floats, logged: bool, floor: float | None = None) -> Floats:
    """NaN where nothing was detected. A pseudocount would make levels depend on the depth."""
    if floor is not None:
        values = np.where(values > floor, values, np.nan)
    return values if logged else np.log(np.where(values > 0, values, np.nan))


def level_genes(training: Training, scale: Scale) -> Ints:
    """Well expressed genes from all over the matrix, whose median shows a sample's level."""
    columns = evenly(np.flatnonzero(training.is_gene), 4 * _LEVEL_GENES)
    some = training.read(evenly(np.arange(len(training)), 60), columns)
    logs = logarithms(some, scale.logged, scale.floor)
    # Values at an array's floor do not move with the level.
    stuck = np.isnan(logs) | (logs == np.fmin.reduce(logs))
    sound = np.flatnonzero(stuck.sum(axis=0) <= 1 + len(logs) // 10)
    strongest = sound[np.argsort(-quantile(logs[:, sound], 0.5), kind="stable")]
    return evenly(np.sort(columns[strongest[: max(len(sound) // 2, 100)]]), _LEVEL_GENES)


class Levels(NamedTuple):
    scale: Scale
    faint: Bools  # Genes that the depth alone would set apart.
    uncorrected: Floats | None  # Each sample's level, if it goes with the outcome and stays in.
    findings: list[Finding]


def check_levels(training: Training, scale: Scale, settings: Settings) -> Levels:
    counts = settings.transform == "log-cpm" or (
        settings.transform == "auto" and scale.assay == "counts"
    )
    faint, findings, depths = np.zeros(len(training.genes), bool), [], np.zeros(len(training))
    if counts:
        libraries = np.maximum(training.per_sample(library_sizes), 1)
        depths = np.log(libraries)
        scale, faint, finding = _check_depth(training, scale, libraries)
        findings.append(finding)
        if settings.skip_faint and not settings.restrict:
            for_qpcr, on_faint = too_faint(training, libraries)
            faint, findings = faint | for_qpcr, findings + on_faint

    columns = level_genes(training, scale)
    if len(columns) < (_LEAST_CT_GENES if scale.assay == "ct" else LEAST_GENES):
        return Levels(scale, faint, None, findings)
    logs = logarithms(training.read(genes=columns), scale.logged, scale.floor) - depths[:, None]
    logs -= quantile(logs, 0.5)
    levels = np.nan_to_num(quantile(logs, 0.5, axis=1))
    noise = 1.48 * float(quantile(quantile(np.abs(logs - levels[:, None]), 0.5), 0.5))
    strength, p = association(ranks(levels), training.targets)
    tied = bool(
        p < _SIGNIFICANT and strength * levels.std() > _LEAST_SHIFT * noise / len(levels) ** 0.5
    )
    pile = _pile(training) if scale.floor is None and not counts else None
    if pile is not None and (scale.logged or pile > 0) and not settings.reference_genes:
        scale = scale._replace(floor=pile)
    # Values that were clipped at a threshold cannot be levelled without losing the faint genes.
    wanted = {"auto": (tied and not pile) or scale.assay == "ct", "always": True, "never": False}
    levelled = wanted[settings.levelling] and not settings.reference_genes

    if levelled:
        action = f"Each sample is brought to one level, by the median of {len(columns)} genes."
    elif settings.origin:
        action = "Each sample is corrected for its loading."
    elif settings.reference_genes:
        action = "Each sample is normalised to the reference genes."
    elif settings.trusts_level:
        action = "It is left in, as part of the signal."
    else:
        action = "The verdict tests whether the signal is more than that." if tied else ""
    if tied or levelled or not counts:
        text = f"The samples' overall level {'goes' if tied else 'does not go'} with the outcome."
        findings.append(
            Finding(topic="level", text=text, action=action, option="levelling", notable=tied)
        )
    stays = tied and not (levelled or settings.reference_genes or settings.trusts_level)
    return Levels(scale._replace(levelled=levelled), faint, levels if stays else None, findings)


def _pile(training: Training) -> float | None:
    """The lowest value, if many cells have it."""
    some = subsample(training.read(evenly(np.arange(len(training)), 20)))
    lowest = float(np.fmin.reduce(some, axis=None))
    return lowest if np.sum(some == lowest) > 3 + 0.02 * some.size else None


def _check_depth(
    training: Training, scale: Scale, libraries: Floats
) -> tuple[Scale, Bools, Finding]:
    """Dividing by the library size leaves a trace of the depth in genes with few reads."""
    tied = association(ranks(libraries), training.targets).p < _SIGNIFICANT
    shallow = float(np.quantile(libraries, 0.25))
    text = f"Library sizes run from {libraries.min():,.0f} to {libraries.max():,.0f}"
    action, faint = "Each sample is normalised for depth.", np.zeros(len(training.genes), bool)
    if tied:
        shares = sum(
            (1 / libraries[part]) @ np.fmax(training.read(part), 0)
            for part in slices(len(training), len(training.genes))
        )
        reads = np.asarray(shares) / len(training) * shallow
        # In a very shallow study that would be most genes, so the stronger half always stays.
        faint = (reads > 0) & (reads < min(_LEAST_READS, np.median(reads[reads > 0])))
        if faint.any():
            action += f" Left out as too faint to compare: {counted(int(faint.sum()), 'gene')}."
    text += ", and go with the outcome." if tied else "."
    finding = Finding(topic="level", text=text, action=action, notable=tied)
    # Without a pseudocount of about a read, a zero in a small library would be a wild value.
    pseudocount = max(1.0, (2 if tied else 0.5) * 1e6 / shallow)
    return scale._replace(pseudocount=pseudocount), faint, finding
