"""Running a comparison: `Dataset` and `Lineup` in, `Comparison` out."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import numpy as np

from gnr_core import __version__
from gnr_core.analysis import Analysis
from gnr_core.comparison.measures import rank_sum_tests
from gnr_core.comparison.outcome import Comparison, Entry, FoldScores, Trial
from gnr_core.config.lineup import Lineup, Method
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.outcomes import HeldOut
from gnr_core.search.discovery import discover
from gnr_core.study.outcome import settle_outcome
from gnr_core.tasks import Inline, Outcome, Quiet, Runner, Stopped, Task, Tracker, Watcher


class _ScopedRunner:
    """Prefixes the keys of one method's tasks, to keep them apart in the journal.

    Generations are not reported: there are very many, and methods' searches have the same names.
    """

    def __init__(self, runner: Runner, name: str) -> None:
        self.watcher: Watcher = Quiet(runner.watcher)
        self.workers = runner.workers
        self._runner, self._name = runner, name

    def run(self, tasks: Sequence[Task[Outcome]], kind: type[Outcome]) -> list[Outcome]:
        named = [
            replace(task, key=f"{self._name}/{task.key}", work=partial(self._quietly, task.work))
            for task in tasks
        ]
        return self._runner.run(named, kind)

    def clock(self) -> float:
        return self._runner.clock()

    @staticmethod
    def _quietly(work: Callable[[Watcher], Outcome], watcher: Watcher) -> Outcome:
        return work(Quiet(watcher))


class _Entrant:
    """A method that has been checked against the data."""

    def __init__(self, data: Dataset, method: Method, runs: int) -> None:
        self._key, self.name, self.settings = method
        analysis = Analysis(data, self.settings)
        self._training, self._validation = analysis.training, analysis.validation
        if self.settings.algorithm == "none":  # Nothing is random, and with no filter none chosen.
            runs = int(self.settings.filter != "none")
        self._runs = runs
        self.n_searches = runs + (self._validation.n_searches if self._validation else 0)

    def run(self, runner: Runner) -> Entry:
        """Raises `Stopped` rather than give a part, which would not compare with the others."""
        scoped = _ScopedRunner(runner, self._key)
        tasks = [Task(f"run {run + 1}", partial(self._trial, run)) for run in range(self._runs)]
        runs = scoped.run(tasks, Trial)
        held_out = self._validation.run(scoped) if self._validation else None
        runner.watcher.check()
        return Entry(
            name=self.name,
            settings=self.settings,
            runs=tuple(runs),
            held_out=self._fold_scores(held_out) if held_out else None,
        )

    def _trial(self, run: int, watcher: Watcher) -> Trial:
        # The key is in the seed because a rank-sum test takes the methods' runs as independent.
        seed = [self.settings.seed, zlib.crc32(self._key.encode()), run]
        best = discover(self._training, self.settings, seed, Inline(watcher)).best
        reached: dict[float, int] = {}
        for generation in best.history:
            reached.setdefault(generation.fitness, generation.evaluations)
        return Trial(
            size=best.size,
            panel=best.panel,
            search_score=best.search_score,
            fitness=best.fitness,
            evaluations=best.evaluations,
            curve=tuple((evaluations, fitness) for fitness, evaluations in reached.items()),
        )

    def _fold_scores(self, held_out: HeldOut) -> FoldScores:
        outcome = self._training.outcome
        scores = [outcome.take(np.array(f.samples)).score(f.answers)[0] for f in held_out.folds]
        return FoldScores(
            metric=held_out.metric,
            fold_scores=tuple(scores),
            fold_sizes=tuple(len(fold.panel) for fold in held_out.folds),
        )


class Contest:
    """Data and a line-up that have been checked against each other. Raises `InputError`.

    Folds depend only on the samples and the seed, so every method gets the same ones.
    """

    def __init__(self, data: Dataset, lineup: Lineup) -> None:
        self.data, self.lineup = data, lineup
        self.outcome = settle_outcome(data, Settings(**lineup.study)).record
        methods = lineup.methods(self.outcome.kind)
        self._entrants = [_Entrant(data, method, lineup.runs) for method in methods]

    @property
    def n_searches(self) -> int:
        return sum(entrant.n_searches for entrant in self._entrants)

    @property
    def methods(self) -> list[Settings]:
        return [entrant.settings for entrant in self._entrants]

    def run(self, runner: Runner, progress: Tracker) -> Comparison:
        """One method after another. Raises `Stopped` if stopped before the first has ended."""
        entries = []
        progress.plan(self.n_searches)
        try:
            for entrant in self._entrants:
                progress.enter(entrant.name)
                entries.append(entrant.run(runner))
        except Stopped:
            if not entries:
                raise
        return self._comparison(entries)

    def _comparison(self, entries: list[Entry]) -> Comparison:
        missing = [entrant.name for entrant in self._entrants[len(entries) :]]
        packages = ["numpy", "numba", "scikit-learn", "scipy"]
        packages += ["mealpy"] if self.lineup.rivals else []
        return Comparison(
            source=self.data.source,
            data_hash=self.data.fingerprint,
            outcome=self.outcome,
            lineup=self.lineup,
            budget=self.lineup.evaluations,
            stopped=bool(missing),
            notes=(f"Stopped before these had ended: {'; '.join(missing)}.",) if missing else (),
            versions={"gnr-panels": __version__}
            | {package: version(package) for package in packages},
            methods=tuple(entries),
            tests=tuple(rank_sum_tests(entries)),
        )
