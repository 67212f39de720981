"""From raw values to z-scores: a label-blind transform, mean imputation and scaling.

Everything here is fitted on training samples and works on one block of the matrix at a time, so
that it stays in the processor's cache and adds little to the matrix's own memory.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats, Ints, slices
from gnr_core.errors import InputError
from gnr_core.outcomes.training import Scale, Training
from gnr_core.preprocessing.loading import choose_loading
from gnr_core.preprocessing.references import (
    Levelling,
    References,
    choose_levelling,
    choose_references,
    named_references,
)
from gnr_core.study.assay import judge_assay
from gnr_core.study.levels import library_sizes
from gnr_core.study.summaries import evenly

_MEDIAN_VALUES = 1 << 15  # A larger matrix gives its typical value from this many, evenly spread.
Shared = TypeVar("Shared")
_BY_ASSAY = {"counts": "log-cpm", "intensities": "arcsinh"}


class Transform(msgspec.Struct, frozen=True):
    """`log2(counts per million / scale + 1)`, `arcsinh(x / scale)`, or nothing.

    With `references` or a `levelling`, samples are first brought to those genes' level, in place of
    a library size.

    Attributes
    ----------
    censoring
        The value of an undetected gene, and the level below which every gene then gets it. Samples
        of a low level lose their faint genes, so the others must lose them too.
    """

    kind: str
    scale: float = 1.0
    references: References | None = None
    levelling: Levelling | None = None
    censoring: tuple[float, float] | None = None

    @property
    def normaliser(self) -> References | None:
        return self.references or self.levelling

    @property
    def needs_library(self) -> bool:
        return self.kind == "log-cpm" and not self.normaliser

    def sample_factors(self, values: Floats) -> Floats:
        """What each sample is multiplied by, or shifted by on a log scale, from all its genes."""
        if self.normaliser:
            return self.normaliser.corrections(values) / self.scale
        if self.kind != "log-cpm":
            return np.full(len(values), 1 / self.scale)
        return self.per_million(library_sizes(values))

    def per_million(self, libraries: Floats) -> Floats:
        return 1e6 / self.scale / np.where(libraries > 0, libraries, 1e6)

    def apply(self, values: Floats, factors: Floats) -> Floats:
        """Transform `values`, samples by any genes, in place."""
        undetected = values <= self.censoring[0] if self.censoring else False
        if self.normaliser and self.normaliser.logged:
            values += factors[:, None]
        elif self.normaliser or self.kind != "none":
            values *= factors[:, None]
        if self.censoring:
            floor, limit = (each / self.scale for each in self.censoring)
            values[undetected | (values < limit)] = floor
        if self.kind == "none":
            return values
        if self.kind == "arcsinh":
            return np.arcsinh(values, out=values)
        values[values < 0] = 0
        values += 1
        return np.log2(values, out=values)

    def describe(self) -> str:
        scale = "" if self.kind == "none" else " and put on a log-like scale"
        if self.references and self.references.own:
            return f"Each sample is normalised to the mean of the panel's own genes{scale}."
        if self.references:
            return (
                f"Each sample is normalised to the reference genes "
                f"{', '.join(self.references.genes)}{scale}. Measure them with the panel."
            )
        if self.levelling:
            count = len(self.levelling.genes)
            return f"Each sample is normalised to the median of {count} genes{scale}."
        return {
            "log-cpm": "The values are treated as read counts and become log2 counts per million.",
            "arcsinh": "The values are treated as intensities and put on a log-like scale.",
            "none": "The values are used on the scale that they came in.",
        }[self.kind]


def varies(deviations: Floats, means: Floats) -> Bools:
    """Which genes vary by more than rounding error."""
    return deviations > 1e-12 * np.abs(means)


def scale_of(training: Training) -> Scale:
    """What the study check settled, or else what the values suggest."""
    some = evenly(np.arange(len(training)), 60)
    return training.scale or Scale(judge_assay(training.read(some)) or "log-scale")


def choose_transform(training: Training, kind: str = "auto") -> Transform:
    """The transform that suits the assay, or the one that is asked for."""
    if kind == "none":
        return Transform("none")
    scale = scale_of(training)
    if kind == "auto" and (kind := _BY_ASSAY.get(scale.assay, "none")) == "none":
        return Transform("none")
    values = training.spread_values(_MEDIAN_VALUES)
    signed = np.mean(values < 0) > 0.001
    if kind == "arcsinh":
        typical = _typical(np.abs(values))
        return Transform("arcsinh", typical if signed else typical / 10)
    if np.mean(values < 0) > 0.01:
        raise InputError(
            f"{training.source} holds negative values, so they are not read counts. Choose "
            "another assay or transform.",
            "assay",
            "transform",
        )
    return Transform("log-cpm", scale.pseudocount)


def _typical(sizes: Floats) -> float:
    """The median size; where most values are zero, that of the others."""
    for pool in (sizes[sizes >= 0], sizes[sizes > 0]):
        if len(pool) and (median := float(np.median(pool))) > 0:
            return median
    return 1.0


class Scaling(msgspec.Struct, frozen=True):
    """Each gene's training mean, which also fills its gaps, and standard deviation."""

    means: tuple[float, ...]
    deviations: tuple[float, ...]

    def apply(self, values: Floats) -> Floats:
        return np.nan_to_num((values - self.means) / self.deviations)


