"""RBNRO-DE's published rivals, from mealpy, on the same vectors and encodings as our own searches.

mealpy's `solve` cannot pause, and keeps every generation's agents, so its steps are called here one
by one. Each search has an optimiser and generators of its own; none uses global randomness.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Floats
from gnr_core.config.catalogue import RIVALS
from gnr_core.config.settings import Settings
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.optimizers.encoding import Landscape


def rival(evaluator: Evaluator, size: int, settings: Settings, rng: Generator) -> Iterator[float]:
    landscape = Landscape(evaluator, size, settings, rng, low=-1)
    scored: list[float] = []

    def objective(vector: Floats) -> float:
        # No cutoff: several of these weigh their moves by the fitness of losers too.
        scored.append(float(landscape.fitness(landscape.masks(vector[None]))[0]))
        return scored[-1]

    optimizer = _prepare(settings, _problem(objective, evaluator.n_genes, rng), rng)
    yield min(scored)
    for generation in range(1, settings.generations + 1):
        scored.clear()
        # A generation costs one rival ten times what it costs another. So that a budget cuts off
        # nobody's schedule of step sizes, the schedule follows whichever limit is nearer.
        spent = evaluator.evaluations / (settings.max_evaluations or np.inf)
        with np.errstate(all="ignore"):  # Equal scores make some divide by zero; see `_problem`.
            optimizer.evolve(max(generation, int(spent * settings.generations)))
        _settle(optimizer)
        yield min(scored, default=evaluator.best_fitness)


def _problem(objective: Any, n_genes: int, rng: Generator) -> Any:
    from mealpy import FloatVar, Problem

    def repair(vector: Floats) -> Floats:
        """Clip, as mealpy does, and redraw what is not a number."""
        repaired = np.clip(vector, -1, 1)
        lost = np.isnan(repaired)
        repaired[lost] = rng.uniform(-1, 1, np.count_nonzero(lost))
        return repaired

    bounds = FloatVar(lb=[-1.0] * n_genes, ub=[1.0] * n_genes)
    return Problem(bounds, "min", obj_func=objective, correct_solution=repair, log_to=None)


def _prepare(settings: Settings, problem: Any, rng: Generator) -> Any:
    """An optimiser with mealpy's default parameters and its first population scored."""
    module, name = RIVALS[settings.algorithm].home.rsplit(".", 1)
    parameters = {"pop_size": settings.population}
    if settings.algorithm == "bsa":
        # mealpy refuses its own default flight frequency if that is over half the population.
        parameters["ff"] = min(10, settings.population // 2)
    optimizer = getattr(import_module(f"mealpy.{module}"), name)(**parameters)
    optimizer.epoch = max(settings.generations, 2)  # Aquila divides by one less.
    optimizer.check_problem(problem, int(rng.integers(2**63)))
    # mealpy seeds the first positions and the moves alike, which would correlate them.
    problem.set_seed(int(rng.integers(2**63)))
    optimizer.check_mode_and_workers("single", None)
    optimizer.initialize_variables()
    optimizer.initialization()
    optimizer.after_initialization()
    optimizer.before_main_loop()
    return optimizer


def _settle(optimizer: Any) -> None:
    """What `solve` does between generations, keeping only the last of its history."""
    ranked, optimizer.g_best = optimizer.update_global_best_agent(optimizer.pop)
    if optimizer.sort_flag:
        optimizer.pop = ranked
    for kind in ("current_best", "global_best", "current_worst", "global_worst"):
        del getattr(optimizer.history, f"list_{kind}")[:-1]
