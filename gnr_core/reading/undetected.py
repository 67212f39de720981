"""Cells that say that nothing was detected. They are measurements of little, not gaps."""

from collections.abc import Collection

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.data.dataset import UNDETERMINED
from gnr_core.errors import InputError
from gnr_core.phrases import counted, listed
from gnr_core.reading.record import Record
from gnr_core.reading.vocabulary import NO_CT

_MOST_CYCLES = 50


def fill_undetected(values: Floats, said: Collection[str], file: str, record: Record) -> None:
    """Replace each -inf, which stands for one of the words `said`, with the assay's lowest."""
    undetected = np.isneginf(values)
    measured = values[np.isfinite(values) & (values != UNDETERMINED)]
    above, below = ([word for word in said if word[0] == sign] for sign in "><")
    beyond_last_cycle = above and measured.max(initial=0) <= _MOST_CYCLES
    if record.assay is None and (beyond_last_cycle or any(map(NO_CT.fullmatch, said))):
        record.assay = "ct"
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
        are_counts = not (measured % 1).any() and measured.min(initial=0) == 0
        lowest = 0.0 if are_counts else float(measured.min())
        meaning = f"the lowest value, {lowest:g}"
    values[undetected] = lowest
    record.note(
        f"Nothing was detected in {counted(int(undetected.sum()), 'cell')} "
        f"({listed(sorted(said), 3)}), read as {meaning}."
    )
