"""Would shuffled classes have validated as well? A permutation test of the whole pipeline.

The real and the shuffled statistic come from one procedure: the held-out balanced accuracy of one
repeat, with one run in each fold. Besag and Clifford's rule ends the test once the answer is clear.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Ints
from gnr_core.data.training import Training
from gnr_core.errors import InputError
from gnr_core.evidence.batches import Batches
from gnr_core.evidence.held_out import Validation
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.tasks import Inline, Quiet, Runner, Stopped, Task, Watcher

MOST_SHUFFLES = 99
ENOUGH_MATCHES = 10
_DRAWS = 100


class Permutations(msgspec.Struct, frozen=True, kw_only=True):
    p: float
    real: float
    shuffled: tuple[float, ...]


def shuffle_classes(y: Ints, patients: Ints, strata: Ints, rng: Generator) -> Ints:
    """Shuffle whole patients within strata, and within the patients whose samples differ."""
    _, first, patient = np.unique(patients, return_index=True, return_inverse=True)
    mixed = np.bincount(patient, y != y[first][patient]) > 0
    classes = y[first]
    for stratum in np.unique(strata):
        members = np.flatnonzero(~mixed & (strata[first] == stratum))
        classes[members] = rng.permutation(classes[members])
    shuffled: Ints = classes[patient]
    for each in np.flatnonzero(mixed):
        shuffled[patient == each] = rng.permutation(y[patient == each])
    return shuffled


def _shuffle(training: Training, batches: Batches | None, rng: Generator) -> Ints:
    """Where batches are left out, shuffle within them, and those of one class as wholes."""
    y, together = training.y, np.zeros_like(training.y)
    shuffled = shuffle_classes(y, training.patients, batches.codes if batches else together, rng)
    if batches:
        n_classes = np.bincount(np.unique(np.column_stack([batches.codes, y]), axis=0)[:, 0])
        pure = n_classes[batches.codes] == 1
        shuffled[pure] = shuffle_classes(y[pure], batches.codes[pure], together[pure], rng)
    return shuffled


def _once(validation: Validation, index: int) -> Validation:
    """The procedure behind one statistic: 0 has the real classes, the others shuffled ones."""
    rng = np.random.default_rng([validation.settings.seed, 6, index])
    settings = msgspec.structs.replace(
        validation.settings, runs=1, repeats=1, seed=int(rng.integers(2**32))
    )
    training, real = validation.training, replace(validation, settings=settings)
    by_batch = validation.batches if settings.split == "batches" else None
    for _ in range(_DRAWS if index else 0):
        y = _shuffle(training, by_batch, rng)
        shuffled = replace(real, training=replace(training, y=y))
        with suppress(InputError):  # A rare shuffle leaves some fold without a class; draw again.
            shuffled.check()
            return shuffled
    return real


def _statistic(validation: Validation, index: int, watcher: Watcher) -> float:
    if held_out := _once(validation, index).run(Inline(Quiet(watcher))):
        return held_out.balanced_accuracy
    raise Stopped


def _transformed_once(validation: Validation, watcher: Watcher) -> Validation:
    """The transform is blind to the classes, so all shuffles can share it and `p` stays exact.

    It would otherwise be most of their work. Reference genes are still chosen in each fold.
    """
    settings = validation.settings
    if settings.reference_genes:
        return validation
    training = Preprocessed(validation.training, settings.transform, watcher.check).transformed()
    settings = msgspec.structs.replace(settings, transform="none")
    return replace(validation, training=training, settings=settings)


def most_searches(validation: Validation) -> int:
    return (MOST_SHUFFLES + 1) * _once(validation, 0).n_searches


def run_permutations(validation: Validation, runner: Runner) -> Permutations | None:
    """None if stopped. Shuffles count in their own order, so the workers cannot change `p`."""
    try:
        validation = _transformed_once(validation, runner.watcher)
    except Stopped:
        return None
    searches, scores, missing = _once(validation, 0).n_searches, list[float](), 0
    while True:
        count = max(missing, ENOUGH_MATCHES, 2 * runner.workers)
        indices = range(len(scores), min(len(scores) + count, MOST_SHUFFLES + 1))
        tasks = [
            Task(f"shuffle {i}", partial(_statistic, validation, i), searches) for i in indices
        ]
        scores += runner.run(tasks, float)
        if len(scores) < indices.stop:
            return None
        matches = np.cumsum(np.array(scores[1:]) >= scores[0] - 1e-12)
        if matches[-1] >= ENOUGH_MATCHES or len(matches) == MOST_SHUFFLES:
            used = min(int(matches.searchsorted(ENOUGH_MATCHES)) + 1, len(matches))
            p = (int(matches[used - 1]) + 1) / (used + 1)
            return Permutations(p=p, real=scores[0], shuffled=tuple(scores[1 : used + 1]))
        # About as many as will end the test, since workers stand idle between rounds.
        missing = int((ENOUGH_MATCHES - matches[-1]) * len(scores) // (2 * matches[-1] + 1))
