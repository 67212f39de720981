"""Other ways to a few prognostic genes, and to a few genes that predict a measurement.

Each survival peer chooses among the 500 genes with the best Cox score, and gets a ridge Cox fit.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, lars_path
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

from gnr_core.arrays import Floats, Ints

Records = NDArray[Any]  # scikit-survival's structured array, of `event` and `time`.
N_CANDIDATES = 500


def z_scores(learn: Floats, test: Floats) -> tuple[Floats, Floats]:
    scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit(learn)
    return scaler.transform(learn), scaler.transform(test)


def cox_scores(X: Floats, y: Records) -> Floats:
    """Each gene's score test, as a chi-square."""
    at_risk = 1.0 * (y["time"] >= y["time"][y["event"], None])
    at_risk /= at_risk.sum(axis=1, keepdims=True)
    means = at_risk @ X
    information = at_risk.sum(axis=0) @ np.square(X) - np.square(means).sum(axis=0)
    return np.asarray(np.square((X[y["event"]] - means).sum(axis=0)) / information.clip(1e-9))


def first_to_enter(path: Floats, size: int) -> Ints:
    """The largest coefficients of the first model along a path that has so many."""
    enough = np.flatnonzero(np.count_nonzero(path, axis=0) >= size)
    return np.argsort(-np.abs(path[:, enough[0] if len(enough) else -1]))[:size]


def _coxnet(X: Floats, y: Records, sizes: Sequence[int]) -> list[Ints]:
    path = CoxnetSurvivalAnalysis(l1_ratio=1, n_alphas=40, alpha_min_ratio=0.3).fit(X, y).coef_
    return [first_to_enter(path, size) for size in sizes]


def _abess(X: Floats, y: Records, sizes: Sequence[int]) -> list[Ints]:
    import abess

    pairs = np.column_stack([y["time"], y["event"]])
    models = (abess.CoxPHSurvivalAnalysis(support_size=[size]).fit(X, pairs) for size in sizes)
    return [np.flatnonzero(model.coef_) for model in models]


PEERS: dict[str, Callable[[Floats, Records, Sequence[int]], list[Ints]]] = {
    "Top Cox score": lambda X, y, sizes: [np.arange(size) for size in sizes],
    "Coxnet": _coxnet,
    "abess": _abess,
}


def peer_risks(
    peer: str, learn: Floats, y: Records, test: Floats, sizes: Sequence[int]
) -> Iterator[Floats]:
    """The risks of the `test` samples for each size, from z-scores."""
    best = np.argsort(-cox_scores(learn, y))[:N_CANDIDATES]
    for panel in PEERS[peer](learn[:, best], y, sizes):
        model = CoxPHSurvivalAnalysis(alpha=1.0).fit(learn[:, best[panel]], y)
        yield model.predict(test[:, best[panel]])


def cross_validated_coxnet(X: Floats, y: Records) -> None:
    """One path gives the penalties, and five folds choose among them, each with one more path.

    The path is that of scikit-survival's guide, whose grid search would take far longer.
    """
    X = z_scores(X, X[:1])[0]
    alphas = CoxnetSurvivalAnalysis(l1_ratio=0.9, alpha_min_ratio=0.01).fit(X, y).alphas_
    for learn, test in StratifiedKFold(5).split(X, y["event"]):
        model = CoxnetSurvivalAnalysis(l1_ratio=0.9, alphas=alphas).fit(X[learn], y[learn])
        for risks in (X[test] @ model.coef_).T:
            concordance_index_censored(y["event"][test], y["time"][test], risks)


def lasso_values(learn: Floats, y: Floats, test: Floats, size: int) -> tuple[Floats, Floats]:
    """From z-scores: the lasso's last model with so many genes, and their least squares fit."""
    path = lars_path(learn, y - y.mean(), method="lasso", max_iter=10 * size)[2]
    weights = path[:, np.flatnonzero(np.count_nonzero(path, axis=0) <= size)[-1]]
    panel = np.flatnonzero(weights)
    refitted = LinearRegression().fit(learn[:, panel], y).predict(test[:, panel])
    return test @ weights + y.mean(), refitted
