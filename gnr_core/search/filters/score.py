"""The score test: how much of an outcome's residuals each gene explains, beyond any covariates.

For survival these are martingale residuals, so it ranks genes as the Cox score does.
"""

from dataclasses import dataclass

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.config.catalogue import INNER_FOLDS
from gnr_core.data.folds import assign_folds
from gnr_core.data.streams import Stream
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.adjustment import Adjustment
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.study.summaries import basis


@dataclass(frozen=True, eq=False)
class ScoreTest:
    """On the samples `learn`. `shares` has each gene's squared partial correlation."""

    learn: Ints
    test: Ints
    adjustment: Adjustment
    shares: Floats


def score_tests(data: Preprocessed) -> tuple[list[ScoreTest], Bools]:
    """On all samples and then in each inner fold, in one pass; and which genes vary."""
    training, rng = data.training, np.random.default_rng(Stream.PREVALIDATION)
    folds = assign_folds(training.y, training.patients, INNER_FOLDS, rng)
    tests, parts = [], []
    for fold in (-1, *np.unique(folds)):
        learn, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        some = training.take(learn)
        if fold < 0 or not some.outcome.shortfall(some.patients, validated=False):
            adjustment = Adjustment.of(some)
            tests.append(ScoreTest(learn, test, adjustment, np.empty(len(training.genes))))
            for columns in (adjustment.span, basis(adjustment.targets)):
                parts.append(np.zeros((columns.shape[1], len(training))))
                parts[-1][:, learn] = columns.T
    rows, owners = np.vstack(parts), np.eye(len(parts)).repeat(list(map(len, parts)), axis=1)
    learnt = np.array([np.isin(np.arange(len(training)), each.learn) for each in tests], float)
    varies = np.empty(len(training.genes), bool)
    for genes, scores, deviations in data.blocks():
        sums = owners @ np.square(rows @ scores)
        rest = learnt @ np.square(scores, out=scores) - sums[::2]
        for each, shares in zip(tests, sums[1::2] / rest.clip(1e-6), strict=True):
            each.shares[genes] = shares
        varies[genes] = np.isfinite(deviations)
    return tests, varies


def score_test(genes: UsableGenes, _: int = 0) -> Floats:
    (whole, *_inner), varies = genes.data.shared(score_tests)
    genes.varies, genes.surveyed = varies, True
    return whole.shares[genes.columns]
