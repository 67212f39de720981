"""The evaluator against plain scoring."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnr_core.search.fitness import LEAVE_ONE_OUT
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.fitness.separation import Separation
from gnr_core.tasks import Stopped

SCORERS = {**LEAVE_ONE_OUT, "separation": Separation}
seeds = st.integers(0, 2**32 - 1)


def problem(rng, n_classes=2, n_genes=9):
    y = np.arange(25) % n_classes
    return rng.normal(size=(25, n_genes)) + 0.5 * rng.normal(size=(n_classes, n_genes))[y], y


@pytest.mark.parametrize("fitness", SCORERS)
@given(seed=seeds)
def test_caching_and_dropping_never_change_the_winner(fitness, seed):
    rng = np.random.default_rng(seed)
    scorer = SCORERS[fitness](*problem(rng))
    evaluator, best = Evaluator(scorer), np.inf
    for _ in range(6):
        panels = np.sort([rng.choice(9, 2, replace=False) for _ in range(15)])
        exact = scorer(panels)
        best = min(best, exact.min())
        assert evaluator.best_of(panels) == (exact.argmin(), exact.min())
        assert evaluator.best_fitness == best == scorer(evaluator.best_panel[None])[0]
    assert evaluator.evaluations == 90


def test_a_stop_inside_a_generation_keeps_the_best_so_far():
    scorer = SCORERS["svm"](*problem(np.random.default_rng(0)))
    calls = iter([False, False, True])

    def check():
        if next(calls):
            raise Stopped

    evaluator = Evaluator(scorer, check)
    with pytest.raises(Stopped):
        evaluator.best_of(np.array(list(combinations(range(9), 2))))
    assert evaluator.best_panel.tolist() == [0, 1]
