"""The final classifiers, as plain numbers that can be saved as JSON.

Each takes the panel's z-scores, samples by genes, and gives class probabilities whose largest is
its call.
"""

from collections.abc import Callable
from typing import TypeAlias

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints, Matrix, plain
from gnr_core.config.catalogue import LOGISTIC_C, NEIGHBOURS
from gnr_core.models.moments import Moments, soften
from gnr_core.outcomes.classes import softmax


def _sharpness(scores: Floats, y: Ints, *, balanced: bool = False) -> float:
    """The factor that best turns class scores, of a size near 1, into probabilities."""
    counts = np.bincount(y)
    # Platt's softened targets keep the sharpness finite when the classes are separable.
    doubt = (1 / (counts + 2))[y, None]
    targets = np.where(np.eye(len(counts), dtype=bool)[y], 1 - doubt, doubt / (len(counts) - 1))
    if balanced:
        targets /= counts[y, None]
    grid = np.geomspace(0.05, 10, 60)
    # Class by class, since sums over a short last axis are slow.
    shortfalls = np.ascontiguousarray(scores.T) - scores.max(axis=1)
    normalisers = np.log(np.exp(grid[:, None, None] * shortfalls).sum(axis=1))
    fits = grid * np.sum(shortfalls * targets.T) - normalisers @ targets.sum(axis=1)
    return float(grid[fits.argmax()])


class Discriminant(msgspec.Struct, frozen=True, tag="discriminant"):
    """A linear discriminant of softened z-scores, for equally common classes.

    Its shrunken covariance counts correlated genes as fresh evidence, which makes for good calls
    and overconfident odds. So the scale of the weights is fitted afterwards.
    """

    weights: Matrix  # (n_classes, n_genes)
    intercepts: tuple[float, ...]

    @classmethod
    def fit(cls, X: Floats, y: Ints) -> "Discriminant":
        rough = cls.uncalibrated(Moments.of(X, y))
        weights, intercepts = np.array(rough.weights), np.array(rough.intercepts)
        scores = soften(X) @ weights.T + intercepts
        size = float(np.sqrt(np.mean(np.square(scores)))) or 1.0
        scale = _sharpness(scores / size, y, balanced=True) / size
        return cls(plain(scale * weights), tuple((scale * intercepts).tolist()))

    @classmethod
    def uncalibrated(cls, moments: Moments) -> "Discriminant":
        """It makes the same calls, and is quicker to fit."""
        weights = _solve_covariance(moments)
        intercepts = -(weights * moments.means).sum(axis=1) / 2
        weights /= moments.scales
        intercepts -= weights @ moments.centres
        weights, intercepts = weights - weights.mean(axis=0), intercepts - intercepts.mean()
        return cls(plain(weights), tuple(intercepts.tolist()))

    def probabilities(self, X: Floats) -> Floats:
        return softmax(soften(X) @ np.transpose(self.weights) + self.intercepts)


def _solve_covariance(moments: Moments) -> Floats:
    """The class means times the inverse of the shrunken covariance."""
    shared = np.sqrt(moments.trust) * moments.residuals
    own = moments.variances - np.einsum("ij,ij->j", shared, shared)
    if shared.shape[1] <= len(shared):
        return np.asarray(np.linalg.solve(shared.T @ shared + np.diag(own), moments.means.T).T)
    # Woodbury's identity spares a model on all genes a matrix of genes by genes.
    scaled = shared / own
    inner = np.linalg.solve(np.eye(len(shared)) + scaled @ shared.T, scaled @ moments.means.T)
    return np.asarray(moments.means / own - inner.T @ scaled)


