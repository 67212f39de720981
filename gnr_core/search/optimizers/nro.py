"""Nuclear reaction optimisation, and RBNRO-DE, which adds a differential evolution pass.

Equation numbers are those of doi 10.1186/s40537-024-00902-z. Vectors lie in [-1, 1]. Each stage is
built from a snapshot of the population, and a candidate replaces its parent only if it is better.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Floats
from gnr_core.config.settings import Settings
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.optimizers.draws import levy, partners
from gnr_core.search.optimizers.encoding import Landscape

ALPHA = 0.01
BETA = 1.5
FREQUENCY = 0.05
_FIXED_CHANCES = (0.75, 0.1)  # P_Fi and P_beta, where they are not redrawn every generation.
_WALK_STEPS, _WALK_FLIPS = 20, 4


class _Nuclei:
    def __init__(self, landscape: Landscape, count: int, rng: Generator) -> None:
        self._landscape, self._rng = landscape, rng
        self.vectors = landscape.uniform(count)
        self.masks = landscape.masks(self.vectors)
        self.fitness = landscape.fitness(self.masks)

    def offer(self, candidates: Floats) -> None:
        """Repair (Eq. 21), decode, score, and keep what is strictly better."""
        outside = np.flatnonzero(~(np.abs(candidates) <= 1))
        candidates.put(outside, self._rng.uniform(-1, 1, len(outside)))
        masks = self._landscape.masks(candidates, self.masks)
        fitness = self._landscape.fitness(masks, self.fitness)
        kept = np.flatnonzero(fitness < self.fitness)
        self.vectors[kept], self.masks[kept] = candidates[kept], masks[kept]
        self.fitness[kept] = fitness[kept]

    def walk(self) -> None:
        """The local search of the authors' code: flips from the best mask, never undone."""
        best = self.fitness.argmin()
        mask = self.masks[best].copy()
        for _ in range(_WALK_STEPS):
            mask[self._rng.choice(len(mask), min(_WALK_FLIPS, len(mask)), replace=False)] ^= True
            fitness = self._landscape.fitness(mask[None], self.fitness[best])[0]
            if fitness < self.fitness[best]:
                self.masks[best], self.fitness[best] = mask, fitness


def nro(evaluator: Evaluator, size: int, settings: Settings, rng: Generator) -> Iterator[float]:
    nuclei = _Nuclei(Landscape(evaluator, size, settings, rng, low=-1), settings.population, rng)
    X, fitness = nuclei.vectors, nuclei.fitness
    yield float(fitness.min())
    for g in range(1, settings.generations + 1):
        chances = _FIXED_CHANCES if settings.fixed_fission else (rng.random(), rng.random())
        nuclei.offer(fission(X, fitness, np.log(g) / g, *chances, rng))
        nuclei.offer(ionisation(X, fitness, rng))
        nuclei.offer(fusion(X, fitness, g, settings.generations, rng))
        if settings.algorithm == "rbnro-de":
            if settings.local_search:
                nuclei.walk()
            nuclei.offer(differential(X, settings.de_weight, settings.de_crossover, rng))
            if settings.local_search:
                nuclei.walk()
        yield float(fitness.min())


def standing(fitness: Floats) -> Floats:
    """Eqs. 10 and 18: rank over N, the worst having rank 1 and ties sharing their mean."""
    ordered = np.sort(fitness)
    better, not_worse = ordered.searchsorted(fitness), ordered.searchsorted(fitness, "right")
    return np.asarray(1 - (better + not_worse - 1) / (2 * len(fitness)))


def fission(
    X: Floats, fitness: Floats, spread: float, p_fission: float, p_beta: float, rng: Generator
) -> Floats:
    """Eqs. 2-8."""
    best = X[fitness.argmin()]
    (j,), (r,) = partners(rng, len(X), 1), partners(rng, len(X), 1)
    splits, decays, heavier = rng.random((3, len(X), 1)) <= [[[p_fission]], [[p_beta]], [[0.5]]]
    from_best = splits & decays
    noise = spread * np.abs(np.where(from_best, X, X[r]) - best) * rng.standard_normal(X.shape)
    mutation = np.where(from_best, 1, 2) + heavier
    pull = rng.standard_normal((len(X), 1)) * best - mutation / 2 * (X + X[j])
    return np.asarray(np.where(from_best, best, X) + noise + splits * pull)


def ionisation(X: Floats, fitness: Floats, rng: Generator) -> Floats:
    """Eqs. 9-16."""
    best, worst = X[fitness.argmin()], X[fitness.argmax()]
    first, second = X[partners(rng, len(X), 2)]
    weak = (rng.random(len(X)) > standing(fitness))[:, None]
    # A signed uniform is Eq. 9's fair sign times U, and cut off at 0 it is Eq. 11's round(U) U'.
    reach = rng.uniform(-1, 1, X.shape)
    ions: Floats = np.where(weak, first + reach * (second - X), X + reach.clip(0) * (worst - best))
    stuck = np.where(weak, second == X, worst == best)
    if stuck.any():
        flights = ALPHA * levy(rng, BETA, int(stuck.sum()))
        ions[stuck] = X[stuck] + flights * np.where(weak, X - best, 2.0)[stuck]
    return ions


def fusion(X: Floats, fitness: Floats, g: int, n_generations: int, rng: Generator) -> Floats:
    """Eqs. 17-20."""
    best = X[fitness.argmin()]
    first, second = X[partners(rng, len(X), 2)]
    gaps = first - second
    lengths = np.linalg.norm(gaps, axis=1, keepdims=True)
    draw, coin, a, b = rng.random((4, len(X), 1))
    weak = draw > standing(fitness)[:, None]
    wave = np.sin(2 * np.pi * FREQUENCY * g + np.pi)
    swing = 0.5 * (wave * np.where(coin > 0.5, n_generations - g, g) / n_generations + 1)
    fused: Floats = X - np.where(weak, np.exp(-lengths), swing) * gaps
    fused += weak * a * (first - best) + weak * b * (second - best)
    for i in np.flatnonzero(~weak & (lengths == 0)):
        fused[i] = X[i] + ALPHA * levy(rng, BETA, len(best)) * (X[i] - best)
    return fused


def differential(X: Floats, weight: float, crossover: float, rng: Generator) -> Floats:
    """Eqs. 24-25."""
    base, first, second = X[partners(rng, len(X), 3)]
    taken = rng.random(X.shape) <= crossover
    taken[np.arange(len(X)), rng.integers(X.shape[1], size=len(X))] = True
    return np.where(taken, base + weight * (first - second), X)
