"""The held-out metric against panel size."""

from collections.abc import Sequence
from functools import partial

import msgspec

from gnr_core.arrays import Answers
from gnr_core.config.catalogue import ALGORITHMS, SIZE_LADDER
from gnr_core.data.streams import Stream
from gnr_core.evidence.held_out import Validation
from gnr_core.outcomes import HeldOut
from gnr_core.outcomes.performance import Scored, SizeCalls
from gnr_core.search.candidates import Candidates
from gnr_core.search.discovery import calls_by_size
from gnr_core.search.forward import stands_in
from gnr_core.search.size_rule import smoothed_curve, suggest_size
from gnr_core.tasks import Runner, Task


class SizePoint(Scored, frozen=True, kw_only=True):
    size: int


class SizeCurve(msgspec.Struct, frozen=True, kw_only=True):
    """`suggested` was picked from the `smoothed` points, so its point flatters it a little.

    With `forward`, the sizes other than the panel's own come from forward selection.
    """

    points: tuple[SizePoint, ...]
    suggested: int
    smoothed: tuple[float, ...] = ()
    forward: bool = False


def further_sizes(validation: Validation, n_candidates: int) -> tuple[int, ...]:
    """The sizes that the curve needs beyond those that the folds search anyway."""
    settings = validation.settings
    if len(settings.sizes) != 1 or ALGORITHMS[settings.algorithm].finds_size:
        return ()
    # Half of the candidates at most, which leaves room for those that are constant in a fold.
    ladder = (size for size in SIZE_LADDER if len(settings.require) < size <= n_candidates / 2)
    return tuple(size for size in ladder if size not in settings.sizes)


def _by_size(validation: Validation, parts: Sequence[SizeCalls]) -> dict[int, Answers]:
    return {k: validation.by_repeat([part.calls[k] for part in parts]) for k in parts[0].calls}


def run_size_curve(
    validation: Validation, held_out: HeldOut, candidates: Candidates, runner: Runner
) -> SizeCurve | None:
    """None where the method finds its own size, or if the work was stopped."""
    sizes = further_sizes(validation, len(candidates.genes))
    if len(sizes) + len(validation.settings.sizes) < 2:
        return None
    training = validation.training
    answers = _by_size(validation, [fold.by_size for fold in held_out.folds])
    if sizes:
        settings = msgspec.structs.replace(validation.settings, sizes=sizes)
        tasks = []
        for split in validation.splits:
            seed = validation.seed(Stream.SIZE_CURVE, split)
            work = partial(calls_by_size, training, split.learn, split.test, settings, seed)
            tasks.append(Task(f"sizes, {split.name}", work, len(sizes)))
        parts = runner.run(tasks, SizeCalls)
        if len(parts) < len(tasks):
            return None
        answers |= _by_size(validation, parts)
    smooth = smoothed_curve(training.outcome, training.patients, answers)
    return SizeCurve(
        points=tuple(
            SizePoint(size=size, metric=validation.metric(answers[size]))
            for size in sorted(answers)
        ),
        suggested=suggest_size(smooth),
        smoothed=tuple(smooth.values()),
        forward=stands_in(validation.settings),
    )
