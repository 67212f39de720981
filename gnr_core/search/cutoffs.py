"""From a panel to a test: the cut-off for a target, learnt within the training samples.

A model flatters the samples that chose its genes, so a cut-off placed among their scores would
miss its target on new ones. Each inner fold therefore redoes the discovery without some samples,
and the cut-off is placed among the scores that those get.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from gnr_core.arrays import Bools
from gnr_core.config.catalogue import INNER_FOLDS, OUTCOMES
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.data.folds import assign_folds, patients_per_class
from gnr_core.data.streams import Stream
from gnr_core.errors import InputError
from gnr_core.outcomes.cutoff import INDETERMINATE, log_odds, patients_needed, place_cutoff
from gnr_core.outcomes.training import Training
from gnr_core.search.discovery import Discovery, discover
from gnr_core.study.positive_class import positive_class
from gnr_core.tasks import FINAL, Inline, Quiet, Runner, Task, Watcher

_UNFINISHED = "The run was stopped before the cut-off was learnt, so the model has none."


class Unseen(msgspec.Struct, frozen=True):
    """The log odds of one inner fold's samples."""

    cases: tuple[float, ...]
    controls: tuple[float, ...]


def settle_targets(settings: Settings, data: Dataset, training: Training) -> Settings:
    """With the positive class that any targets are for. Raises `InputError` if there is none."""
    if not (targets := settings.targets):
        return settings
    kind, names = training.outcome.kind, training.outcome.names
    need = f"A target {' and '.join(targets)} needs two classes, but"
    if kind != "classes":
        raise InputError(f"{need} the outcome is {OUTCOMES[kind]}. Leave the target out.", *targets)
    if len(names) > 2:
        raise InputError(
            f"{need} {training.source} has {len(names)}. Choose two, or merge the others into one.",
            "classes",
            "rename_classes",
        )
    if len(targets) == 2 and INDETERMINATE in map(str.casefold, names):
        raise InputError(
            f"Calls in the grey zone are '{INDETERMINATE}', and so is a class. Rename the class.",
            "rename_classes",
        )
    training.require_learnable(validated=True)
    return msgspec.structs.replace(
        settings, positive=positive_class(data, names, settings.positive)
    )


def too_few(settings: Settings, training: Training) -> Iterator[str]:
    if settings.targets:
        counts = patients_per_class(training.y, training.patients)
        yield from unsupported(settings, training.outcome.names, list(map(int, counts)))


def unsupported(settings: Settings, names: Sequence[str], counts: Sequence[int]) -> Iterator[str]:
    """A sentence for each target that so few patients could not show to be met."""
    for rate, target in settings.targets.items():
        code = names.index(settings.positive or "") ^ (rate == "specificity")
        count = counts[code]
        if count < (needed := patients_needed(target)):
            yield (
                f"The {count} patients of class '{names[code]}' are too few to support a {rate} "
                f"of {100 * target:g}%: it takes {needed} to show that, even if none is miscalled."
            )


def discover_test(
    training: Training,
    settings: Settings,
    seed: Sequence[int],
    runner: Runner | None = None,
    scope: str = FINAL,
) -> Discovery:
    """`discover`, with the cut-off for any targets, as `settle_targets` left them, in its `model`.

    Its `models` keep calling the likelier class, so that sizes and methods are compared alike.
    """
    runner = runner or Inline()
    found = discover(training, settings, seed, runner, scope)
    if not settings.targets:
        return found
    positive, stream = found.model.classes.index(settings.positive or ""), [*seed, Stream.CUTOFF]
    sizes = (found.best.size,) if settings.sizes else ()
    once = msgspec.structs.replace(settings, runs=1, sizes=sizes)
    folds = assign_folds(training.y, training.patients, INNER_FOLDS, np.random.default_rng(stream))
    tasks = [
        Task(
            f"{scope}/cut-off {fold}",
            partial(_unseen, training, folds == fold, positive, once, [*stream, fold + 1]),
        )
        for fold in np.unique(folds).tolist()
    ]
    parts = runner.run(tasks, Unseen)
    if len(parts) < len(tasks):
        noted = replace(found.candidates, notes=(*found.candidates.notes, _UNFINISHED))
        return msgspec.structs.replace(found, candidates=noted)
    cases = np.concatenate([part.cases for part in parts])
    controls = np.concatenate([part.controls for part in parts])
    cutoff = place_cutoff(cases, controls, positive, settings.targets)
    return msgspec.structs.replace(found, model=msgspec.structs.replace(found.model, cutoff=cutoff))


def _unseen(
    training: Training,
    held: Bools,
    positive: int,
    settings: Settings,
    seed: Sequence[int],
    watcher: Watcher,
) -> Unseen:
    learn, test = training.take(np.flatnonzero(~held)), training.take(np.flatnonzero(held))
    model = discover(learn, settings, seed, Inline(Quiet(watcher)), "cut-off").model
    odds, ill = log_odds(model.predictions(test.read(), test.known), positive), test.y == positive
    return Unseen(tuple(odds[ill].tolist()), tuple(odds[~ill].tolist()))
