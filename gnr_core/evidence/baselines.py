"""What simpler ways reach on the same folds, with the same transform and classifier."""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.data.folds import balanced_mean
from gnr_core.data.gene_names import find_genes
from gnr_core.data.streams import Stream
from gnr_core.evidence.held_out import SPREAD, HeldOut, Split, Validation
from gnr_core.outcomes.performance import Interval, balanced_cases, wilson
from gnr_core.search.candidates import allowed_genes, filter_candidates, preprocess
from gnr_core.search.discovery import fit_model
from gnr_core.search.filters import best_genes
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.tasks import Runner, Task, Watcher

RANDOM_PANELS = 5  # In each fold.
MOST_FILTERED = 500  # Where a method has no filter, "all filtered genes" are this many by F.
TITLES = {
    "chance": "Guessing",
    "random": "Random panels",
    "top-f": "The top genes by F",
    "filtered": "All filtered genes",
    "gene-list": "Your gene list",
}


class Baseline(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    lead, lead_interval
        Its balanced accuracy less the search's, paired by patient, with a 95% interval.
    doubt
        Why the figure is not held out and may be too good, as the end of a sentence about the
        user's genes. None if it is held out.
    """

    name: str
    title: str
    n_genes: int
    balanced_accuracy: float
    interval: Interval
    lead: float
    lead_interval: Interval
    doubt: str | None


class FoldBaselines(msgspec.Struct, frozen=True):
    right: dict[str, tuple[float, ...]]  # For each test sample, the share of right calls.
    n_genes: dict[str, int]


def _fold(validation: Validation, split: Split, size: int, watcher: Watcher) -> FoldBaselines:
    settings, training = validation.settings, validation.training.take(split.learn)
    data = preprocess(training, settings, watcher.check)
    unaided = msgspec.structs.replace(settings, require=())
    usable = UsableGenes(data, allowed_genes(training, unaided))
    by_f = best_genes(usable, "anova", len(training.genes))
    size, rng = (
        min(size, len(by_f)),
        np.random.default_rng(validation.seed(Stream.RANDOM_PANELS, split)),
    )
    if settings.filter in ("anova", "none"):
        filtered = by_f[: settings.n_filtered if settings.filter == "anova" else MOST_FILTERED]
    else:
        filtered = filter_candidates(data, settings, fill=True).columns
    panels = {
        "random": [rng.choice(by_f, size, replace=False) for _ in range(RANDOM_PANELS)],
        "top-f": [by_f[:size]],
        "filtered": [filtered],
    }
    if settings.gene_list:
        panels["gene-list"] = [find_genes(settings.gene_list, training.genes, training.source)]
    values, truth = validation.training.read(split.test), validation.training.y[split.test]

    def right(columns: Ints) -> Floats:
        watcher.check()
        return np.asarray(fit_model(data, columns, settings).calls(values) == truth, float)

    return FoldBaselines(
        {
            name: tuple(np.mean([right(p) for p in each], axis=0).tolist())
            for name, each in panels.items()
        },
        {name: len(each[0]) for name, each in panels.items()},
    )


def run_baselines(
    validation: Validation,
    held_out: HeldOut,
    runner: Runner,
    *,
    list_doubt: str | None,
    search_doubt: str | None,
) -> tuple[Baseline, ...]:
    """Each fold's baselines have as many genes as its panel. Empty if they were stopped."""
    y, splits = validation.training.y, validation.splits
    tasks = [
        Task(f"baselines, {split.name}", partial(_fold, validation, split, len(fold.panel)))
        for split, fold in zip(splits, held_out.folds, strict=False)
    ]
    folds = runner.run(tasks, FoldBaselines)
    if len(folds) < len(splits):
        return ()

    def by_sample(parts: Sequence[Sequence[float]]) -> Floats:
        tested = np.concatenate([split.test for split in splits])
        return np.bincount(tested, np.concatenate(parts)) / held_out.n_repeats

    ours = by_sample(
        [
            np.equal(f.by_size.calls[len(f.panel)], y[list(f.samples)]).tolist()
            for f in held_out.folds
        ]
    )
    rights = {"chance": np.full(len(y), held_out.chance)}
    rights |= {name: by_sample([fold.right[name] for fold in folds]) for name in folds[0].right}
    cases = balanced_cases(y, validation.training.patients)
    baselines = []
    for name, right in rights.items():
        accuracy = balanced_mean(y, right)
        lead = round(balanced_mean(y, right - ours), 12)
        reach = 1.96 * float(
            np.sqrt(balanced_mean(y, (right - ours - lead) ** 2) * SPREAD[0] / cases)
        )
        baselines.append(
            Baseline(
                name=name,
                title=TITLES[name],
                n_genes=round(float(np.mean([fold.n_genes.get(name, 0) for fold in folds]))),
                balanced_accuracy=accuracy,
                interval=(accuracy, accuracy)
                if name == "chance"
                else wilson(accuracy, cases, SPREAD),
                lead=lead,
                lead_interval=(lead - reach, lead + reach),
                doubt={"chance": None, "gene-list": list_doubt}.get(name, search_doubt),
            )
        )
    return tuple(baselines)
