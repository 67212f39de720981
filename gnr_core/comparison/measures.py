"""What methods are measured by, which of them may be set side by side, and the tests."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from gnr_core.arrays import Floats
from gnr_core.comparison.outcome import Comparison, Entry, RankSum
from gnr_core.config.catalogue import FITNESSES
from gnr_core.config.settings import Settings


def fitness_scale(settings: Settings) -> str:
    """The fitness in words. Two fitnesses are the same function if their words are the same."""
    words = [FITNESSES[settings.fitness].title]
    if settings.transform != "none":
        words.append("transformed values")
    if not settings.standardise:
        words.append("unscaled values")
    if settings.size_weight:
        among = "all" if settings.filter == "none" else f"{settings.n_filtered:,}"
        words.append(f"with a price on size among {among} genes")
    return ", ".join(words)


def score_scale(settings: Settings) -> str:
    """How the search score is taken."""
    return "Leave-one-out" if FITNESSES[settings.fitness].leave_one_out else "Training samples"


class Measure(NamedTuple):
    title: str
    values: Callable[[Entry], Sequence[float]]
    higher_is_better: bool
    scale: Callable[[Settings], Hashable] = lambda _: None  # Only equal scales are tested.
    independent: bool = True


MEASURES: dict[str, Measure] = {
    "held_out": Measure(
        "Held-out {metric}",
        lambda entry: entry.held_out.fold_scores if entry.held_out else (),
        True,
        independent=False,
    ),
    "search_score": Measure(
        "Search score", lambda entry: [run.search_score for run in entry.runs], True, score_scale
    ),
    "fitness": Measure(
        "Fitness", lambda entry: [run.fitness for run in entry.runs], False, fitness_scale
    ),
    "size": Measure("Genes", lambda entry: [run.size for run in entry.runs], False),
}


def title_of(measure: str, comparison: Comparison) -> str:
    metric = comparison.metric
    return MEASURES[measure].title.format(metric=metric.name if metric else "score")


def rank_sum_tests(entries: Sequence[Entry]) -> Iterator[RankSum]:
    """The first entry against each other that has several values on the same scale."""
    reference = entries[0]
    for name, measure in MEASURES.items():
        ours, scale = measure.values(reference), measure.scale(reference.settings)
        others = [
            entry
            for entry in entries[1:]
            if measure.scale(entry.settings) == scale
            and min(len(ours), len(measure.values(entry))) > 1
        ]
        tests = [rank_sum(ours, measure.values(entry)) for entry in others]
        corrected = holm([p for _, p in tests]).tolist()
        for entry, (higher, p), p_holm in zip(others, tests, corrected, strict=True):
            yield RankSum(
                measure=name,
                method=entry.name,
                superiority=higher if measure.higher_is_better else 1 - higher,
                p=p,
                p_holm=p_holm,
                independent=measure.independent,
            )


def rank_sum(first: Sequence[float], second: Sequence[float]) -> tuple[float, float]:
    """The chance that a value of `first` is the higher, and the p-value, corrected for ties."""
    ours, theirs = np.round(first, 12), np.round(second, 12)  # Rounding error is no difference.
    if np.ptp(np.concatenate([ours, theirs])) == 0:
        return 0.5, 1.0
    test = mannwhitneyu(ours, theirs)
    return float(test.statistic) / (len(ours) * len(theirs)), float(test.pvalue)


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.maximum.accumulate(steps).clip(max=1)
    return corrected
