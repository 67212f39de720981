"""Cells that are no measurement: codes for a missing value, undetected genes and slips."""

from collections.abc import Sequence

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats
from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import locate_genes
from gnr_core.phrases import counted, first_few, quoted
from gnr_core.study.findings import Finding
from gnr_core.study.summaries import extent, extremes, quantile, ranks, subsample

LAST_CYCLE = 40
_NINES = (99, 999, 9999, 99999, 999999)


class Cleaning(msgspec.Struct, frozen=True, kw_only=True):
    """What turns a file's values into expression, for training and new samples alike.

    Attributes
    ----------
    codes
        Values that stand for a missing one.
    floor
        What an undetected gene gets, if any was: one doubling below the faintest that was seen.
    gaps_are_low, zeros_are_low
        A missing value, or a Ct of zero, means that the gene was not detected.
    blanked
        Names and positions of the columns that must not count towards a library size.
    by_study
        Training saw only z-scores within each study, so new samples must be such a cohort too.
    """

    assay: str
    codes: tuple[float, ...] = ()
    floor: float | None = None
    gaps_are_low: bool = False
    zeros_are_low: bool = False
    blanked: tuple[tuple[str, int], ...] = ()
    by_study: bool = False

    def apply(self, values: Floats, genes: Sequence[str] | None = None) -> Floats:
        """`values` is left as it is. Without `genes`, it must have the training columns."""
        if self == Cleaning(assay=self.assay):
            return values
        values = values.copy()
        for code in self.codes:
            values[values == code] = np.nan
        if self.assay == "ct":
            silent = (values >= LAST_CYCLE) | ((values == 0) & self.zeros_are_low)
            np.subtract(LAST_CYCLE, values, out=values)
            values[silent] = self.floor
        if self.floor is not None:
            (np.fmax if self.gaps_are_low else np.maximum)(values, self.floor, out=values)
        if self.blanked:
            names, columns = zip(*self.blanked, strict=True)
            found = np.array(columns) if genes is None else locate_genes(names, genes)
            values[:, found[found >= 0]] = np.nan
        return values


def missing_codes(values: Floats) -> tuple[float, ...]:
    """Whole numbers that recur far from all others, or nines that recur far too often.

    Zero is among them only where it lies far below every measured value.
    """
    some = subsample(values)
    suspects = [float(sign * nines) for nines in _NINES for sign in (-1, 1)]
    outer = extremes(values)
    ends, genes = np.unique(outer[outer == np.round(outer)], return_counts=True)
    recurring = ends[np.argsort(-genes, kind="stable")[: min(int(np.sum(genes > 1)), 4)]]
    suspects = sorted({*recurring.tolist(), *suspects})
    others = np.where(np.isin(some, suspects), np.nan, some)
    (low, high), lowest = extent(others), np.fmin.reduce(others, axis=None)
    logged = high < _NINES[0]

    def is_code(code: float) -> bool:
        if code == 0:
            return bool(logged and lowest > (high - low) / 3)
        beyond = max(low - code, code - high) > (high - low) / 2
        if code in ends and (code < 0 <= lowest or (logged and beyond)):
            return True
        neighbours = np.sum(np.abs(np.abs(some - code) - 1.5) <= 0.5)
        return abs(code) in _NINES and bool(np.sum(some == code) >= 3 + 3 * neighbours)

    return tuple(filter(is_code, suspects)) if high > low else ()


