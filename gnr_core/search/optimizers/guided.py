"""The fewest genes for the best leave-one-out score, by guided swaps.

The number of errors is a staircase with wide flat steps, so the walk follows the SVM's objective
instead, which is smooth and low where errors are few. A move takes one gene out, asks which genes
the SVM on the rest pulls at hardest, and tries only those. Every panel tried is also checked for a
new best score, which costs little since most are dropped on their training errors.
"""

from collections.abc import Generator as Steps
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Ints
from gnr_core.config.catalogue import LARGEST_OWN_SIZE
from gnr_core.config.settings import Settings
from gnr_core.search.fitness.evaluator import Evaluator

_TRIED = 24  # Genes tried in one move.
_MOVES_PER_GENERATION = 100
_CYCLE = 100  # Moves from hot to cold.
_HOT, _COLD = 0.25, 0.03  # As shares of the objective.
_IDLE_SIZES = 4  # Growth ends after this many sizes in a row that score no better.
_USUAL_SAMPLES = 100  # Larger cohorts make each move dearer, and get fewer moves in proportion.


def guided(evaluator: Evaluator, size: int, settings: Settings, rng: Generator) -> Iterator[float]:
    """Grow quickly until more genes stop helping, then shrink with all the moves at each size."""
    moves = max(1, settings.moves * _USUAL_SAMPLES // max(evaluator.n_samples, _USUAL_SAMPLES))
    if size:
        panel = np.empty(0, np.int64)
        while len(panel) < size - 1:
            panel = np.append(panel, _promising(evaluator, panel)[0])
        yield from _anneal(evaluator, _grown(evaluator, panel), moves, rng)
        return
    singles = np.arange(evaluator.n_genes)[:, None]
    yield evaluator.best_of(singles)[1]
    for effort in (moves // 50, moves // 10):
        yield from _grow(evaluator, effort, rng)
    while (count := len(evaluator.best_panel)) > 2:
        smaller = np.array([np.delete(evaluator.best_panel, place) for place in range(count)])
        yield from _anneal(evaluator, smaller[evaluator.objectives(smaller).argmin()], moves, rng)
        if len(evaluator.best_panel) == count:
            return


def _grow(evaluator: Evaluator, moves: int, rng: Generator) -> Iterator[float]:
    panel, idle, largest = evaluator.best_panel, 0, min(LARGEST_OWN_SIZE, evaluator.n_genes)
    while evaluator.best_fitness > 0 and idle < _IDLE_SIZES and len(panel) < largest:
        before = evaluator.best_fitness
        panel = yield from _anneal(evaluator, _grown(evaluator, panel), moves, rng)
        idle = 0 if evaluator.best_fitness < before else idle + 1


def _promising(evaluator: Evaluator, rest: Ints) -> Ints:
    pulls = evaluator.pulls(rest)
    pulls[rest] = -1
    count = min(_TRIED, len(pulls) - len(rest))
    genes = np.sort(np.argpartition(-pulls, count - 1)[:count])
    return genes[np.argsort(-pulls[genes], kind="stable")]


def _with_each(rest: Ints, genes: Ints) -> Ints:
    panels = np.empty((len(genes), len(rest) + 1), np.int64)
    panels[:, :-1], panels[:, -1] = rest, genes
    return panels


def _grown(evaluator: Evaluator, panel: Ints) -> Ints:
    panels = _with_each(panel, _promising(evaluator, panel))
    best: Ints = panels[evaluator.objectives(panels).argmin()]
    return best


def _anneal(
    evaluator: Evaluator, panel: Ints, moves: int, rng: Generator
) -> Steps[float, None, Ints]:
    """Walk among panels of one size until one is perfect; return that of the lowest objective."""
    lowest, lowest_objective = panel, np.inf
    for move in range(moves if len(panel) < evaluator.n_genes else 0):
        if evaluator.best_fitness == 0 and len(evaluator.best_panel) <= len(panel):
            break
        rest = np.delete(panel, rng.integers(len(panel)))
        panels = _with_each(rest, _promising(evaluator, rest))
        objectives = evaluator.objectives(panels)
        heat = _HOT * (_COLD / _HOT) ** (move % _CYCLE / _CYCLE)
        panel = panels[
            (np.log(objectives + 1e-12) - heat * rng.gumbel(size=len(objectives))).argmin()
        ]
        if objectives.min() < lowest_objective:
            lowest, lowest_objective = panels[objectives.argmin()], objectives.min()
        if (move + 1) % _MOVES_PER_GENERATION == 0:
            yield evaluator.best_fitness
    yield evaluator.best_fitness
    return lowest