class Logistic(msgspec.Struct, frozen=True, tag="logistic"):
    """A multinomial logistic model in which every class weighs the same."""

    weights: Matrix  # (n_classes, n_genes)
    intercepts: tuple[float, ...]

    @classmethod
    def fit(cls, X: Floats, y: Ints) -> "Logistic":
        from sklearn.linear_model import LogisticRegression  # Takes a second to import.

        # Weighting the loss by C is the same as C, which scikit-learn 1.10 renames to 1 / alpha.
        counts = np.bincount(y)
        shares = LOGISTIC_C * len(y) / (len(counts) * counts[y])
        fitted = LogisticRegression(max_iter=1000).fit(X, y, sample_weight=shares)
        weights, intercepts = fitted.coef_, fitted.intercept_
        if len(weights) == 1:
            weights, intercepts = np.vstack([0 * weights, weights]), np.append(0.0, intercepts)
        return cls(plain(weights), tuple(intercepts.tolist()))

    def probabilities(self, X: Floats) -> Floats:
        return softmax(X @ np.transpose(self.weights) + self.intercepts)


class LinearSvm(msgspec.Struct, frozen=True, tag="svm"):
    """One linear SVM for each pair of classes; they vote, and ties go to the first class.

    An SVM has no probabilities of its own. These follow each class's worst margin against any
    other, at a sharpness fitted to the training samples.
    """

    n_classes: int
    weights: Matrix  # (n_pairs, n_genes), positive for the pair's first class
    intercepts: tuple[float, ...]
    sharpness: float = 1.0

    @classmethod
    def fit(cls, X: Floats, y: Ints) -> "LinearSvm":
        from sklearn.svm import SVC

        counts = np.bincount(y)
        fitted = SVC(kernel="linear", tol=1e-6).fit(X, y)
        sign = -1 if len(counts) == 2 else 1  # scikit-learn turns two-class models round.
        svm = cls(
            len(counts), plain(sign * fitted.coef_), tuple((sign * fitted.intercept_).tolist())
        )
        return msgspec.structs.replace(svm, sharpness=_sharpness(svm._margins(X), y))

    def _margins(self, X: Floats) -> Floats:
        decisions = X @ np.transpose(self.weights) + self.intercepts
        margins: Floats = np.full((len(X), self.n_classes), np.inf)
        votes = np.zeros_like(margins)
        for pair, (a, b) in enumerate(zip(*np.triu_indices(self.n_classes, 1), strict=True)):
            margins[:, a] = np.minimum(margins[:, a], decisions[:, pair])
            margins[:, b] = np.minimum(margins[:, b], -decisions[:, pair])
            votes[np.arange(len(X)), np.where(decisions[:, pair] > 0, a, b)] += 1
        # Where votes go round in a circle, the winner need not have the best margin.
        margins[np.arange(len(X)), votes.argmax(axis=1)] = margins.max(axis=1) + 1e-9
        margins /= 2
        return margins

    def probabilities(self, X: Floats) -> Floats:
        return softmax(self.sharpness * self._margins(X))


class Neighbours(msgspec.Struct, frozen=True, tag="knn"):
    """The votes of the five nearest training samples, by the rules of the k-NN fitness.

    The model holds those samples' values for the panel's genes. Each class gets half a vote for
    free, so that five neighbours never pass for certainty.
    """

    samples: Matrix
    classes: tuple[int, ...]

    @classmethod
    def fit(cls, X: Floats, y: Ints) -> "Neighbours":
        return cls(plain(X), tuple(y.tolist()))

    def probabilities(self, X: Floats) -> Floats:
        samples, classes = np.array(self.samples), np.array(self.classes)
        votes: Floats = np.full((len(X), classes.max() + 1), 0.5)
        for row, sample in zip(votes, X, strict=True):
            distances = np.square(samples - sample).sum(axis=1)
            np.add.at(row, classes[np.argsort(distances, kind="stable")[:NEIGHBOURS]], 1)
        votes /= votes.sum(axis=1, keepdims=True)
        return votes


Classifier: TypeAlias = Discriminant | Logistic | LinearSvm | Neighbours

CLASSIFIERS: dict[str, Callable[[Floats, Ints], Classifier]] = {
    "discriminant": Discriminant.fit,
    "logistic": Logistic.fit,
    "svm": LinearSvm.fit,
    "knn": Neighbours.fit,
}
