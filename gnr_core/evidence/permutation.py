"""Would a shuffled outcome have validated as well? A permutation test.

The statistic comes from a cross-validation, with the genes chosen afresh in
each fold. Real and shuffled classes go through the very same one, so the test is exact.

- Where forward selection stands in for the search, it is `ForwardAccuracy`. All labellings share
  its folds, which are therefore dealt without looking at the classes: folds stratified on the real
  classes would favour them.
- For survival, a measurement or covariates it is `ForwardCorrelation`, on such folds too. What is
  shuffled is the residuals of the covariates' model, so the test is of the genes' own part.
- For any other method it is the whole discovery with one run, on folds stratified anew each time.

The p-value is Besag and Clifford's (doi 10.1093/biomet/78.2.301). If the h-th shuffle to match the
real statistic is the l-th, the test ends with p = h / l. If only g < h of all n shuffles match,
p = (g + 1) / (n + 1). Here h is 10 and n is 99.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Floats, Ints
from gnr_core.data.folds import patients_per_class
from gnr_core.data.streams import Stream
from gnr_core.errors import InputError
from gnr_core.evidence.forward_accuracy import ForwardAccuracy, ForwardCorrelation
from gnr_core.evidence.held_out import Split, Validation
from gnr_core.outcomes import Classes
from gnr_core.search.adjustment import Adjustment
from gnr_core.search.forward import stands_in
from gnr_core.tasks import Inline, Quiet, Runner, Stopped, Task, Watcher

MOST_SHUFFLES = 99
ENOUGH_MATCHES = 10
_DRAWS = 100
_SMALL_CLASS, _SMALL_CLASS_REPEATS = 15, 2
_SMALL_COHORT = 150
_TOGETHER = 10  # Labellings in one matrix product. Fixed, so that the workers cannot change `p`.


class Permutations(msgspec.Struct, frozen=True, kw_only=True):
    """`forward` tells whether forward selection stood in for the search."""

    p: float
    real: float
    shuffled: tuple[float, ...]
    forward: bool = False
    statistic: str = "balanced accuracy"


class Statistics(msgspec.Struct, frozen=True):
    scores: tuple[float, ...]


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


def _shuffle(validation: Validation, y: Ints, rng: Generator) -> Ints:
    """Where batches are left out, shuffle within them, and those of one class as wholes."""
    batches = validation.batches if validation.settings.split == "batches" else None
    together = np.zeros_like(y)
    shuffled = shuffle_classes(
        y, validation.training.patients, batches.codes if batches else together, rng
    )
    if batches:
        n_classes = np.bincount(np.unique(np.column_stack([batches.codes, y]), axis=0)[:, 0])
        pure = n_classes[batches.codes] == 1
        shuffled[pure] = shuffle_classes(y[pure], batches.codes[pure], together[pure], rng)
    return shuffled


def _once(validation: Validation, index: int) -> Validation:
    """The procedure behind one statistic: 0 has the real classes, the others shuffled ones."""
    rng = np.random.default_rng([validation.settings.seed, Stream.SHUFFLES, index])
    settings = msgspec.structs.replace(
        validation.settings,
        runs=1,
        repeats=1,
        seed=int(rng.integers(2**32)),
        sensitivity=None,
        specificity=None,
    )
    training, real = validation.training, replace(validation, settings=settings)
    by_batch = settings.split == "batches"
    for _ in range(_DRAWS if index else 0):
        outcome = Classes(_shuffle(validation, training.y, rng), training.outcome.names)
        shuffled = replace(real, training=replace(training, outcome=outcome))
        with suppress(InputError):  # A rare shuffle leaves some fold without a class; draw again.
            if by_batch or not stands_in(settings):  # Shared folds do not vet the real classes.
                shuffled.check()
            return shuffled
    return real


def _searched(validation: Validation, indices: range, watcher: Watcher) -> Statistics:
    runs = [_once(validation, index).run(Inline(Quiet(watcher))) for index in indices]
    watcher.check()
    return Statistics(tuple(run.metric.value for run in runs if run))


def _selected(
    validation: Validation, accuracy: ForwardAccuracy, indices: range, watcher: Watcher
) -> Statistics:
    return Statistics(accuracy([_once(validation, i).training.y for i in indices], watcher))


def _regressed(
    validation: Validation,
    correlation: ForwardCorrelation,
    targets: Floats,
    indices: range,
    watcher: Watcher,
) -> Statistics:
    """Equal residuals are a class of their own, so that patients are shuffled in the same way."""
    rows, labels = np.unique(targets, axis=0, return_inverse=True)
    rngs = [np.random.default_rng([validation.settings.seed, Stream.SHUFFLES, i]) for i in indices]
    shuffled = [
        rows[_shuffle(validation, labels, rng) if index else labels]
        for index, rng in zip(indices, rngs, strict=True)
    ]
    return Statistics(correlation(shuffled, watcher))


def _is_forward(validation: Validation) -> bool:
    return validation.settings.regresses or stands_in(validation.settings)


def shared_splits(validation: Validation) -> list[Split]:
    """Folds for all labellings. They look only at the class sizes, which no shuffle changes."""
    training, settings = validation.training, _once(validation, 0).settings
    # A fold that is blind to the classes can take much of a small one. Repeats even that out.
    small = patients_per_class(training.y, training.patients).min() < _SMALL_CLASS
    small |= settings.regresses and len(training) <= _SMALL_COHORT
    if small and settings.split != "batches":
        settings = msgspec.structs.replace(settings, repeats=_SMALL_CLASS_REPEATS)
    blind = replace(training, outcome=Classes(np.zeros_like(training.y), ("",)))
    return Validation(blind, settings, validation.batches).splits


def _statistic(
    validation: Validation, watcher: Watcher
) -> tuple[Callable[[range, Watcher], Statistics], int]:
    """What scores labellings by their numbers, and how many it should be given at a time."""
    if not _is_forward(validation):
        # The transform is blind to the classes, so all shuffles can share it and `p` stays exact.
        if not validation.settings.reference_genes:
            validation = validation.transformed(watcher)
        return partial(_searched, validation), 1
    shared = validation.training, validation.settings, shared_splits(validation), watcher
    if validation.settings.regresses:
        adjustment = Adjustment.of(validation.training)
        correlation = ForwardCorrelation.of(
            *shared, adjustment.span if adjustment.design.size else None
        )
        return partial(_regressed, validation, correlation, adjustment.targets.round(9)), _TOGETHER
    return partial(_selected, validation, ForwardAccuracy.of(*shared)), _TOGETHER


def most_searches(validation: Validation) -> int:
    """All the folds of one forward selection take about as long as one search."""
    each = 1 if _is_forward(validation) else _once(validation, 0).n_searches
    return (MOST_SHUFFLES + 1) * each


def sequential_p(real: float, shuffled: Sequence[float]) -> tuple[float, int] | None:
    """The p-value and the number of shuffles that it rests on, or None if more are needed."""
    matches = np.flatnonzero(np.array(shuffled) >= real - 1e-12)
    if len(matches) >= ENOUGH_MATCHES:
        used = int(matches[ENOUGH_MATCHES - 1]) + 1
        return ENOUGH_MATCHES / used, used
    if len(shuffled) == MOST_SHUFFLES:
        return (len(matches) + 1) / (MOST_SHUFFLES + 1), MOST_SHUFFLES
    return None


def run_permutations(validation: Validation, runner: Runner) -> Permutations | None:
    """None if stopped. Shuffles count in their own order, so the workers cannot change `p`."""
    try:
        statistic, together = _statistic(validation, runner.watcher)
    except Stopped:
        return None
    numbers, scores = range(MOST_SHUFFLES + 1), list[float]()
    searches = most_searches(validation) * together // len(numbers)
    count = ENOUGH_MATCHES
    while not (scores and (answer := sequential_p(scores[0], scores[1:]))):
        starts = numbers[len(scores) :][: max(count, runner.workers * together) : together]
        tasks = [
            Task(f"shuffles {i}+{together}", partial(statistic, numbers[i:][:together]), searches)
            for i in starts
        ]
        parts = runner.run(tasks, Statistics)
        if len(parts) < len(tasks):
            return None
        scores += [score for part in parts for score in part.scores]
        # About as many as will end the test, since workers stand idle between rounds.
        matches = sum(score >= scores[0] for score in scores[1:])
        count = max((ENOUGH_MATCHES - matches) * len(scores) // (2 * matches + 1), ENOUGH_MATCHES)
    return Permutations(
        p=answer[0],
        real=scores[0],
        shuffled=tuple(scores[1 : answer[1] + 1]),
        forward=_is_forward(validation),
        statistic="correlation" if validation.settings.regresses else "balanced accuracy",
    )
