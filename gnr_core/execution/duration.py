"""How long an analysis will take, from a short trial of its parts on its own data."""

import os
import statistics
import time
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from gnr_core.analysis import (
    ADDED_VALUE,
    BASELINES,
    HELD_OUT,
    PANEL,
    PATIENTS,
    SHUFFLES,
    SIZES,
    Analysis,
)
from gnr_core.config.catalogue import ALGORITHMS, INNER_FOLDS
from gnr_core.config.settings import Settings
from gnr_core.evidence.learning_curve import MOST_PATIENTS
from gnr_core.evidence.permutation import MOST_SHUFFLES, shared_splits
from gnr_core.execution.warm_up import warm_up
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.candidates import Candidates, filter_candidates, preprocess
from gnr_core.search.discovery import Fitter
from gnr_core.search.forward import stands_in
from gnr_core.search.runs import run_search
from gnr_core.tasks import SearchId, Stopped, Watcher

# CPU time is blind to other jobs, but on Windows it ticks too slowly for a trial.
_clock = time.perf_counter if os.name == "nt" else time.thread_time
_TRIAL_VALUES = 2_000_000
_TRIAL_SECONDS = 0.5
_FURTHER_WORKER = 0.8  # What each worker after the first adds to the pace.
_SHUFFLE_FILTERS = 15  # What forward shuffles spend on all genes, in passes of the filter.


class _Fits(NamedTuple):
    """Costs in first fits of the panel's model: a fold's baselines, and by forward selection one
    size and one fold of a shuffle."""

    baselines: float
    size: float
    shuffle: float


_CLASSIFIER_FITS = _Fits(12, 1, 1.5)
_REGRESSION_FITS = _Fits(2.5, 0.35, 0.04)  # Its first fit makes inner folds, which others reuse.


class Estimate(NamedTuple):
    """Seconds until the panel and its held-out accuracy, and at most until the end."""

    headline: float
    total: float


class _Deadline(Watcher):
    def __init__(self) -> None:
        self.end = _clock() + _TRIAL_SECONDS

    def check(self) -> None:
        if _clock() > self.end:
            raise Stopped


def estimate_time(analysis: Analysis, workers: int) -> Estimate:
    """Good to about a factor of two. With a filter it takes a second or so, once compiled."""
    warm_up(analysis.settings, Watcher())
    data, validation = analysis.training, analysis.validation
    settings = msgspec.structs.replace(analysis.settings, require=(), exclude=(), restrict=())
    whole = _prepare_all(data, settings)
    searching, fitting = _search(whole, settings)
    splits, folds = (len(validation.splits), validation.n_folds) if validation else (0, 0)
    nested = 1 + INNER_FOLDS * settings.validates_size
    for_cutoff = INNER_FOLDS * bool(settings.targets)
    subsample = 0.5 * min(1, MOST_PATIENTS / len(data))  # Its mean share of the samples.
    discoveries: dict[str, float] = {
        PANEL: nested + for_cutoff,
        HELD_OUT: splits * (nested + for_cutoff),
        ADDED_VALUE: splits * nested,
        BASELINES: splits,
        SIZES: splits,
        PATIENTS: analysis.stages.get(PATIENTS, 0) * subsample * nested,
        SHUFFLES: (MOST_SHUFFLES + 1) * folds * nested,
    }
    preparing = dict.fromkeys(analysis.stages, whole.seconds)
    each_search = dict.fromkeys(analysis.stages, searching + fitting)
    fits = _REGRESSION_FITS if settings.regresses else _CLASSIFIER_FITS
    each_search[BASELINES] = fits.baselines * fitting
    if validation and settings.filter in ("anova", "score") and not settings.reference_genes:
        # The transform is much of this filter's time. Shuffles share it, and on counts all folds.
        untransformed = _prepare_all(data, msgspec.structs.replace(settings, transform="none"))
        shared = (
            (HELD_OUT, ADDED_VALUE, BASELINES, SIZES, PATIENTS)
            if whole.data.transform.needs_library
            else ()
        )
        preparing |= dict.fromkeys((*shared, SHUFFLES), untransformed.seconds)
    if stands_in(settings):
        each_search[SIZES] = fits.size * fitting
    if validation and (settings.regresses or stands_in(settings)):
        discoveries[SHUFFLES] = _SHUFFLE_FILTERS
        each_search[PATIENTS] = fitting
        each_search[SHUFFLES] = len(shared_splits(validation)) * fits.shuffle * fitting
    seconds = {
        stage: discoveries[stage] * preparing[stage] + searches * each_search[stage]
        for stage, searches in analysis.stages.items()
    }
    pace = 1 + _FURTHER_WORKER * (workers - 1)
    return Estimate(
        (seconds[PANEL] + seconds.get(HELD_OUT, 0)) / pace, sum(seconds.values()) / pace
    )


