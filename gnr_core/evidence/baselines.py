"""What simpler ways reach on the same folds, with the same transform and classifier."""

from functools import partial

import msgspec
import numpy as np

from gnr_core.arrays import Ints
from gnr_core.data.gene_names import find_genes
from gnr_core.data.streams import Stream
from gnr_core.evidence.held_out import Split, Validation
from gnr_core.outcomes import HeldOut
from gnr_core.outcomes.intervals import Interval
from gnr_core.outcomes.performance import Scored
from gnr_core.search.candidates import allowed_genes, filter_candidates, preprocess
from gnr_core.search.discovery import Fitter
from gnr_core.search.filters import best_genes
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.search.prevalidation import Choice
from gnr_core.tasks import Runner, Task, Watcher

RANDOM_PANELS = 5  # In each fold.
MOST_FILTERED = 500  # Where a method has no filter, "all filtered genes" are the best so many.
TITLES = {
    "chance": "Guessing",
    "random": "Random panels",
    "top-f": "The best genes one by one",
    "filtered": "All filtered genes",
    "gene-list": "Your gene list",
}


class Baseline(Scored, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    lead, lead_interval
        Its metric less the search's, paired by patient, with a 95% interval.
    doubt
        Why the figure is not held out and may be too good, as the end of a sentence about the
        user's genes. None if it is held out.
    """

    name: str
    title: str
    n_genes: int
    lead: float
    lead_interval: Interval
    doubt: str | None


class FoldBaselines(msgspec.Struct, frozen=True):
    answers: dict[str, list[list[int | float]]]  # For each baseline, panels by test samples.
    n_genes: dict[str, int]


def _fold(validation: Validation, split: Split, size: int, watcher: Watcher) -> FoldBaselines:
    settings, training = validation.settings, validation.training.take(split.learn)
    data = preprocess(training, settings, watcher.check)
    unaided = msgspec.structs.replace(settings, require=())
    usable = UsableGenes(data, allowed_genes(training, unaided))
    plainest = "score" if settings.regresses else "anova"
    ranked = best_genes(usable, plainest, len(training.genes))
    size = min(size, len(ranked))
    rng = np.random.default_rng(validation.seed(Stream.RANDOM_PANELS, split))
    if settings.filter in (plainest, "none"):
        filtered = ranked[: settings.n_filtered if settings.uses("n_filtered") else MOST_FILTERED]
    else:
        filtered = filter_candidates(data, settings, fill=True).columns
    panels: dict[str, tuple[Choice, list[Ints]]] = {
        "random": (
            "given",
            [rng.choice(ranked, size, replace=False) for _ in range(RANDOM_PANELS)],
        ),
        "top-f": ("ranking", [ranked[:size]]),
        "filtered": ("ranking", [filtered]),
    }
    if settings.gene_list:
        genes = find_genes(settings.gene_list, training.genes, training.source)
        panels["gene-list"] = "given", [genes]
    unseen, fit = validation.training.take(split.test), Fitter(data, settings)
    values, answers = unseen.read(), {}
    for name, (choice, each) in panels.items():
        watcher.check()
        answers[name] = [fit(panel, choice).calls(values, unseen.known).tolist() for panel in each]
    return FoldBaselines(answers, {name: len(each[0]) for name, (_, each) in panels.items()})


def run_baselines(
    validation: Validation,
    held_out: HeldOut,
    runner: Runner,
    *,
    list_doubt: str | None,
    search_doubt: str | None,
) -> tuple[Baseline, ...]:
    """Each fold's baselines have as many genes as its panel. Empty if they were stopped."""
    splits = validation.splits
    tasks = [
        Task(f"baselines, {split.name}", partial(_fold, validation, split, len(fold.panel)))
        for split, fold in zip(splits, held_out.folds, strict=False)
    ]
    folds = runner.run(tasks, FoldBaselines)
    if len(folds) < len(splits):
        return ()

    ours, metric = validation.by_repeat([fold.answers for fold in held_out.folds]), held_out.metric
    guessing = msgspec.structs.replace(metric, value=metric.chance, interval=(metric.chance,) * 2)
    baselines = [
        Baseline(
            name="chance",
            title=TITLES["chance"],
            n_genes=0,
            metric=guessing,
            lead=metric.chance - metric.value,
            lead_interval=(metric.chance - metric.interval[1], metric.chance - metric.interval[0]),
            doubt=None,
        )
    ]
    for name in folds[0].answers:
        by_panel = zip(*(fold.answers[name] for fold in folds), strict=True)
        answers = np.concatenate([validation.by_repeat(parts) for parts in by_panel])
        lead, lead_interval = validation.lead(answers, ours)
        baselines.append(
            Baseline(
                name=name,
                title=TITLES[name],
                n_genes=round(float(np.mean([fold.n_genes[name] for fold in folds]))),
                metric=validation.metric(answers),
                lead=lead,
                lead_interval=lead_interval,
                doubt=list_doubt if name == "gene-list" else search_doubt,
            )
        )
    return tuple(baselines)
