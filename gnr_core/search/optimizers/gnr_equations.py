"""GNR as its paper's equations have it (doi 10.3390/ijms26157587), where the script differs.

Steps are measured from the best vector, ionisation goes gene by gene, fusion works on ionised
partners, and there are no flips, shifts or restarts. The paper gives no alpha or beta, so they are
the script's.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Floats
from gnr_core.config.settings import Settings
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.optimizers.draws import levy, partners
from gnr_core.search.optimizers.gnr import ALPHA, BETA, evolve


def gnr_equations(
    evaluator: Evaluator, size: int, settings: Settings, rng: Generator
) -> Iterator[float]:
    def breed(population: Floats, best: Floats, spread: float) -> Floats:
        ions = ionisation(fission(population, best, spread, rng), best, rng)
        return fusion(ions, best, settings.crossover_rate, settings.inheritance, rng)

    return evolve(breed, evaluator, size, settings, rng)


def fission(X: Floats, best: Floats, spread: float, rng: Generator) -> Floats:
    """The paper's undefined `rand_n` is read as a standard normal."""
    column = (len(X), 1)
    j, r = partners(rng, len(X), 2)
    from_best = rng.random(column) <= 0.5
    mutation = np.where(from_best, 1, 2) + (rng.random(column) > 0.5)
    noise = spread * np.abs(np.where(from_best, X, X[r]) - best) * rng.standard_normal(X.shape)
    neutrons = X / np.maximum(X[j], 1e-8)  # Clipping leaves zeros, which the paper overlooks.
    pull = rng.standard_normal(column) * best - mutation * neutrons
    return np.asarray(np.clip(np.where(from_best, best, X) + noise + pull, 0, 1))


def ionisation(F: Floats, best: Floats, rng: Generator) -> Floats:
    r1, r2 = partners(rng, len(F), 2)
    moved = F[r1] + rng.uniform(-1, 1, F.shape) * (F[r2] - F)
    flown = F + ALPHA * levy(rng, BETA, (len(F), 1)) * (F - best)
    return np.where(np.isclose(F[r2], F), flown, moved)


def fusion(
    ions: Floats, best: Floats, crossover_rate: float, inheritance: float, rng: Generator
) -> Floats:
    """Eq. 10 for similar partners and Eq. 9 for others, or the crossover of Eq. 11."""
    column = (len(ions), 1)
    first, second = ions[partners(rng, len(ions), 2)]
    similar = np.isclose(first, second).all(axis=1, keepdims=True)
    flight = ALPHA * levy(rng, BETA, column) * (ions - best)
    pull = rng.random(column) * (first - best) + rng.random(column) * (second - best)
    fused = ions + np.where(similar, flight, pull)
    crossed = np.flatnonzero(rng.random(len(ions)) < crossover_rate)
    mates = ions[rng.integers(len(ions), size=len(crossed))]
    fused[crossed] = np.where(rng.random(mates.shape) < inheritance, best, mates)
    return np.asarray(np.clip(fused, 0, 1))