def find_cleaning(
    values: Floats, assay: str, odd_cells: bool, codes: tuple[float, ...] | None = None
) -> tuple[Cleaning, list[Finding]]:
    """Without `odd_cells`, only what the assay itself calls for. `codes` may be known already."""
    codes = () if not odd_cells else missing_codes(values) if codes is None else codes
    some, findings = subsample(values), []
    # In Ct, a high code or a zero is a well that never rose. On a log scale, zero says the same.
    undetected = [code for code in codes if code == 0 or (assay == "ct" and code > 0)]
    if codes := tuple(code for code in codes if code not in undetected):
        text = (
            f"{', '.join(f'{code:.0f}' for code in codes)} stands in "
            f"{counted(sum(int(np.sum(values == code)) for code in codes), 'cell')}, and is no "
            "measurement."
        )
        findings.append(_odd_values(text, "It is treated as a missing value."))
    gaps = np.isnan(some).mean(axis=0)
    some[np.isin(some, [*codes, *undetected])] = np.nan
    if assay == "ct":
        some = LAST_CYCLE - np.where(some < LAST_CYCLE, some, np.nan)
    gaps_are_low = odd_cells and assay != "counts" and _gaps_lie_in_faint_genes(gaps, some)
    floor = None
    if undetected or gaps_are_low or assay == "ct":
        faintest = float(np.nan_to_num(quantile(some.ravel(), 0.001)))
        floor = faintest / 2 if assay == "intensities" and faintest > 0 else faintest - 1
    n_undetected = int(np.sum(np.isnan(values))) if gaps_are_low else 0
    if assay == "ct":
        n_undetected += int(np.sum(values >= LAST_CYCLE))
    if n_undetected := n_undetected + (int(np.sum(values == 0)) if 0 in undetected else 0):
        why = ": the gaps lie in the faint genes" if gaps_are_low else ""
        text = f"Nothing was detected in {counted(n_undetected, 'cell')}{why}."
        findings.append(_odd_values(text, "They count as just below the faintest value."))
    low = {"gaps_are_low": gaps_are_low, "zeros_are_low": 0 in undetected}
    return Cleaning(assay=assay, codes=codes, floor=floor, blanked=(), **low), findings


def to_last_cycle(cleaning: Cleaning, values: Floats) -> Cleaning:
    """A few wells that all rose say nothing of where detection ends, so no later Ct is cut off."""
    low = cleaning.gaps_are_low or cleaning.zeros_are_low
    if cleaning.assay != "ct" or low or (values >= LAST_CYCLE).any():
        return cleaning
    return msgspec.structs.replace(cleaning, floor=min(cleaning.floor or 0.0, 0.0))


def _gaps_lie_in_faint_genes(gaps: Floats, some: Floats) -> bool:
    levels = quantile(some, 0.5)
    gaps, levels = gaps[~np.isnan(levels)], levels[~np.isnan(levels)]
    if len(gaps) < 10 or not np.ptp(gaps) or not np.ptp(levels):
        return False
    return bool(np.corrcoef(ranks(gaps), ranks(levels))[0, 1] < -max(0.3, 3 / np.sqrt(len(gaps))))


def without_wild_cells(data: Dataset, assay: str, is_gene: Bools) -> tuple[Floats, list[Finding]]:
    """Gaps in place of the few values that lie far beyond both their gene and the whole matrix.

    A gene that is switched on in one sample stays within the matrix's range, and is left alone.
    """
    values, outer = data.values, extremes(data.values)
    low, high = extent(outer)
    reach, times = (1, 10) if assay in ("log-scale", "ct") else (50, 100)
    low, high = low - reach * (high - low), high + reach * (high - low)
    beyond = (outer[0] < low) | (outer[1] > high)
    columns = np.flatnonzero(beyond & is_gene & (high > low))
    suspects = values[:, columns]
    departures = np.abs(suspects - quantile(suspects, 0.5))
    wild = departures > times * quantile(departures, 0.8)
    rows, places = np.nonzero(wild & ((suspects < low) | (suspects > high)))
    # Slips are rare. Where such values are many, the scale has long tails.
    if not 0 < len(rows) <= 10 + values.size / 1e4:
        return values, []
    cells = [
        f"{values[row, column]:g} for {quoted(data.genes[column])} in {quoted(data.samples[row])}"
        for row, column in zip(rows, columns[places], strict=True)
    ]
    values = values.copy()
    values[rows, columns[places]] = np.nan
    text = f"Far beyond every other value: {first_few(cells, 5)}."
    return values, [_odd_values(text, "Treated as missing. Check the file for a slip.")]


def _odd_values(text: str, action: str) -> Finding:
    return Finding(topic="cells", text=text, action=action, option="clean_cells", notable=True)
