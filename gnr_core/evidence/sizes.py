"""Held-out accuracy against panel size."""

from functools import partial

import msgspec

from gnr_core.config.catalogue import SIZE_LADDER
from gnr_core.evidence.held_out import SPREAD, HeldOut, Validation
from gnr_core.outcomes.performance import Interval, balanced_cases, wilson
from gnr_core.search.candidates import Candidates
from gnr_core.search.discovery import SizeCalls, accuracy_by_size, calls_by_size, suggest_size
from gnr_core.tasks import Runner, Task


class SizePoint(msgspec.Struct, frozen=True, kw_only=True):
    size: int
    balanced_accuracy: float
    interval: Interval


class SizeCurve(msgspec.Struct, frozen=True, kw_only=True):
    """`suggested` was picked by looking at these points, so its point flatters it a little."""

    points: tuple[SizePoint, ...]
    suggested: int


def further_sizes(validation: Validation, n_candidates: int) -> tuple[int, ...]:
    """The sizes that the curve needs beyond those that the folds search anyway."""
    settings = validation.settings
    if len(settings.sizes) != 1 or settings.algorithm == "guided-swap":
        return ()
    # Half of the candidates at most, which leaves room for those that are constant in a fold.
    ladder = (size for size in SIZE_LADDER if len(settings.require) < size <= n_candidates / 2)
    return tuple(size for size in ladder if size not in settings.sizes)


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
            Task(
                f"sizes, {split.name}",
                partial(
                    calls_by_size,
                    training,
                    split.learn,
                    split.test,
                    settings,
                    validation.seed(5, split),
                ),
                len(sizes),
            )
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
    return SizeCurve(points=points, suggested=suggest_size(accuracy))
