"""The held-out metric against the number of patients that were learnt from."""

from functools import partial
from typing import Literal

import msgspec
import numpy as np

from gnr_core.arrays import Ints
from gnr_core.data.folds import assign_folds
from gnr_core.data.streams import Stream
from gnr_core.evidence.held_out import Split, Validation
from gnr_core.outcomes import HeldOut
from gnr_core.outcomes.fitting import count_patients
from gnr_core.outcomes.intervals import Interval
from gnr_core.outcomes.performance import Scored, SizeCalls
from gnr_core.search.discovery import calls_by_size
from gnr_core.search.forward import stands_in
from gnr_core.tasks import Runner, Task, Watcher

QUARTERS = (1, 2, 3)
MOST_PATIENTS = 400  # A larger fold gives quarters of this many, which bounds the time.
SMALL_GAIN = 0.03
_MOST_REPEATS = 2

Trend = Literal["rising", "level", "unclear"]


class LearningPoint(Scored, frozen=True, kw_only=True):
    n_patients: int  # That a fold learnt from, on average.


class LearningCurve(msgspec.Struct, frozen=True, kw_only=True):
    """The last point is the held-out estimate itself.

    Attributes
    ----------
    gain, gain_interval
        The last point less that of `gain_from` patients, the nearest to half as many, with a 95%
        interval that is paired by patient.
    forward
        The other points come from forward selection.
    """

    points: tuple[LearningPoint, ...]
    gain_from: int
    gain: float
    gain_interval: Interval
    trend: Trend
    forward: bool


def curve_splits(validation: Validation) -> list[Split]:
    return validation.splits[: _MOST_REPEATS * validation.n_folds]


def _subsamples(validation: Validation, split: Split) -> dict[int, Ints]:
    """By quarter. Each holds the one before it, whole patients, and its share of each stratum."""
    training = validation.training.take(split.learn)
    n_parts = round(4 * max(count_patients(training.patients) / MOST_PATIENTS, 1))
    rng = np.random.default_rng(validation.seed(Stream.SUBSAMPLES, split))
    parts, enough = assign_folds(training.y, training.patients, n_parts, rng), {}
    for quarter in QUARTERS:
        some = training.take(chosen := np.flatnonzero(parts < quarter))
        if not some.outcome.shortfall(some.patients, validated=True):
            enough[quarter] = split.learn[chosen]
    return enough


def _calls(validation: Validation, split: Split, learn: Ints, watcher: Watcher) -> SizeCalls:
    seed = [*validation.seed(Stream.SUBSAMPLES, split), len(learn)]
    training, settings = validation.training, validation.settings
    return calls_by_size(training, learn, split.test, settings, seed, watcher, every_size=False)


def run_learning_curve(
    validation: Validation, held_out: HeldOut, runner: Runner
) -> LearningCurve | None:
    """None where the patients are too few to spare any, or if the work was stopped."""
    splits = curve_splits(validation)
    subsamples = [_subsamples(validation, split) for split in splits]
    quarters = [quarter for quarter in QUARTERS if all(quarter in each for each in subsamples)]
    tasks = [
        Task(f"patients {q}/4, {split.name}", partial(_calls, validation, split, some[q]))
        for q in quarters
        for split, some in zip(splits, subsamples, strict=True)
    ]
    if not tasks or len(parts := runner.run(tasks, SizeCalls)) < len(tasks):
        return None

    def n_patients(learnt: list[Ints]) -> int:
        return round(np.mean([count_patients(validation.training.patients[e]) for e in learnt]))

    calls = (each for part in parts for each in part.calls.values())
    answers = {
        n_patients([some[q] for some in subsamples]): validation.by_repeat(
            [next(calls) for _ in splits]
        )
        for q in quarters
    }
    most = n_patients([split.learn for split in splits])
    if not (answers := {count: each for count, each in answers.items() if count < most}):
        return None
    half, metric = min(answers, key=lambda count: abs(count - most / 2)), held_out.metric
    whole = validation.by_repeat([fold.answers for fold in held_out.folds])
    gain, (low, high) = validation.lead(whole, answers[half])
    # A curve that is flat at guessing has not levelled off: it may not have begun to rise.
    level = high < SMALL_GAIN and metric.interval[0] > metric.chance
    metrics = {count: validation.metric(each) for count, each in answers.items()} | {most: metric}
    return LearningCurve(
        points=tuple(LearningPoint(n_patients=n, metric=each) for n, each in metrics.items()),
        gain_from=half,
        gain=gain,
        gain_interval=(low, high),
        trend="level" if level else "rising" if low > 0 else "unclear",
        forward=stands_in(validation.settings),
    )
