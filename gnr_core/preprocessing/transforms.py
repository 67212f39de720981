"""From raw values to z-scores: a label-blind transform, mean imputation and scaling.

Everything here is fitted on training samples and works on one block of the matrix at a time, so
that it stays in the processor's cache and adds little to the matrix's own memory.
"""

from collections.abc import Callable, Iterator

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.data.training import Training, slices
from gnr_core.errors import InputError
from gnr_core.preprocessing.references import References, choose_references

_MEDIAN_VALUES = 1 << 15  # A larger matrix gives its typical value from this many, evenly spread.


class Transform(msgspec.Struct, frozen=True):
    """`log2(counts per million + 1)`, `arcsinh(x / scale)`, or nothing.

    With `references`, samples are first brought to those genes' level, in place of a library size.
    """

    kind: str
    scale: float = 1.0
    references: References | None = None

    @property
    def needs_library(self) -> bool:
        return self.kind == "log-cpm" and not self.references

    def sample_factors(self, values: Floats) -> Floats:
        """What each sample is multiplied by. `values` holds all genes, for the library size."""
        if self.references:
            return self.references.corrections(values) / self.scale
        if self.kind != "log-cpm":
            return np.full(len(values), 1 / self.scale)
        return _per_million(_libraries(values))

    def apply(self, values: Floats, factors: Floats) -> Floats:
        """Transform `values`, samples by any genes, in place."""
        if self.references and self.references.logged:
            return np.add(values, factors[:, None], out=values)
        if self.references or self.kind != "none":
            values *= factors[:, None]
        if self.kind == "none":
            return values
        if self.kind == "arcsinh":
            return np.arcsinh(values, out=values)
        values[values < 0] = 0
        values += 1
        return np.log2(values, out=values)

    def describe(self) -> str:
        if self.references:
            scale = "" if self.kind == "none" else " and put on a log-like scale"
            return (
                f"Each sample is normalised to the reference genes "
                f"{', '.join(self.references.genes)}{scale}. Measure them with the panel."
            )
        return {
            "log-cpm": "The values are treated as read counts and become log2 counts per million.",
            "arcsinh": "The values are treated as intensities and put on a log-like scale.",
            "none": "The values are used on the scale that they came in.",
        }[self.kind]


def _libraries(values: Floats) -> Floats:
    libraries: Floats = np.where(values > 0, values, 0).sum(axis=1)
    return libraries


def _per_million(libraries: Floats) -> Floats:
    return 1e6 / np.where(libraries > 0, libraries, 1e6)


def _outline(values: Floats) -> Floats:
    """For each sample: its lowest and highest value, and how many are zero and are present."""
    extremes = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    return np.column_stack([*extremes, (values == 0).sum(axis=1), (values == values).sum(axis=1)])


def varies(deviations: Floats, means: Floats) -> Bools:
    """Which genes vary by more than rounding error."""
    return deviations > 1e-12 * np.abs(means)


def choose_transform(training: Training, kind: str = "auto") -> Transform:
    """Tell counts, intensities and log-scale data apart, without looking at the classes."""
    if kind == "none":
        return Transform("none")
    outlines = training.per_sample(_outline)
    lowest, highest = np.fmin.reduce(outlines[:, 0]), np.fmax.reduce(outlines[:, 1])
    zeros, present = outlines[:, 2:].sum(axis=0)
    if kind == "log-cpm" and lowest < 0:
        raise InputError(
            f"{training.source} holds negative values, so they are not read counts. Choose "
            "another transform."
        )
    if kind == "log-cpm" or (
        kind == "auto" and lowest == 0 and highest > 1000 and zeros > 0.02 * present
    ):
        return Transform("log-cpm")
    typical = _typical(np.abs(training.spread_values(_MEDIAN_VALUES)))
    if kind == "arcsinh" or highest > 100 or (lowest >= 0 and highest > 20 * typical):
        return Transform("arcsinh", typical if lowest < 0 else typical / 10)
    return Transform("none")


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


class Preprocessed:
    """Training samples as z-scores (ddof 0), computed on demand. A gene that never varies is 0.

    Parameters
    ----------
    check
        Called between blocks; it raises to end the work.
    references
        How many reference genes to normalise to, and which genes may be one.
    """

    def __init__(
        self,
        training: Training,
        transform: str,
        check: Callable[[], None] = lambda: None,
        references: tuple[int, Bools] | None = None,
    ) -> None:
        self.training = training
        self.transform = choose_transform(training, transform)
        if references:
            kind = self.transform.kind
            # Values that are left as they are on request need not be logarithms.
            logged = kind == "none" and choose_transform(training).kind == "none"
            chosen = choose_references(
                training, *references, logged=logged, per_million=kind == "log-cpm"
            )
            self.transform = msgspec.structs.replace(self.transform, references=chosen)
        self.check = check
        if self.transform.needs_library:
            self._factors = _per_million(training.per_sample(_libraries))
        else:
            genes = slice(None) if references else slice(0)
            parts = slices(len(training), len(training.genes) if references else 1)
            factors = [self.transform.sample_factors(training.read(part, genes)) for part in parts]
            self._factors = np.concatenate(factors)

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

    def blocks(self) -> Iterator[tuple[Floats, Bools]]:
        """All genes in order, a block at a time: their z-scores, and which of them vary."""
        for genes in slices(len(self.training.genes), len(self.training), least=256):
            self.check()
            scores, _, deviations = self._standardise(genes)
            yield scores, np.isfinite(deviations)

    def select(self, genes: Ints, standardise: bool = True) -> tuple[Floats, Scaling]:
        """Some genes' z-scores, or centred values, and the scaling to apply to new samples."""
        scores, means, deviations = self._standardise(genes, standardise)
        deviations[np.isinf(deviations) | (not standardise)] = 1.0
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
