"""The one way from training samples to a fitted panel.

The final panel, every validation fold and `PanelClassifier.fit` all call `discover`, which is
given nothing but training samples. That is why no step can leak.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec
import numpy as np

from gnr_core.arrays import Ints
from gnr_core.config.catalogue import INNER_FOLDS
from gnr_core.config.settings import Settings
from gnr_core.data.folds import assign_folds
from gnr_core.data.streams import Stream
from gnr_core.models.classifiers import CLASSIFIERS
from gnr_core.models.model import PanelModel
from gnr_core.outcomes.performance import SizeCalls
from gnr_core.outcomes.protocol import Outcome
from gnr_core.outcomes.record import OutcomeRecord
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.candidates import Candidates, check_discovery, filter_candidates, preprocess
from gnr_core.search.prevalidation import Choice, Prevalidation
from gnr_core.search.runs import Run, run_search
from gnr_core.tasks import FINAL, Inline, Quiet, Runner, SearchId, Stopped, Task, Watcher

SIZE_TOLERANCE = 0.02  # Of the metric, what a smaller panel may give up.


class Discovery(msgspec.Struct, frozen=True, kw_only=True):
    model: PanelModel
    best: Run
    runs: tuple[Run, ...]
    models: dict[int, PanelModel]  # The best of each size that was asked for.
    candidates: Candidates


def discover(
    training: Training,
    settings: Settings,
    seed: Sequence[int],
    runner: Runner | None = None,
    scope: str = FINAL,
) -> Discovery:
    """Preprocess, filter, search, and fit the classifier.

    Parameters
    ----------
    seed
        Entropy from which each search spawns its own generator.
    runner
        Runs the searches. If it is stopped, the best panel so far is used; with none,
        `Stopped` is raised.
    scope
        Names this discovery in progress reports.
    """
    runner = runner or Inline()
    check_discovery(training, settings)
    data = preprocess(training, settings, runner.watcher.check)
    candidates = filter_candidates(data, settings, fill=scope != FINAL)
    if settings.validates_size:
        fitting = tuple(size for size in settings.sizes if size <= len(candidates.genes))
        settings = msgspec.structs.replace(settings, sizes=fitting)
    names = [
        SearchId(scope, k, run) for k in settings.sizes or (0,) for run in range(settings.runs)
    ]
    search = partial(run_search, candidates, settings, seed)
    runs = runner.run(
        [Task("/".join(map(str, name)), partial(search, name)) for name in names], Run
    )
    if not runs:
        raise Stopped

    ranked = sorted(runs, key=lambda run: (run.fitness, run.size))  # Then the earlier run.
    leaders = {run.size: run for run in reversed(ranked if settings.sizes else ranked[:1])}
    best = ranked[0]
    if settings.validates_size:
        best = leaders.get(_choose_size(training, settings, seed, runner, scope), best)
    fit = Fitter(data, settings)
    models = {size: fit(candidates.columns_of(leaders[size].panel)) for size in sorted(leaders)}
    return Discovery(
        model=models[best.size],
        best=best,
        runs=tuple(runs),
        models=models,
        candidates=candidates.shortlist(best.panel),
    )


class Fitter:
    """Fits the final model of any panel from one set of samples."""

    def __init__(self, data: Preprocessed, settings: Settings) -> None:
        self._data, self._settings = data, settings
        self._prevalidation = Prevalidation(data, settings) if settings.regresses else None

    def __call__(self, columns: Ints, choice: Choice = "search") -> PanelModel:
        training, settings = self._data.training, self._settings
        scores, scaling = self._data.select(columns, settings.standardise)
        return PanelModel(
            classes=training.outcome.names,
            genes=tuple(training.genes[column] for column in columns),
            columns=tuple(columns.tolist()),
            transform=self._data.transform,
            scaling=scaling,
            classifier=self._prevalidation.fit(columns, scores, choice)
            if self._prevalidation
            else CLASSIFIERS[settings.classifier](scores, training.y),
            outcome=OutcomeRecord(kind=training.outcome.kind),
            covariates=training.covariates,
        )


def size_calls(models: Mapping[int, PanelModel], unseen: Training, samples: Ints) -> SizeCalls:
    """The models' answers for `unseen`, whose positions among all analysed are `samples`."""
    values = unseen.read()
    calls = {
        size: tuple(each.calls(values, unseen.known).tolist()) for size, each in models.items()
    }
    return SizeCalls(tuple(samples.tolist()), calls)


def calls_by_size(
    training: Training,
    learn: Ints,
    test: Ints,
    settings: Settings,
    seed: Sequence[int],
    watcher: Watcher,
) -> SizeCalls:
    """Discover on the samples `learn`, with one run of each size, and call the samples `test`."""
    once = msgspec.structs.replace(settings, runs=1, size_rule="fitness")
    models = discover(training.take(learn), once, seed, Inline(Quiet(watcher)), "sizes").models
    return size_calls(models, training.take(test), test)


def score_by_size(outcome: Outcome, parts: Sequence[SizeCalls]) -> dict[int, float]:
    """From parts that hold each sample once at most."""
    tested = outcome.take(np.concatenate([part.samples for part in parts]))
    return {
        size: tested.score(np.concatenate([part.calls[size] for part in parts]))[0]
        for size in parts[0].calls
    }


def suggest_size(accuracy: Mapping[int, float]) -> int:
    """The smallest size that is nearly as accurate as the best."""
    return min(k for k, each in accuracy.items() if each >= max(accuracy.values()) - SIZE_TOLERANCE)


def _choose_size(
    training: Training, settings: Settings, seed: Sequence[int], runner: Runner, scope: str
) -> int:
    """Cross-validate the sizes within the training samples. 0 if that was stopped."""
    stream = [*seed, Stream.SIZE_CHOICE]
    folds = assign_folds(training.y, training.patients, INNER_FOLDS, np.random.default_rng(stream))
    tasks = []
    for fold in np.unique(folds).tolist():
        held = folds == fold
        # A class that could not spare its samples in this fold keeps them.
        held &= (np.bincount(training.y[~held], minlength=training.y.max() + 1) >= 2)[training.y]
        if held.any():
            learn, test = np.flatnonzero(~held), np.flatnonzero(held)
            work = partial(calls_by_size, training, learn, test, settings, [*stream, fold + 1])
            tasks.append(Task(f"{scope}/size choice {fold}", work, len(settings.sizes)))
    if not tasks:
        return settings.sizes[0]
    parts = runner.run(tasks, SizeCalls)
    return suggest_size(score_by_size(training.outcome, parts)) if len(parts) == len(tasks) else 0