class _Prepared(NamedTuple):
    data: Preprocessed
    candidates: Candidates
    seconds: float


def _prepare(data: Training, settings: Settings, n_genes: int) -> _Prepared:
    """Filter about this many genes, evenly spread. What folds share is left out of the time."""
    stride = 1 if settings.filter == "none" else max(1, len(data.genes) // n_genes)
    some = np.arange(0, len(data.genes), stride)
    training = replace(
        data.with_matrix(data.read(genes=some)),
        rows=np.arange(len(data)),
        genes=data.genes[::stride],
        set_aside=~data.is_gene[some],
    )
    if names := settings.named_references:  # These genes may lack them, and any take as long.
        settings = msgspec.structs.replace(settings, reference_genes=min(len(names), 3))
    Preprocessed(training, settings.transform)  # Measures each sample, which folds then reuse.
    began = _clock()
    prepared = preprocess(training, settings)
    return _Prepared(prepared, filter_candidates(prepared, settings), _clock() - began)


def _prepare_all(data: Training, settings: Settings) -> _Prepared:
    """Candidates from some of the genes, with the CPU seconds that all of them would take."""
    few = 2 * settings.n_filtered
    prepared, candidates, preparing = _prepare(
        data, settings, max(3 * few, _TRIAL_VALUES // len(data))
    )
    if (tried := len(prepared.training.genes)) < len(data.genes):
        # Only a part of the time grows with the genes, so extend the line through two trials.
        smaller = _prepare(data, settings, few)
        per_gene = (preparing - smaller.seconds) / (tried - len(smaller.data.training.genes))
        preparing += max(per_gene, 0) * (len(data.genes) - tried)
    return _Prepared(prepared, candidates, preparing)


def _search(trial: _Prepared, settings: Settings) -> tuple[float, float]:
    """CPU seconds to search the candidates once, and to fit the classifier."""
    prepared, candidates, _ = trial
    name, deadline = SearchId("", statistics.median_low(settings.sizes or [0]), 0), _Deadline()
    began = _clock()
    try:
        run = run_search(candidates, settings, [0], name, deadline)
    except Stopped:  # Not even one candidate in that time.
        return _TRIAL_SECONDS * _usual_evaluations(settings), 0.0
    searched = _clock()
    searching = searched - began
    if searched > deadline.end:
        searching *= max(1, _usual_evaluations(settings) / max(run.evaluations, 1))
    Fitter(prepared, settings)(candidates.columns_of(run.panel))
    return searching, _clock() - searched


def _usual_evaluations(settings: Settings) -> float:
    generations = min(settings.generations, 2 * (settings.patience or settings.generations))
    stages = ALGORITHMS[settings.algorithm].stages
    count = (
        30 * settings.moves
        if settings.uses("moves")
        else settings.population * generations * stages
    )
    count += settings.refine * 2 * max(settings.sizes, default=50) * settings.n_filtered
    return min(count, settings.max_evaluations or count)
