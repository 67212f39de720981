"""Held-out accuracy against panel size."""

from functools import partial
from typing import cast

import msgspec

from gnr_core.config.catalogue import ALGORITHMS, SIZE_LADDER
from gnr_core.config.settings import Settings
from gnr_core.data.streams import Stream
from gnr_core.evidence.held_out import SPREAD, HeldOut, Split, Validation
from gnr_core.outcomes.performance import Interval, balanced_cases, wilson
from gnr_core.search.candidates import Candidates, filter_candidates, preprocess
from gnr_core.search.discovery import (
    SizeCalls,
    accuracy_by_size,
    calls_by_size,
    fit_model,
    suggest_size,
)
from gnr_core.search.fitness.separation import Separation
from gnr_core.search.forward import select_forward, stands_in
from gnr_core.tasks import Runner, Task, Watcher


class SizePoint(msgspec.Struct, frozen=True, kw_only=True):
    size: int
    balanced_accuracy: float
    interval: Interval


class SizeCurve(msgspec.Struct, frozen=True, kw_only=True):
    """`suggested` was picked by looking at these points, so its point flatters it a little.

    With `forward`, the sizes other than the panel's own come from forward selection.
    """

    points: tuple[SizePoint, ...]
    suggested: int
    forward: bool = False


def further_sizes(validation: Validation, n_candidates: int) -> tuple[int, ...]:
    """The sizes that the curve needs beyond those that the folds search anyway."""
    settings = validation.settings
    if len(settings.sizes) != 1 or ALGORITHMS[settings.algorithm].finds_size:
        return ()
    # Half of the candidates at most, which leaves room for those that are constant in a fold.
    ladder = (size for size in SIZE_LADDER if len(settings.require) < size <= n_candidates / 2)
    return tuple(size for size in ladder if size not in settings.sizes)


def _fold(validation: Validation, settings: Settings, split: Split, watcher: Watcher) -> SizeCalls:
    """One run of each size, or one pass of forward selection for them all."""
    training = validation.training
    if not stands_in(validation.settings):
        seed = validation.seed(Stream.SIZE_CURVE, split)
        return calls_by_size(training, split.learn, split.test, settings, seed, watcher)
    data = preprocess(training.take(split.learn), settings, watcher.check)
    candidates = filter_candidates(data, settings, fill=True)
    fitness, size = cast(Separation, candidates.separation), max(settings.sizes)
    order = select_forward(
        fitness.covariances, fitness.variances, fitness.gaps, size, candidates.n_required
    )
    models = {k: fit_model(data, candidates.columns[order[:k]], settings) for k in settings.sizes}
    return SizeCalls.of(models, training.read(split.test), split.test)


def run_size_curve(
    validation: Validation, held_out: HeldOut, candidates: Candidates, runner: Runner
) -> SizeCurve | None:
    """None where the method finds its own size, or if the work was stopped."""
    training, sizes = validation.training, further_sizes(validation, len(candidates.genes))
    if len(sizes) + len(validation.settings.sizes) < 2:
        return None
    accuracy = accuracy_by_size(training.y, [fold.by_size for fold in held_out.folds])
    if sizes:
        settings = msgspec.structs.replace(validation.settings, sizes=sizes)
        tasks = [
            Task(f"sizes, {split.name}", partial(_fold, validation, settings, split), len(sizes))
            for split in validation.splits
        ]
        parts = runner.run(tasks, SizeCalls)
        if len(parts) < len(tasks):
            return None
        accuracy |= accuracy_by_size(training.y, parts)
    cases = balanced_cases(training.y, training.patients)
    points = tuple(
        SizePoint(size=size, balanced_accuracy=each, interval=wilson(each, cases, SPREAD))
        for size, each in sorted(accuracy.items())
    )
    return SizeCurve(
        points=points, suggested=suggest_size(accuracy), forward=stands_in(validation.settings)
    )
