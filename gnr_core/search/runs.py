"""One search over the candidates, and the record of what it found."""

from collections.abc import Sequence

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.config.settings import Settings
from gnr_core.errors import InputError
from gnr_core.models.classifiers import CLASSIFIERS
from gnr_core.models.model import decide
from gnr_core.search.adjustment import PENALTY, Adjustment
from gnr_core.search.candidates import Candidates
from gnr_core.search.fitness import LEAVE_ONE_OUT
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.fitness.scorer import Scorer, SizeWeighted
from gnr_core.search.fitness.svm import LeaveOneOutSvm
from gnr_core.search.optimizers import search
from gnr_core.tasks import Generation, SearchId, Stopped, Watcher


class Run(msgspec.Struct, frozen=True, kw_only=True):
    """What one search found. Its genes are in the filter's order."""

    size: int
    panel: tuple[str, ...]
    search_score: float  # For classes also the recall, weighted by class size as the next two are.
    precision: float | None
    f1: float | None
    fitness: float
    evaluations: int
    history: tuple[Generation, ...]


def _scorer(candidates: Candidates, fitness: str) -> Scorer:
    if candidates.quadratic:
        return candidates.quadratic
    if fitness == "svm":
        return LeaveOneOutSvm(candidates.scores, candidates.y, candidates.by_gene)
    return LEAVE_ONE_OUT[fitness](candidates.scores, candidates.y)


def run_search(
    candidates: Candidates,
    settings: Settings,
    seed: Sequence[int],
    name: SearchId,
    watcher: Watcher,
) -> Run:
    """If the watcher stops it, the best so far is returned; with none, `Stopped` is raised."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(name.size, name.run)))
    scorer = _scorer(candidates, settings.fitness)
    if settings.size_weight and settings.uses("size_weight"):
        scorer = SizeWeighted(scorer, settings.size_weight)
    evaluator = Evaluator(scorer, watcher.check, settings.max_evaluations, candidates.n_required)
    n_free = name.size and name.size - candidates.n_required
    history: list[Generation] = []

    def record(fitness: float) -> None:
        if len(evaluator.best_panel):
            panel = tuple(candidates.genes[gene] for gene in evaluator.whole_best_panel.tolist())
            history.append(
                Generation(evaluator.evaluations, evaluator.best_fitness, panel, fitness)
            )
            watcher.report(name, history[-1])

    try:
        for fitness in search(evaluator, n_free, settings, rng):
            record(fitness)
    except Stopped:
        record(evaluator.best_fitness)
        if not history:
            raise
    if not history:
        raise InputError("The search met only empty panels. Give it more generations or genes.")
    scores, precision, f1 = candidates.scores[:, evaluator.whole_best_panel], None, None
    if candidates.adjustment:
        search_score = seen_score(scores, candidates.adjustment)
    else:
        calls = seen_calls(scores, candidates.y, settings)
        search_score = float(np.mean(calls == candidates.y))
        precision, f1 = _weighted_precision_and_f1(candidates.y, calls)
    return Run(
        size=len(history[-1].panel),
        panel=history[-1].panel,
        search_score=search_score,
        precision=precision,
        f1=f1,
        fitness=evaluator.best_fitness,
        evaluations=evaluator.evaluations,
        history=tuple(history),
    )


def seen_calls(scores: Floats, y: Ints, settings: Settings) -> Ints:
    """The calls behind the search score, on the samples that chose the panel.

    They are leave-one-out calls where the fitness counts errors, and otherwise the final
    classifier's calls on its own training samples.
    """
    if settings.fitness in LEAVE_ONE_OUT:
        return LEAVE_ONE_OUT[settings.fitness](scores, y).predictions(np.arange(scores.shape[1]))
    return decide("classes", CLASSIFIERS[settings.classifier](scores, y).probabilities(scores))


def seen_score(scores: Floats, adjustment: Adjustment) -> float:
    """The outcome's metric on the samples that chose the panel, with any covariates."""
    score, outcome = adjustment.gene_score(scores), adjustment.outcome
    design = np.hstack([adjustment.design, score.of(scores, adjustment.design)])
    slopes, intercepts = outcome.regress(design, PENALTY)
    return outcome.score(decide(outcome.kind, design @ slopes + intercepts))[0]


def _weighted_precision_and_f1(y: Ints, calls: Ints) -> tuple[float, float]:
    support = np.bincount(y)
    called, right = (np.bincount(each, minlength=len(support)) for each in (calls, y[calls == y]))
    precision, f1 = right / np.maximum(called, 1), 2 * right / (called + support)
    return float(precision @ support / len(y)), float(f1 @ support / len(y))
