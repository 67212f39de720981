"""A sample sheet's column as numbers, going by the whole column where one cell is unclear."""

import re
from collections.abc import Sequence

import numpy as np

from gnr_core.arrays import Bools, Floats

_GROUPED = re.compile(r"[1-9]\d?[.,]\d{3}")
_CODE = re.compile(r"-1|-9+|99+")


def as_number(cell: str) -> float:
    """Of two different marks, the first groups thousands."""
    try:
        number = float(re.sub(r",(?=.*\.)|\.(?=.*,)", "", cell).replace(",", "."))
    except ValueError:
        return np.nan
    return number if np.isfinite(number) else np.nan


def as_numbers(cells: Sequence[str], *, whole: bool = False) -> Floats:
    """NaN for text. `whole` says that the unit, as days do, makes decimals unlikely."""
    numbers = np.array([as_number(cell) for cell in cells], dtype=float)
    texts = [cell.strip() for cell, x in zip(cells, numbers, strict=True) if not np.isnan(x)]
    # 1,204 and 1.204 are thousands beside 385, unless another number shows the mark to be decimal.
    marked = [text for text in texts if re.search("[.,]", text)]
    if all(map(_GROUPED.fullmatch, marked)) and any(
        re.fullmatch(r"\d{3}", text) or (whole and "," in text) for text in texts
    ):
        return np.array([as_number(re.sub("[.,]", "", cell)) for cell in cells], dtype=float)
    return numbers


def missing_codes(numbers: Floats) -> Bools:
    """Numbers such as -999 that stand for "unknown", since the others lie far from them."""
    coded = np.array([_CODE.fullmatch(f"{x:.10g}") is not None for x in numbers], dtype=bool)
    others = np.unique(numbers[~coded & ~np.isnan(numbers)])
    if len(others) < 2:
        return np.zeros_like(coded)
    far = np.maximum(others[0] - numbers, numbers - others[-1]) > np.ptp(others)
    return np.asarray(coded & (far | ((numbers < 0) & (others[0] > 0))))


def measured(cells: Sequence[str]) -> Floats:
    """NaN for text and for codes of missing values."""
    numbers = as_numbers(cells)
    return np.where(missing_codes(numbers), np.nan, numbers)