def _normalised(
    training: Training,
    transform: Transform,
    references: tuple[int, Bools] | Ints | None,
    panel: Ints | None,
) -> tuple[Transform, Floats]:
    """The transform with its reference genes or levelling, and each sample's factor."""
    scale, per_million = scale_of(training), transform.kind == "log-cpm"
    # Values that are left as they are on request need not be logarithms.
    scale = scale if transform.kind == "none" else scale._replace(assay="intensities")
    if panel is not None:
        normaliser = choose_loading(training, panel, scale, per_million=per_million)
        transform = msgspec.structs.replace(transform, references=normaliser)
    elif isinstance(references, np.ndarray):
        normaliser = named_references(training, references, scale, per_million=per_million)
        transform = msgspec.structs.replace(transform, references=normaliser)
    elif references:
        normaliser = choose_references(training, *references, scale, per_million=per_million)
        transform = msgspec.structs.replace(transform, references=normaliser)
    else:
        normaliser = levelling = choose_levelling(training, scale, per_million=per_million)
        transform = msgspec.structs.replace(transform, levelling=levelling)
    corrections = normaliser.from_own(training.read(genes=np.array(normaliser.columns, np.int64)))
    if (floor := scale.floor) is not None:
        most = float(np.quantile(corrections, 0.9))
        limit = floor + 1 + most if scale.logged else 2 * floor * most
        transform = msgspec.structs.replace(transform, censoring=(floor, limit))
    return transform, corrections / transform.scale


def _even_out_mixes(scores: Floats, studies: Ints, strata: Ints) -> None:
    """Z-scores within a study depend on its mix of classes. These are as if all mixes were even."""
    for study in np.unique(studies):
        own = studies == study
        if len(counts := np.bincount(strata[own])) == strata.max() + 1 and counts.all():
            weights = 1 / counts[strata[own]] / len(counts)
            centred = scores[own] - weights @ scores[own]
            scores[own] = centred / np.sqrt(weights @ np.square(centred)).clip(1e-12)
    scores -= scores.mean(axis=0)
    scores /= scores.std(axis=0).clip(1e-12)


class Preprocessed:
    """Training samples as z-scores (ddof 0), computed on demand. A gene that never varies is 0.

    Parameters
    ----------
    check
        Called between blocks; it raises to end the work.
    references
        How many reference genes to normalise to, and which genes may be one; or their columns.
    panel
        The columns of a given panel, for whose loading the other genes, if any, are to correct.
    """

    def __init__(
        self,
        training: Training,
        transform: str,
        check: Callable[[], None] = lambda: None,
        references: tuple[int, Bools] | Ints | None = None,
        panel: Ints | None = None,
    ) -> None:
        self.training = training
        self.transform = choose_transform(training, transform)
        self.check = check
        self._shared: dict[Any, Any] = {}
        given = references is not None or panel is not None
        if given or (training.scale and training.scale.levelled):
            self.transform, self._factors = _normalised(training, self.transform, references, panel)
        elif self.transform.needs_library:
            self._factors = self.transform.per_million(training.per_sample(library_sizes))
        else:
            self._factors = self.transform.sample_factors(np.empty((len(training), 0)))

    def shared(self, make: Callable[["Preprocessed"], Shared]) -> Shared:
        """What `make` works out from these samples, once for all the steps that need it."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(Shared, self._shared[make])

    def sample_blocks(self) -> Iterator[tuple[Floats, Ints]]:
        """All samples, a few at a time: their transformed values, with gaps, and their classes."""
        training = self.training
        for part in slices(len(training), len(training.genes)):
            self.check()
            yield self.transform.apply(training.read(part), self._factors[part]), training.y[part]

    def transformed(self) -> Training:
        """The samples with the transform applied, which takes a copy of the matrix."""
        training = self.training
        if self.transform == Transform("none"):
            return training
        values, start = np.empty((len(training), len(training.genes))), 0
        for block, _ in self.sample_blocks():
            values[start : start + len(block)] = block
            start += len(block)
        return training.with_values(values)

    def blocks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """All genes, a block at a time, with their z-scores and deviations (inf if constant)."""
        for genes in slices(len(self.training.genes), len(self.training), least=256):
            self.check()
            scores, _, deviations = self._standardise(genes)
            yield genes, scores, deviations

    def select(self, genes: Ints, standardise: bool = True) -> tuple[Floats, Scaling]:
        """Some genes' z-scores, or centred values, and the scaling to apply to new samples."""
        scores, means, deviations = self._standardise(genes, standardise)
        deviations[np.isinf(deviations) | (not standardise)] = 1.0
        if standardise and self.training.studies is not None:
            _even_out_mixes(scores, self.training.studies, self.training.y)
        return scores, Scaling(tuple(means.tolist()), tuple(deviations.tolist()))

    def _standardise(
        self, genes: slice | Ints, scale: bool = True
    ) -> tuple[Floats, Floats, Floats]:
        values = self.transform.apply(self.training.read(genes=genes), self._factors)
        means = values.mean(axis=0)
        gappy = np.flatnonzero(np.isnan(means))
        if len(gappy):
            part = values[:, gappy]
            gaps = np.isnan(part)
            means[gappy] = np.nansum(part, axis=0) / np.maximum(len(part) - gaps.sum(axis=0), 1)
            values[:, gappy] = np.where(gaps, means[gappy], part)
        values -= means
        deviations = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
        deviations[~varies(deviations, means)] = np.inf
        if scale:
            values *= 1 / deviations
        return values, means, deviations
