"""GNR, as its authors' script runs it (doi 10.3390/ijms26157587).

Each generation scores the population, remembers the best vector so far, and replaces every vector
through fission, ionisation, and then fusion or crossover. There is no selection of survivors.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Floats, Ints
from gnr_core.config.settings import Settings
from gnr_core.kernels.compiling import kernel, step
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.optimizers.draws import levy_scale
from gnr_core.search.optimizers.encoding import Landscape

ALPHA = 0.05
BETA = 1.8
_LEVY_SCALE = levy_scale(BETA)


def gnr(evaluator: Evaluator, size: int, settings: Settings, rng: Generator) -> Iterator[float]:
    """GNR, or without its crossover, F-NRO."""
    fragments = np.empty((settings.population, evaluator.n_genes))
    n_flips = int(settings.flip_rate * evaluator.n_genes)
    crossover_rate = settings.crossover_rate if settings.uses("crossover_rate") else 0.0
    rates = (crossover_rate, settings.inheritance, settings.restart_rate)

    def breed(population: Floats, best: Floats, spread: float) -> Floats:
        fission(population, best, population.mean(axis=0), spread, n_flips, rng, fragments)
        fusion(fragments, best, *rates, rng, population)
        return population

    return evolve(breed, evaluator, size, settings, rng)


def evolve(
    breed: Callable[[Floats, Floats, float], Floats],
    evaluator: Evaluator,
    size: int,
    settings: Settings,
    rng: Generator,
) -> Iterator[float]:
    """GNR's generations, the start included. `breed` gets the population, the best vector so far
    and the step size."""
    landscape = Landscape(evaluator, size, settings, rng, low=0)
    population = landscape.uniform(settings.population)
    best, best_fitness = population[0], np.inf
    for generation in range(1, settings.generations + 1):
        winner, fitness = landscape.best_of(population)
        yield fitness
        if fitness < best_fitness:
            best, best_fitness = population[winner].copy(), fitness
        if generation < settings.generations:
            population = breed(population, best, np.log(generation) / generation)


@step
def _index(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@step
def _levy(rng: Generator) -> float:
    step_length = _LEVY_SCALE * rng.standard_normal()
    return float(ALPHA * step_length / abs(rng.standard_normal()) ** (1 / BETA))


@step
def _clip(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@step
def _all_close(vectors: Floats, first: int, second: int) -> bool:
    for gene in range(vectors.shape[1]):
        if abs(vectors[first, gene] - vectors[second, gene]) > 1e-8 + 1e-5 * vectors[second, gene]:
            return False
    return True


@kernel
def fission(
    population: Floats,
    best: Floats,
    centre: Floats,
    spread: float,
    n_flips: int,
    rng: Generator,
    out: Floats,
) -> None:
    """The script measures the step from the population's mean, where Eqs. 3-4 use the best
    vector, and adds the flips and the Levy shift, which the paper gives no equation for."""
    n_vectors, n_genes = population.shape
    genes: Ints = np.arange(n_genes)
    for i in range(n_vectors):
        j = _index(rng, n_vectors)
        from_best = rng.random() <= 0.5
        mutation = (1.0 if from_best else 2.0) + (rng.random() > 0.5)
        pull = rng.random()
        for gene in range(n_genes):
            out[i, gene] = rng.standard_normal() if spread > 0 else 0.0
        for gene in range(n_genes):
            own = population[i, gene]
            neutron = own / (population[j, gene] + 1e-8)
            noise = spread * abs(own - centre[gene]) * out[i, gene]
            start = best[gene] if from_best else own
            out[i, gene] = start + noise + pull * (best[gene] - mutation * neutron)
        for flip in range(n_flips):  # The first steps of a Fisher-Yates shuffle.
            other = flip + _index(rng, n_genes - flip)
            genes[flip], genes[other] = genes[other], genes[flip]
            out[i, genes[flip]] = 1 - out[i, genes[flip]]
        shift = _levy(rng)
        for gene in range(n_genes):
            out[i, gene] = _clip(out[i, gene] + shift)


@kernel
def fusion(
    fragments: Floats,
    best: Floats,
    crossover_rate: float,
    inheritance: float,
    restart_rate: float,
    rng: Generator,
    out: Floats,
) -> None:
    """Ionisation, then fusion (Eqs. 9, 10), crossover (Eq. 11) or the script's restart.

    The branch is drawn first, so that no work is spent on a vector that would be thrown away.
    """
    n_vectors, n_genes = fragments.shape
    for i in range(n_vectors):
        if rng.random() < restart_rate:
            for gene in range(n_genes):
                out[i, gene] = rng.random()
            continue
        if rng.random() < crossover_rate:
            mate = _index(rng, n_vectors)
            for gene in range(n_genes):
                out[i, gene] = best[gene] if rng.random() < inheritance else fragments[mate, gene]
            continue
        r1 = _index(rng, n_vectors)
        r2 = (r1 + 1 + _index(rng, n_vectors - 1)) % n_vectors
        reach = 2 * rng.random() - 1
        escape = _levy(rng) if _all_close(fragments, r1, r2) else 0.0
        if rng.random() <= 0.5:
            first, second, flight = rng.random(), rng.random(), 0.0
        else:
            first, second, flight = 0.0, 0.0, _levy(rng)
        for gene in range(n_genes):
            own, a, b = fragments[i, gene], fragments[r1, gene], fragments[r2, gene]
            ion = a + reach * (b - own) + escape * (own - a)
            pulled = first * (a - best[gene]) + second * (b - best[gene])
            out[i, gene] = _clip(ion + pulled + flight * (ion - best[gene]))
