"""The held-out estimate: the whole discovery, redone inside each fold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import msgspec
import numpy as np

from gnr_core.arrays import Ints
from gnr_core.config.settings import Settings
from gnr_core.data.folds import assign_folds, patients_per_class
from gnr_core.data.streams import Stream
from gnr_core.data.training import Training
from gnr_core.errors import InputError
from gnr_core.outcomes.performance import Performance, measure
from gnr_core.search.candidates import preprocess
from gnr_core.search.discovery import SizeCalls, discover
from gnr_core.study.batches import Batches
from gnr_core.study.patients import LEAST_PATIENTS
from gnr_core.tasks import Inline, Runner, Stopped, Task, Watcher

# Folds share their training samples, and so their luck: a gene that fits the whole cohort by
# accident is chosen, and works, in all of them. And they learn from fewer samples than the final
# panel, which therefore tends to do better. benchmarks/coverage.py checks these allowances.
SPREAD = (1.6, 3.0)
_SEARCHES_PER_FOLD = 10  # Past this, folds make fewer runs than the final panel.


class Split(NamedTuple):
    """Positions among the analysed samples."""

    repeat: int
    fold: int
    learn: Ints
    test: Ints

    @property
    def name(self) -> str:
        return f"fold {self.repeat + 1}.{self.fold + 1}"


class Fold(msgspec.Struct, frozen=True, kw_only=True):
    """One discovery, and its calls on the samples that it never saw."""

    repeat: int
    samples: tuple[int, ...]
    probabilities: tuple[tuple[float, ...], ...]
    panel: tuple[str, ...]
    search_score: float
    by_size: SizeCalls


class HeldOut(Performance, frozen=True, kw_only=True):
    """How the procedure does on unseen samples. Its panels differ from fold to fold.

    Attributes
    ----------
    runs_per_fold
        Searches of each size in each fold; fewer than the final panel's where those are many.
    """

    n_folds: int
    n_repeats: int
    runs_per_fold: int
    folds: tuple[Fold, ...]


@dataclass(frozen=True, eq=False)
class Validation:
    """The plan of a cross-validation. `batches` is needed to leave one batch out."""

    training: Training
    settings: Settings
    batches: Batches | None = None

    def check(self) -> None:
        """Refuse, by name, a class that cannot be validated."""
        training = self.training
        training.require_class_size(LEAST_PATIENTS, "to be validated")
        counts = patients_per_class(training.y, training.patients)
        if counts.min() < LEAST_PATIENTS:
            raise InputError(
                f"In {training.source}, the samples of class '{training.classes[counts.argmin()]}' "
                f"come from {counts.min()} patient(s), and validation needs {LEAST_PATIENTS}. "
                "Check the patient column, or leave the class out.",
                "groups",
                "classes",
            )
        if self.settings.split == "batches" and not self.batches:
            raise InputError("Leaving one batch out needs a batch column. Name it.", "batch")
        for split in self.splits:
            counts = np.bincount(training.y[split.learn], minlength=len(training.classes))
            if counts.min() < 2:
                part = f"batch '{self._batches.names[split.fold]}'" if self._batches else split.name
                raise InputError(
                    f"In {training.source}, holding out {part} leaves {counts.min()} sample(s) of "
                    f"class '{training.classes[counts.argmin()]}' to learn from. Leave that class "
                    "out, or split in another way.",
                    "classes",
                    "split",
                    "folds",
                )

    @property
    def _batches(self) -> Batches | None:
        return self.batches if self.settings.split == "batches" else None

    @property
    def n_folds(self) -> int:
        if self._batches:
            return len(self._batches.names)
        return min(self.settings.folds, len(np.unique(self.training.patients)))

    @property
    def n_repeats(self) -> int:
        """Repeats smooth out the luck of one split, which matters less with more samples."""
        usual = 4 if len(self.training) <= 150 else 2 if len(self.training) <= 400 else 1
        return self.settings.repeats or (1 if self._batches else usual)

    @property
    def fold_settings(self) -> Settings:
        affordable = max(1, _SEARCHES_PER_FOLD // max(len(self.settings.sizes), 1))
        return msgspec.structs.replace(self.settings, runs=min(self.settings.runs, affordable))

    @property
    def n_searches(self) -> int:
        return self.n_repeats * self.n_folds * self.fold_settings.n_searches

    @cached_property
    def splits(self) -> list[Split]:
        y, patients, splits = self.training.y, self.training.patients, []
        for repeat in range(self.n_repeats):
            rng = np.random.default_rng([self.settings.seed, Stream.FOLDS, repeat])
            folds = (
                self._batches.codes
                if self._batches
                else assign_folds(y, patients, self.n_folds, rng)
            )
            for fold in range(self.n_folds):
                test = np.flatnonzero(folds == fold)
                # A patient can span batches, and is then not learnt from in any of them.
                learn = np.flatnonzero(~np.isin(patients, patients[test]))
                splits.append(Split(repeat, fold, learn, test))
        return splits

    def seed(self, stream: Stream, split: Split) -> list[int]:
        return [self.settings.seed, stream, split.repeat, split.fold]

    def transformed(self, watcher: Watcher) -> "Validation":
        """The same plan with the transform applied once, which takes a copy of the matrix."""
        training = preprocess(self.training, self.settings, watcher.check).transformed()
        settings = msgspec.structs.replace(self.settings, transform="none")
        return replace(self, training=training, settings=settings)

    def sharing_transform(self, watcher: Watcher) -> "Validation":
        """`transformed`, where that changes no result and saves most of the filter's time.

        Log counts per million come from each sample's own values, so all folds have the same.
        """
        with suppress(Stopped):  # The first task will hear of it too.
            alike = preprocess(self.training, self.settings, watcher.check).transform.needs_library
            if alike and self.settings.filter == "anova":
                return self.transformed(watcher)
        return self

    def run(self, runner: Runner) -> HeldOut | None:
        """The estimate from every repeat that was finished, or None if none was."""
        searches = self.fold_settings.n_searches
        tasks = [Task(split.name, partial(self._fold, split), searches) for split in self.splits]
        done = runner.run(tasks, Fold)
        finished = np.bincount([fold.repeat for fold in done], minlength=1) == self.n_folds
        folds = tuple(fold for fold in done if finished[fold.repeat])
        return self._summarise(folds) if folds else None

    def _fold(self, split: Split, watcher: Watcher) -> Fold:
        training, seed = self.training.take(split.learn), self.seed(Stream.FOLD_SEARCHES, split)
        found = discover(training, self.fold_settings, seed, Inline(watcher), split.name)
        values = self.training.read(split.test)
        return Fold(
            repeat=split.repeat,
            samples=tuple(split.test.tolist()),
            probabilities=tuple(map(tuple, found.model.probabilities(values).tolist())),
            panel=found.best.panel,
            search_score=found.best.search_score,
            by_size=SizeCalls.of(found.models, values, split.test),
        )

    def _summarise(self, folds: Sequence[Fold]) -> HeldOut:
        training, n_repeats = self.training, len(folds) // self.n_folds
        probabilities = np.empty((n_repeats, len(training), len(training.classes)))
        for index, fold in enumerate(folds):
            probabilities[index // self.n_folds, list(fold.samples)] = fold.probabilities
        performance = measure(
            probabilities, training.y, training.patients, training.classes, SPREAD
        )
        return HeldOut(
            **msgspec.structs.asdict(performance),
            n_folds=self.n_folds,
            n_repeats=n_repeats,
            runs_per_fold=self.fold_settings.runs,
            folds=tuple(folds),
        )
