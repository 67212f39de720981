"""The held-out metric against panel size."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import msgspec

from gnr_core.config.catalogue import ALGORITHMS, SIZE_LADDER
from gnr_core.config.settings import Settings
from gnr_core.data.streams import Stream
from gnr_core.evidence.held_out import Split, Validation
from gnr_core.outcomes import HeldOut
from gnr_core.outcomes.metric import Metric
from gnr_core.outcomes.performance import Scored, SizeCalls
from gnr_core.search.candidates import Candidates, filter_candidates, preprocess
from gnr_core.search.discovery import (
    Fitter,
    calls_by_size,
    size_calls,
    suggest_size,
)
from gnr_core.search.fitness.quadratic import Quadratic
from gnr_core.search.forward import forward_order, stands_in
from gnr_core.tasks import Runner, Task, Watcher


class SizePoint(Scored, frozen=True, kw_only=True):
    size: int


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
    fitness, fit = cast(Quadratic, candidates.quadratic), Fitter(data, settings)
    order = candidates.columns[forward_order(fitness, max(settings.sizes), candidates.n_required)]
    models = {size: fit(order[:size]) for size in settings.sizes}
    return size_calls(models, training.take(split.test), split.test)


def _by_size(validation: Validation, parts: Sequence[SizeCalls]) -> dict[int, Metric]:
    return {
        size: validation.metric(validation.by_repeat([part.calls[size] for part in parts]))
        for size in parts[0].calls
    }


def run_size_curve(
    validation: Validation, held_out: HeldOut, candidates: Candidates, runner: Runner
) -> SizeCurve | None:
    """None where the method finds its own size, or if the work was stopped."""
    sizes = further_sizes(validation, len(candidates.genes))
    if len(sizes) + len(validation.settings.sizes) < 2:
        return None
    metrics = _by_size(validation, [fold.by_size for fold in held_out.folds])
    if sizes:
        settings = msgspec.structs.replace(validation.settings, sizes=sizes)
        tasks = [
            Task(f"sizes, {split.name}", partial(_fold, validation, settings, split), len(sizes))
            for split in validation.splits
        ]
        parts = runner.run(tasks, SizeCalls)
        if len(parts) < len(tasks):
            return None
        metrics |= _by_size(validation, parts)
    return SizeCurve(
        points=tuple(SizePoint(size=size, metric=metrics[size]) for size in sorted(metrics)),
        suggested=suggest_size({size: metric.value for size, metric in metrics.items()}),
        forward=stands_in(validation.settings),
    )
