"""The search score of a panel that the user names."""

from collections.abc import Sequence

import msgspec
import numpy as np

from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import find_genes
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.adjustment import Adjustment
from gnr_core.search.runs import seen_calls, seen_score
from gnr_core.study import check_study


def score_panel(data: Dataset, genes: Sequence[str], settings: Settings) -> float:
    """The search score of these genes on all labelled samples. It is no estimate of accuracy."""
    training = check_study(data, msgspec.structs.replace(settings, gene_list=tuple(genes))).training
    training.require_learnable()
    settings = settings.for_outcome(training.outcome.kind)
    columns = find_genes(genes, data.genes, data.source)
    scores, _ = Preprocessed(training, settings.transform).select(columns, settings.standardise)
    if settings.regresses:
        return seen_score(scores, Adjustment.of(training))
    return float(np.mean(seen_calls(scores, training.y, settings) == training.y))
