"""Normalisation to a few stable genes, for a lab that measures no others beside the panel."""

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.data.training import Training
from gnr_core.errors import InputError

_BLOCK_GENES = 256


class References(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    columns
        The genes' positions in the matrix that they were chosen in.
    levels
        The logarithm of each gene's usual value, which samples are brought to.
    logged
        The values are logarithms already, so samples are shifted instead of multiplied.
    """

    genes: tuple[str, ...]
    columns: tuple[int, ...]
    levels: tuple[float, ...]
    logged: bool

    def shortfalls(self, values: Floats) -> Floats:
        """Samples by references: how far each lies below its level, NaN where it has no value."""
        return self.levels - logarithms(np.take(values, self.columns, axis=1), self.logged)

    def corrections(self, values: Floats) -> Floats:
        """What to add to each sample if `logged`, and otherwise what to multiply it by."""
        shortfalls = self.shortfalls(values)
        mean = np.nansum(shortfalls, axis=1) / np.maximum(np.isfinite(shortfalls).sum(axis=1), 1)
        return np.asarray(mean if self.logged else np.exp(mean))

    def relevelled(self, values: Floats, *, logged: bool) -> "References":
        """The same genes at their levels in a cohort that was measured in another way."""
        logs = logarithms(np.take(values, self.columns, axis=1), logged)
        levels = np.nansum(logs, axis=0) / np.maximum(np.isfinite(logs).sum(axis=0), 1)
        return msgspec.structs.replace(self, levels=tuple(levels.tolist()), logged=logged)


def logarithms(values: Floats, logged: bool) -> Floats:
    # No pseudocount, or the normalised values would depend on the sequencing depth.
    return values if logged else np.log(np.where(values > 0, values, np.nan))


def choose_references(
    training: Training, count: int, eligible: Bools, *, logged: bool, per_million: bool
) -> References:
    """The steadiest of the well expressed genes, without looking at the classes.

    A gene is steady if it follows the mean of all genes from sample to sample. `per_million`
    sets the levels to those of a library of a million reads.
    """

    def logs(columns: Ints) -> Floats:
        return logarithms(training.read(genes=columns), logged)

    means, ranges, total = [], [], 0.0
    for block in _blocks(np.arange(len(training.genes))):
        values = logs(block)
        means.append(values.mean(axis=0))
        ranges.append(np.ptp(values, axis=0))
        total += float(np.nansum(np.exp(values))) if per_million else 0.0
    levels = np.concatenate(means)
    pool = np.flatnonzero(eligible & (np.concatenate(ranges) > 0))
    if len(pool) <= count:
        raise InputError(
            f"{count} reference genes cannot come from {training.source}: only {len(pool)} of its "
            f"genes vary and have a {'' if logged else 'positive '}value in every sample. Choose "
            "fewer reference genes (--reference-genes)."
        )
    # Weak genes are steady at the floor of the assay, and drop out at a low depth.
    pool = pool[np.argsort(-levels[pool], kind="stable")[: max(len(pool) // 4, 2 * count)]]
    overall = np.sum([logs(block).sum(axis=1) for block in _blocks(pool)], axis=0) / len(pool)
    unrest = np.concatenate([(logs(b) - overall[:, None]).std(axis=0) for b in _blocks(pool)])
    columns = pool[np.argsort(unrest, kind="stable")[:count]]
    offset = np.log(1e6 * len(training) / total) if per_million else 0.0
    return References(
        genes=tuple(training.genes[column] for column in columns),
        columns=tuple(columns.tolist()),
        levels=tuple((levels[columns] + offset).tolist()),
        logged=logged,
    )


def _blocks(columns: Ints) -> list[Ints]:
    return np.array_split(columns, 1 + len(columns) // _BLOCK_GENES)
