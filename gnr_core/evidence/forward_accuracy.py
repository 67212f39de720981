"""How well forward selection cross-validates, for many labellings of the same samples.

Whatever is blind to the classes is done once for all labellings: the folds, the transform, and the
softened z-scores. The filter is then one matrix product, and each fold's selection reads only its
candidates. The shared scaling has seen the held-out samples, so this is a test's statistic and no
estimate of accuracy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gnr_core.arrays import Floats, Ints, slices
from gnr_core.config.catalogue import DEFAULT_SIZE
from gnr_core.config.settings import Settings
from gnr_core.evidence.held_out import Split
from gnr_core.kernels.compiling import loose_kernel
from gnr_core.models.classifiers import Discriminant
from gnr_core.models.model import decide
from gnr_core.models.moments import VARIANCE_FLOOR, Moments, soften, trust, unsoften
from gnr_core.outcomes import Classes
from gnr_core.outcomes.training import Training
from gnr_core.search.adjustment import HALF_TRUST, ridge
from gnr_core.search.candidates import allowed_genes, preprocess, required_genes
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.search.fitness.explained import Explained, expected_correlations
from gnr_core.search.fitness.separation import Separation, expected_gaps
from gnr_core.search.forward import select_forward
from gnr_core.study.summaries import basis
from gnr_core.tasks import Watcher

Singles = NDArray[np.float32]
_ROUNDING = 1e-4  # Of a sum of squares in single precision. A gene with less to show is constant.


@loose_kernel
def _weighted_sums(values: Singles, genes: Ints, weights: Singles) -> Floats:
    """For each row of weights and each of these genes, the sum of values and that of squares."""
    sums = np.empty((2, len(weights), len(genes)))
    for place in range(len(genes)):
        for row in range(len(weights)):
            first = second = np.float32(0)
            for sample in range(values.shape[1]):
                value = values[genes[place], sample]
                first += weights[row, sample] * value
                second += weights[row, sample] * value * value
            sums[0, row, place], sums[1, row, place] = first, second
    return sums


@dataclass(frozen=True, eq=False)
class SharedFolds:
    """What all labellings have in common.

    Attributes
    ----------
    free, required
        The genes that may be chosen, and those that must be.
    spreads : (n_genes,)
        Standard deviations; 1 for a constant gene.
    softened : (n_genes, n_samples)
        In single precision, which halves the time and the memory.
    totals : (n_splits, n_genes)
        Sums of squares about the mean, over the samples that each fold learns from.
    """

    settings: Settings
    splits: Sequence[Split]
    free: Ints
    required: Ints
    spreads: Floats
    softened: Singles
    totals: Floats

    @classmethod
    def of(
        cls,
        training: Training,
        settings: Settings,
        splits: Sequence[Split],
        watcher: Watcher,
        span: Floats | None = None,
    ) -> Self:
        """The genes are freed of the orthonormal columns of `span`, which covariates give."""
        data = preprocess(training, settings, watcher.check)
        n_genes = len(training.genes)
        softened = np.empty((n_genes, len(training)), np.float32)
        spreads, totals = np.empty(n_genes), np.empty((len(splits), n_genes))
        learnt = np.array([np.isin(np.arange(len(training)), s.learn) for s in splits], np.float32)
        for part, scores, deviations in data.blocks():
            block = soften(scores.astype(np.float32))
            if span is not None:
                block -= span @ (span.T @ block)
            softened[part], spreads[part] = block.T, np.nan_to_num(deviations, posinf=1)
            centre = np.square(learnt @ block) / learnt.sum(axis=1, keepdims=True)
            totals[:, part] = (learnt @ np.square(block)) * (1 + _ROUNDING) - centre + 1e-12
        free = UsableGenes(data, allowed_genes(training, settings)).columns
        required = required_genes(training, settings)
        return cls(settings, splits, free, required, spreads, softened, totals)

    def _explained(self, targets: Sequence[Singles], watcher: Watcher) -> Floats:
        """Targets by genes: the sum of squares that each target's orthonormal rows explain."""
        explained = np.empty((len(targets), len(self.softened)), np.float32)
        if targets:
            rows = np.vstack(targets)
            owners = np.eye(len(targets), dtype=np.float32).repeat(list(map(len, targets)), axis=1)
            for part in slices(len(self.softened), len(rows), least=512):
                watcher.check()
                explained[:, part] = owners @ np.square(rows @ self.softened[part].T)
        return np.asarray(explained)

    def _filter(self, shares: Floats) -> Ints:
        """The genes with the largest share of their variance explained, which is the order of F."""
        cut = max(len(self.free) - self.settings.n_filtered, 0)
        passed = np.sort(np.argpartition(shares[self.free], cut)[cut:])
        return np.concatenate([self.free[passed], self.required])


