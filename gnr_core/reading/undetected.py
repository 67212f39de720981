"""Cells that say that nothing was detected. They are measurements of little, not gaps."""

from collections.abc import Collection

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.data.dataset import ASSAYS, UNDETERMINED
from gnr_core.errors import AmbiguityError, InputError
from gnr_core.phrases import counted, listed
from gnr_core.reading.record import Record
from gnr_core.reading.vocabulary import NO_CT

_CODES = (99, 999, 9999)  # With either sign, these often stand for no measurement.


def fill_undetected(values: Floats, said: Collection[str], file: str, record: Record) -> None:
    """Replace each -inf, which stands for one of the words `said`, with the assay's lowest."""
    undetected = np.isneginf(values)
    measured = values[np.isfinite(values) & ~np.isin(np.abs(values), _CODES)]
    above, below = ([word for word in said if word[0] == sign] for sign in "><")
    like_ct = not measured.size or (measured.max() <= 50 and np.median(measured) >= 18)
    if record.assay is None and ((above and like_ct) or any(map(NO_CT.fullmatch, said))):
        record.assay = "ct"
    if record.assay is None and like_ct:
        raise AmbiguityError(
            f"{file} has cells such as {listed(sorted(said), 3)} among values that may be Ct, "
            "where nothing detected is the highest value and not the lowest.",
            "assay",
            list(ASSAYS),
        )
    is_ct = record.assay == "ct"
    # A bound on the other side says that there was too much to measure.
    if high := sorted([word for word in below if word[-1].isdigit()] if is_ct else above):
        raise InputError(
            f"{file} has cells such as {listed(high, 3)}, which stand for high expression in "
            f"{'' if is_ct else 'any but '}Ct values. Replace them with numbers or NA.",
            "assay",
        )
    if is_ct:
        lowest, meaning = UNDETERMINED, "wells with no Ct"
    else:
        are_counts = record.assay == "counts" or not (measured % 1).any()
        lowest = float(measured.min(initial=0 if are_counts else np.inf))
        meaning = f"the lowest value, {lowest:g}"
    values[undetected] = lowest
    record.note(
        f"Nothing was detected in {counted(int(undetected.sum()), 'cell')} "
        f"({listed(sorted(said), 3)}), read as {meaning}."
    )
