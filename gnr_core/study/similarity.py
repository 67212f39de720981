"""How alike samples are in expression, which shows replicates and batches whatever their names."""

from functools import cached_property

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.outcomes.training import Training
from gnr_core.study.assay import LEAST_GENES
from gnr_core.study.summaries import evenly, indicators

_MOST_GENES = 1000
_MOST_PRODUCTS = 1e10  # For the distances of all pairs; past it, fewer genes are compared.
_LARGEST_CIRCLE = 30
_BLOCK_SAMPLES = 512
_CLOSE = 0.5  # Of the distance to unrelated neighbours: replicates, whatever the others are like.
_APART = 0.9  # The same, where most of the study falls into such groups.
_SHUFFLES, _MOST_SHUFFLED = 300, 400


def _by_depth(values: Floats) -> Floats:
    sizes = np.sqrt(np.nan_to_num(np.abs(values))).mean(axis=1, keepdims=True)
    return np.asarray(values / np.square(sizes).clip(1e-300))


def _within(values: Floats, strata: Ints) -> Floats:
    members = indicators(strata)
    return np.asarray(values - members @ (members.T @ values / members.sum(axis=0)[:, None]))


class Similarity:
    """The most variable genes on a log-like scale, centred for each sample and each gene."""

    def __init__(self, training: Training, logged: bool) -> None:
        self.strata = training.y
        columns = evenly(np.flatnonzero(training.is_gene), 5 * _MOST_GENES)
        some = training.read(evenly(np.arange(len(training)), 40), columns)
        measured = np.abs(_by_depth(some)[np.abs(some) > 0])
        unit = float(np.median(measured[:: 1 + len(measured) // 5000])) / 5 if len(measured) else 1

        def centred(values: Floats) -> Floats:
            values = values if logged else np.arcsinh(_by_depth(values) / unit, dtype=np.float32)
            known = ~np.isnan(values)
            values = np.where(known, values, 0)
            values -= values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
            values *= known
            return np.asarray(values - values.sum(axis=1, keepdims=True) / max(values.shape[1], 1))

        count = int(np.clip(_MOST_PRODUCTS / len(training) ** 2, 100, _MOST_GENES))
        variable = np.argsort(-np.square(centred(some)).sum(axis=0), kind="stable")[:count]
        self.values = centred(training.read(genes=np.sort(columns[variable])))
        self.telling = self.values.shape[1] >= LEAST_GENES

    @cached_property
    def _residuals(self) -> Floats:
        """Unit vectors, without what the outcome explains."""
        residuals = _within(self.values, self.strata)
        return np.asarray(residuals / np.linalg.norm(residuals, axis=1, keepdims=True).clip(1e-12))

    def are_alike(self, groups: Ints) -> bool:
        """Whether samples that share a group are clearly more alike than others of a stratum."""
        sizes = np.bincount(groups)
        if not (n_pairs := float(sizes @ (sizes - 1)) / 2):
            return False
        some = evenly(np.arange(len(groups)), 200)
        # A subject's samples can differ by a strong common factor, such as the time point.
        factors = np.linalg.eigh(self._residuals[some] @ self._residuals[some].T)[1]
        factors = self._residuals[some].T @ factors[:, -min(sizes.max(), len(some) // 8 + 1) :]
        factors /= np.linalg.norm(factors, axis=0).clip(1e-12)
        for vectors in (self._residuals, self._residuals - self._residuals @ factors @ factors.T):
            sums = np.zeros((len(sizes), vectors.shape[1]))
            np.add.at(sums, groups, vectors)
            within = (np.square(sums).sum() - np.square(vectors).sum()) / 2 / n_pairs
            others = (vectors[some] @ vectors[some].T)[np.triu_indices(len(some), 1)]
            if within - others.mean() > others.std() * max(4 / np.sqrt(n_pairs), 0.5):
                return True
        return False

    def shifts_expression(self, column: Floats) -> bool:
        """Whether samples of one outcome differ by a sheet's column, given as indicators."""
        some = evenly(np.arange(len(self.strata)), _MOST_SHUFFLED)
        some = some[np.argsort(self.strata[some], kind="stable")]
        strata, rng = self.strata[some], np.random.default_rng(0)
        values, rest = (_within(each[some], strata) for each in (self.values, column))
        products = values @ values.T
        orders = np.argsort(strata + rng.random((_SHUFFLES, len(some))), axis=1)
        seen, *shuffled = (np.sum(products @ each * each) for each in (rest, *rest[orders]))
        return bool(np.mean(np.array(shuffled) >= seen * (1 - 1e-9)) <= 0.02)

    def replicates(self, *, identified: bool) -> list[tuple[int, ...]]:
        """Groups of samples that lie far closer to each other than to any other.

        Where the patients are `identified` already, it takes more to overrule that.
        """
        n_samples = len(self.strata)
        if not self.telling or n_samples < 6:
            return []
        # Unrelated neighbours are sought within the stratum's size, or a class would be a group.
        sizes = np.bincount(self.strata)[self.strata]
        reach = np.clip(np.minimum(np.clip(sizes // 5, 8, 30), sizes - 1), 1, n_samples - 1)
        widest = np.maximum(reach, np.minimum(sizes // 3 + 1, _LARGEST_CIRCLE))
        nearest, distances = self._neighbours(int(widest.max()))
        limits = _CLOSE / (1 + identified) * distances[np.arange(n_samples), reach - 1]
        pairs = np.argwhere(distances < np.minimum(limits[:, None], limits[nearest]))
        close: list[tuple[int, ...]] = [(int(i), int(nearest[i, place])) for i, place in pairs]
        circles = {}
        for sample, (others, row, last) in enumerate(zip(nearest, distances, widest, strict=True)):
            steps = row[: last - 1] / np.maximum(row[1:last], 1e-300)
            steps[8:][steps[8:] > _CLOSE] = 1  # A large group could be a subtype, so it takes more.
            if len(steps) and steps.min() < _APART:
                circles[sample] = frozenset([sample, *others[: steps.argmin() + 1].tolist()])
        mutual = [
            tuple(circle)
            for circle in circles.values()
            if all(circles.get(member) == circle for member in circle)
        ]
        return close + (mutual if len(mutual) > max(n_samples / 2, 10) else [])

    def _neighbours(self, count: int) -> tuple[Ints, Floats]:
        """Each sample's nearest others, and how far they are, nearest first."""
        values = self.values.astype(np.float32)
        squares, nearest, distances = np.square(values).sum(axis=1), [], []
        for start in range(0, len(values), _BLOCK_SAMPLES):
            part = slice(start, start + _BLOCK_SAMPLES)
            block = squares[part, None] + squares - 2 * values[part] @ values.T
            np.fill_diagonal(block[:, part], np.inf)
            some = np.argpartition(block, count - 1, axis=1)[:, :count]
            some = np.take_along_axis(some, np.take_along_axis(block, some, 1).argsort(axis=1), 1)
            nearest.append(some)
            distances.append(np.sqrt(np.take_along_axis(block, some, 1).clip(0), dtype=float))
        return np.concatenate(nearest), np.concatenate(distances)
