"""The cross-validated accuracy of forward selection, for many labellings of the same samples.

Whatever is blind to the classes is done once for all labellings: the folds, the transform, and the
softened z-scores. The filter is then one matrix product, and each fold's selection reads only its
candidates. The shared scaling has seen the held-out samples, so this is a test's statistic and no
estimate of accuracy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gnr_core.arrays import Floats, Ints
from gnr_core.config.settings import Settings
from gnr_core.data.folds import balanced_accuracy
from gnr_core.data.training import Training, slices
from gnr_core.evidence.held_out import Split
from gnr_core.models.classifiers import Discriminant
from gnr_core.models.moments import VARIANCE_FLOOR, Moments, soften, trust
from gnr_core.search.candidates import allowed_genes, preprocess, required_genes
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.search.fitness.separation import expected_gaps
from gnr_core.search.forward import select_forward
from gnr_core.search.runs import calls_on_scores
from gnr_core.tasks import Watcher

_ROUNDING = 1e-4  # Of a sum of squares in single precision. A gene with less to show is constant.


@dataclass(frozen=True, eq=False)
class ForwardAccuracy:
    """
    Attributes
    ----------
    columns, spreads : (n_genes,)
        The genes that may be chosen and then the required ones, with their standard deviations.
    softened : (n_genes, n_samples)
        In single precision, which halves the time and the memory.
    totals : (n_splits, n_genes)
        Sums of squares about the mean, over the samples that each fold learns from.
    """

    training: Training
    settings: Settings
    splits: Sequence[Split]
    columns: Ints
    spreads: Floats
    softened: NDArray[np.float32]
    totals: Floats

    @classmethod
    def of(
        cls, training: Training, settings: Settings, splits: Sequence[Split], watcher: Watcher
    ) -> "ForwardAccuracy":
        data = preprocess(training, settings, watcher.check)
        allowed = UsableGenes(data, allowed_genes(training, settings)).columns
        columns = np.concatenate([allowed, required_genes(training, settings)])
        softened = np.empty((len(columns), len(training)), np.float32)
        spreads, totals = np.empty(len(columns)), np.empty((len(splits), len(columns)))
        learnt = np.array([np.isin(np.arange(len(training)), s.learn) for s in splits], np.float32)
        for part in slices(len(columns), len(training), least=128):
            watcher.check()
            scores, scaling = data.select(columns[part])
            block = soften(scores.astype(np.float32))
            softened[part], spreads[part] = block.T, scaling.deviations
            centre = np.square(learnt @ block) / learnt.sum(axis=1, keepdims=True)
            totals[:, part] = (learnt @ np.square(block)) * (1 + _ROUNDING) - centre + 1e-12
        return cls(training, settings, splits, columns, spreads, softened, totals)

    def __call__(self, labellings: Sequence[Ints], watcher: Watcher) -> tuple[float, ...]:
        """Each labelling's balanced accuracy. A fold cannot call a class that it never saw."""
        data = preprocess(self.training, self.settings, watcher.check)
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
            scores = data.select(self.columns[panel])[0]
            classifier = Discriminant.uncalibrated(Moments.of(scores[split.learn], y))
            calls[row][fold] = classes[calls_on_scores(classifier, scores[split.test])]
        tested = np.concatenate([split.test for split in self.splits])
        return tuple(
            balanced_accuracy(y[tested], np.concatenate(parts))
            for y, parts in zip(labellings, calls, strict=True)
        )

    def _contrasts(self, split: Split, y: Ints) -> NDArray[np.float32]:
        """Orthonormal rows that span the differences between classes, 0 where not learnt from."""
        members = np.eye(y.max() + 1)[y, 1:]
        contrasts = np.zeros((y.max(), len(self.training)), np.float32)
        contrasts[:, split.learn] = np.linalg.qr(members - members.mean(axis=0))[0].T
        return contrasts

    def _explained(self, targets: Sequence[NDArray[np.float32]], watcher: Watcher) -> Floats:
        """Targets by genes: the sum of squares that each target's orthonormal rows explain."""
        explained = np.empty((len(targets), len(self.columns)), np.float32)
        if targets:
            rows = np.vstack(targets)
            owners = np.eye(len(targets), dtype=np.float32).repeat(list(map(len, targets)), axis=1)
            for part in slices(len(self.columns), len(rows), least=512):
                watcher.check()
                explained[:, part] = owners @ np.square(rows @ self.softened[part].T)
        return np.asarray(explained)

    def _filter(self, shares: Floats) -> Ints:
        """The genes with the largest share of their variance explained, which is the order of F."""
        n_free = len(shares) - len(self.settings.require)
        cut = max(n_free - self.settings.n_filtered, 0)
        passed = np.sort(np.argpartition(shares[:n_free], cut)[cut:])
        return np.concatenate([passed, np.arange(n_free, len(shares))])

    def _panel(self, fold: int, y: Ints, genes: Ints) -> Ints:
        """`Separation`'s model without its leading factor, from class sums instead of residuals."""
        learn, counts = self.splits[fold].learn, np.bincount(y)[:, None]
        members = np.zeros((len(counts), len(self.training)), np.float32)
        members[y, learn] = 1
        values, units = self.softened[genes], np.sqrt(len(y) / self.totals[fold, genes])
        means = (values @ members.T).T / counts
        squares = np.maximum((np.square(values) @ members.T).T - counts * means**2, 0) * units**2
        freedom = len(y) - len(counts)
        variances = squares.sum(axis=0) / freedom + VARIANCE_FLOOR

        def covariances(gene: int) -> Floats:
            # One gene's residuals sum to 0 in each class, so the others need no centring.
            residuals = np.zeros_like(values[gene])
            residuals[learn] = values[gene, learn] - means[y, gene]
            return np.asarray(values @ residuals * units * (units[gene] * trust(len(y)) / freedom))

        gaps = expected_gaps(means * units, squares, variances, counts, self.spreads[genes])
        size, n_required = self.settings.sizes[0], len(self.settings.require)
        return genes[select_forward(covariances, variances, gaps, size, n_required)]
