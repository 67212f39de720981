"""Numbers that describe the samples, under names that the vocabulary does not know.

People add such columns or rows before or after the genes, so only the two ends are judged. In the
sheet they can serve as classes, patients or batches. The study check finds the other non-genes.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.phrases import listed
from gnr_core.reading import vocabulary as words
from gnr_core.reading.homonyms import HIGHEST_CODE
from gnr_core.reading.names import make_unique
from gnr_core.reading.record import Record
from gnr_core.reading.table import Matrix

_FEW_GENES = 10
_MOST_AT_AN_END = 30


def set_covariates_aside(matrix: Matrix, record: Record) -> Matrix:
    found = _odd_at_the_ends(matrix.genes, matrix.values) if len(matrix.genes) > _FEW_GENES else []
    if not found:
        return matrix
    titles = [matrix.genes[position] or f"position {position + 1}" for position in found]
    record.note(f"Whole numbers unlike the genes' values describe the samples: {listed(titles)}.")
    columns = matrix.values[:, found].T.tolist()
    texts = [[f"{value:.0f}" for value in column] for column in columns]
    names = make_unique([*matrix.facts, *titles])
    kept = np.delete(np.arange(len(matrix.genes)), found)
    return replace(
        matrix,
        values=matrix.values.take(kept, axis=1),
        genes=[matrix.genes[position] for position in kept],
        facts=dict(zip(names, [*matrix.facts.values(), *texts], strict=True)),
    )


def _odd_at_the_ends(genes: Sequence[str], values: Floats) -> list[int]:
    """Positions that are unlike the middle in their values, beyond any odd names."""
    positions, margin = range(len(genes)), min(len(genes) // 4, _MOST_AT_AN_END)
    middle = slice(margin, -margin, len(genes) // 500 + 1)
    names, usual = genes[middle], _measured(values[:: len(values) // 50 + 1, middle])
    of_mice = 2 * sum(map(words.is_mouse_symbol, names)) > len(names)

    def is_wordy(name: str) -> bool:
        return words.is_wordy(name) and not (of_mice and words.is_mouse_symbol(name))

    words_stand_out = 20 * sum(map(is_wordy, names)) <= len(names)
    wholes_stand_out = np.sum(usual % 1 == 0) < 0.15 * len(usual)

    def odd_name(position: int) -> bool:
        return words_stand_out and is_wordy(genes[position])

    def odd_values(position: int) -> bool:
        column = values[:, position]
        if not _whole_and_varying(column) or words.look_like_genes([genes[position]]):
            return False
        return bool(wholes_stand_out or (odd_name(position) and np.nanmax(column) <= HIGHEST_CODE))

    odd = sorted(
        position
        for end in (positions[:margin], reversed(positions[-margin:]))
        for position in takewhile(lambda each: odd_name(each) or odd_values(each), end)
    )
    return list(filter(odd_values, odd))


def _measured(values: Floats) -> Floats:
    """Zero is left out, since it is whole on every scale."""
    measured: Floats = values[np.abs(values) > 0]
    return measured


def _whole_and_varying(values: Floats) -> bool:
    measured = _measured(values)
    enough = len(measured) >= max(4, len(values) / 10)
    return enough and bool(np.nanmin(values) < np.nanmax(values)) and not (measured % 1).any()
