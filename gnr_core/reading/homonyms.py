"""Genes and samples whose short names are also headings: the fly's `arm`, the patient `SD`."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.reading import vocabulary as words

# The cells of the row or column at a position.
CellsAt = Callable[[int], Sequence[str]]

HIGHEST_CODE = 10
_REACH = 10
_FEWEST_GENES = 10


def gene_namesakes(
    names: Sequence[str], suspects: Collection[int], texts: Collection[int], cells: CellsAt
) -> list[int]:
    """The suspects that stand between two genes and have values like the genes around them."""
    # Totals stand outside the facts, and must not make them seem to be among the genes.
    beside = {i for suspect in suspects for i in (suspect - 1, suspect + 1) if 0 <= i < len(names)}
    texts = {*texts, *(i for i in beside if words.SUMMARY.fullmatch(names[i]))}
    return [
        position
        for run in _short_runs(names, suspects, texts)
        if run[0] > 0 and run[-1] < len(names) - 1
        for position in run
        if _like_genes(_numbers(cells(position)), _around(position, names, suspects, texts, cells))
    ]


def sample_namesakes(
    names: Sequence[str], suspects: Collection[int], texts: Collection[int], cells: CellsAt
) -> list[int]:
    """The suspects that follow the samples' values gene by gene, and are not after the last."""
    aside = {*suspects, *texts}
    samples = [position for position in range(len(names)) if position not in aside]
    if len(samples) < 2:
        return []
    return [
        position
        for position in sorted(set(suspects).difference(texts))
        if words.is_short_word(names[position])
        # Annotation usually stands first, so there only capitals may be someone's initials.
        and (position > samples[0] or names[position].isupper())
        and position < samples[-1]
        and _like_samples(
            _numbers(cells(position)),
            _around(position, names, suspects, texts, cells),
            fewest=1 if position > samples[0] else _FEWEST_GENES,
        )
    ]


def _short_runs(
    names: Sequence[str], suspects: Collection[int], texts: Collection[int]
) -> list[list[int]]:
    """Suspects side by side, unless a longer heading or text shows them to be a block of facts."""
    steps = groupby(enumerate(sorted({*suspects, *texts})), lambda each: each[1] - each[0])
    runs = ([position for _, position in run] for _, run in steps)
    return [
        run for run in runs if all(i not in texts and words.is_short_word(names[i]) for i in run)
    ]


def _around(
    position: int,
    names: Sequence[str],
    suspects: Collection[int],
    texts: Collection[int],
    cells: CellsAt,
) -> list[Floats]:
    near = range(max(position - _REACH, 0), min(position + _REACH + 1, len(names)))
    return [_numbers(cells(i)) for i in near if i not in suspects and i not in texts]


def _like_genes(values: Floats, neighbours: Sequence[Floats]) -> bool:
    if not neighbours or (_n_codes(values) > 1 and not any(map(_n_codes, neighbours))):
        return False
    return _n_codes(values) > 0 or _equally_whole(values, neighbours)


def _n_codes(values: Floats) -> int:
    """How many different values there are if they are up to three small, recurring whole ones."""
    codes = np.unique(known := values[~np.isnan(values)])
    small = not (codes % 1).any() and (np.abs(codes) <= HIGHEST_CODE).all()
    return len(codes) if small and len(codes) <= min(3, len(known) / 2) else 0


def _like_samples(values: Floats, neighbours: Sequence[Floats], *, fewest: int) -> bool:
    if len(neighbours) < 2 or not _equally_whole(values, neighbours):
        return False
    others = np.array(neighbours)
    known = ~np.isnan(values) & ~np.isnan(others).all(axis=0)
    if known.sum() < fewest:
        return False
    others = others[:, known]
    usual = np.nanmedian(others, axis=0)
    furthest = np.nan_to_num(np.abs(others - usual)).mean(axis=1).max()
    return bool(np.abs(values[known] - usual).mean() <= 2 * furthest)


def _equally_whole(values: Floats, neighbours: Sequence[Floats]) -> bool:
    own, usual = _share_whole(values), _share_whole(np.concatenate(neighbours))
    return not ((own == 1 and usual < 0.15) or (own < 0.15 and usual == 1))


def _share_whole(values: Floats) -> float:
    """Zero is left out, since it is whole on every scale."""
    measured = values[np.abs(values) > 0]
    return float(np.mean(measured % 1 == 0)) if len(measured) else np.nan


def _numbers(cells: Sequence[str]) -> Floats:
    """A rough reading, as the file's notation is not settled yet."""

    def number(cell: str) -> float:
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            return np.nan
        return value if abs(value) < 1e100 else np.nan

    return np.array(list(map(number, cells)), dtype=float)