class ForwardAccuracy(SharedFolds):
    def __call__(self, labellings: Sequence[Ints], watcher: Watcher) -> tuple[float, ...]:
        """Each labelling's balanced accuracy. A fold cannot call a class that it never saw."""
        calls = [[np.full(len(split.test), -1) for split in self.splits] for _ in labellings]
        cases = [
            (row, fold, *np.unique(y[split.learn], return_inverse=True))
            for row, y in enumerate(labellings)
            for fold, split in enumerate(self.splits)
        ]
        cases = [case for case in cases if 1 < len(case[2]) < len(case[3])]
        targets = [self._contrasts(self.splits[fold], y) for _, fold, _, y in cases]
        for (row, fold, classes, y), explained in zip(
            cases, self._explained(targets, watcher), strict=True
        ):
            watcher.check()
            split = self.splits[fold]
            panel = self._panel(fold, y, self._filter(explained / self.totals[fold]))
            # Gene by gene in memory, since sums over samples are slow across so few genes.
            scores = unsoften(self.softened[panel].astype(float))
            moments = Moments.of(scores.take(split.learn, axis=1).T, y)
            probabilities = Discriminant.uncalibrated(moments).probabilities(scores.T[split.test])
            calls[row][fold] = classes[decide("classes", probabilities)]
        tested = np.concatenate([split.test for split in self.splits])
        return tuple(
            Classes(y[tested], ()).score(np.concatenate(parts))[0]
            for y, parts in zip(labellings, calls, strict=True)
        )

    def _contrasts(self, split: Split, y: Ints) -> Singles:
        """Orthonormal rows that span the differences between classes, 0 where not learnt from."""
        members = np.eye(y.max() + 1)[y, 1:]
        contrasts = np.zeros((y.max(), self.softened.shape[1]), np.float32)
        contrasts[:, split.learn] = np.linalg.qr(members - members.mean(axis=0))[0].T
        return contrasts

    def _panel(self, fold: int, y: Ints, genes: Ints) -> Ints:
        """`Separation`'s model without its leading factor, from class sums instead of residuals."""
        learn, counts = self.splits[fold].learn, np.bincount(y)[:, None]
        members = np.zeros((len(counts), self.softened.shape[1]), np.float32)
        members[y, learn] = 1
        units = np.sqrt(len(y) / self.totals[fold, genes])
        sums, squares = _weighted_sums(self.softened, genes, members)
        means = sums / counts
        squares = np.maximum(squares - sums * means, 0) * units**2
        freedom = len(y) - len(counts)
        variances = squares.sum(axis=0) / freedom + VARIANCE_FLOOR

        def covariances(gene: int) -> Floats:
            # One gene's residuals sum to 0 in each class, so the others need no centring.
            residuals = np.zeros_like(members[:1])
            residuals[0, learn] = self.softened[genes[gene], learn] - means[y, gene]
            products = _weighted_sums(self.softened, genes, residuals)[0, 0]
            return np.asarray(products * units * (units[gene] * trust(len(y)) / freedom))

        gaps = expected_gaps(means * units, squares, variances, counts, self.spreads[genes])
        size, n_required = self.settings.sizes[0], len(self.required)
        return genes[
            select_forward(covariances, variances, gaps, Separation.loss, size, n_required)
        ]


class ForwardCorrelation(SharedFolds):
    """For any outcome: how well held-out scores follow its residuals."""

    def __call__(self, targets: Sequence[Floats], watcher: Watcher) -> tuple[float, ...]:
        """For each set of targets, samples by columns, their correlation with the scores."""
        cases = [(each, fold) for each in targets for fold in range(len(self.splits))]
        rows = []
        for each, fold in cases:
            learn = self.splits[fold].learn
            directions = basis(each[learn])
            rows.append(np.zeros((max(directions.shape[1], 1), len(each)), np.float32))
            rows[-1][: directions.shape[1], learn] = directions.T
        products = np.empty(len(cases))
        for case, explained in enumerate(self._explained(rows, watcher)):
            watcher.check()
            (each, fold), test = cases[case], self.splits[cases[case][1]].test
            scores = self._scores(fold, each, self._filter(explained / self.totals[fold]))
            products[case] = np.sum(scores * (each[test] - each.mean(axis=0))) / each.shape[1]
        n_tested = sum(len(split.test) for split in self.splits)
        return tuple((products.reshape(len(targets), -1).sum(axis=1) / n_tested).tolist())

    def _scores(self, fold: int, targets: Floats, genes: Ints) -> Floats:
        """`Explained`'s selection without its teacher, and the held-out samples' ridge scores.

        The plain sum of all candidates is added, for the power that the teacher has on a signal
        that is spread thinly.
        """
        learn, test = self.splits[fold].learn, self.splits[fold].test
        count, units = len(learn), np.sqrt(len(learn) / self.totals[fold, genes])

        def correlations(columns: Floats) -> Floats:
            weights = np.zeros((columns.shape[1], len(targets)), np.float32)
            weights[:, learn] = (columns - columns.mean(axis=0)).T
            return np.asarray((_weighted_sums(self.softened, genes, weights)[0] * units).T / count)

        def covariances(gene: int) -> Floats:
            return correlations(self.softened[genes[gene], learn, None] * units[gene])[:, 0]

        gaps = expected_correlations(correlations(targets[learn]), self.spreads[genes], count)
        size = min(
            max(min(self.settings.sizes, default=DEFAULT_SIZE), len(self.required) + 1), len(genes)
        )
        variances = np.full(len(genes), 1 + HALF_TRUST / count)
        panel = select_forward(
            covariances, variances, gaps, Explained.loss, size, len(self.required)
        )
        values = self.softened[genes[panel]].T * units[panel]
        values -= values[learn].mean(axis=0)
        scores = values @ ridge(values[learn], targets[learn], HALF_TRUST)
        weights = gaps * (units * self.spreads[genes] ** 2)[:, None]
        spread = self.softened[genes].T @ weights.astype(np.float32)
        both = np.array([scores, spread - spread[learn].mean(axis=0)])
        return np.asarray(
            np.mean(both[:, test] / both[:, learn].std(axis=1)[:, None].clip(1e-12), 0)
        )
