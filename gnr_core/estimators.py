"""The whole discovery as a scikit-learn classifier."""

import warnings
from collections import Counter
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from gnr_core.arrays import Floats
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.prediction.measurements import on_training_scale
from gnr_core.prediction.profile import with_profile
from gnr_core.prediction.screening import Screening, screen
from gnr_core.search.discovery import discover
from gnr_core.study import check_study

_MOST_UNLIKE = 0.25  # A few in a hundred are unlike their class by chance, and so in most folds.


class DoubtfulCallWarning(UserWarning):
    """Some rows fail the checks of `gnr_core.predict`. The message names them."""


class PanelClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Find a small gene panel and classify with it.

    The study check, preprocessing and search all happen inside `fit`, so `cross_val_score` on this
    estimator is a nested estimate. New samples get the checks of `gnr_core.predict`: what that
    refuses raises `InputError`, and rows that it would not call, or finds shifted, are named in a
    `DoubtfulCallWarning`.

    Parameters
    ----------
    n_genes
        The panel's size. None takes the preset's, which is 5 unless the preset finds its own,
        or all genes if there are fewer.
    preset
        A name from `gnr_core.config.catalogue.PRESETS`.
    random_state
        With the same number, `fit` finds the same panel as `gnr run --seed`.
    options
        Changes to the preset, by the names of `Settings`.

    Attributes
    ----------
    genes_ : list of str
        The panel: column names of a DataFrame, or `x0`, `x1`... for an array.
    columns_ : ndarray
        The panel's column positions.
    search_score_ : float
        Accuracy on the samples that chose the panel. It is no estimate for new samples.
    findings_ : tuple of Finding
        What the study check saw and did.
    model_ : PanelModel
    """

    def __init__(
        self,
        n_genes: int | None = None,
        *,
        preset: str = "recommended",
        random_state: int | np.random.RandomState | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.n_genes = n_genes
        self.preset = preset
        self.random_state = random_state
        self.options = options

    def fit(self, X: ArrayLike, y: ArrayLike) -> "PanelClassifier":
        """Discover on raw values, samples by genes. Samples whose label is missing are left out."""
        names = [str(name) for name in X.columns] if isinstance(X, pd.DataFrame) else []
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"Several columns of X are named '{repeated[0]}'. Make them unique.")
        values = self._values(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(values, labels)
        rows = np.flatnonzero(~pd.isna(labels))
        known = pd.Series(labels[rows]).infer_objects().to_numpy()  # None made them all objects.
        if not len(known):
            raise InputError("Input y contains NaN or None and nothing else. Give classes.")
        assert_all_finite(known, input_name="y")
        check_classification_targets(known)
        self.classes_, codes = np.unique(known, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class or none, and a panel needs at least two.")

        texts = np.full(len(values), None)
        texts[rows] = np.array(list(map(str, self.classes_)), object)[codes]
        self._genes = tuple(names or (f"x{i}" for i in range(values.shape[1])))
        data = self._dataset(X, values, tuple(texts), f"X (n_features={len(self._genes)})")
        settings = self._settings(data.n_genes)
        study = check_study(data, settings, ask=False)
        found = discover(study.training, settings, [settings.seed])
        self.model_, self.findings_ = with_profile(found.model, study), study.findings
        # The model sorts its classes as text, in which 10 comes before 2.
        self._order = np.array([found.model.classes.index(str(each)) for each in self.classes_])
        self.genes_ = list(found.model.genes)
        self.columns_ = np.array(found.model.columns)
        self.search_score_ = found.best.search_score
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Samples by `classes_`, from raw values with the columns that `fit` had.

        A row that cannot be called gets the same probability for every class.
        """
        found = self._screen(X)
        even = 1 / len(self.classes_)
        return np.where(found.called[:, None], found.probabilities[:, self._order], even)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's class. For a row that the warning says has no call, it is a guess."""
        probabilities = self._screen(X).probabilities
        return np.asarray(self.classes_[self._order.argsort()][self.model_.decide(probabilities)])

    def _screen(self, X: ArrayLike) -> Screening:
        check_is_fitted(self, "model_")
        values = self._values(X, reset=False)
        data = self._dataset(X, values, (None,) * len(values), "X")
        found = screen(self.model_, data, on_training_scale(self.model_, data))
        many_unlike = [found.unlike] if found.unlike.rows.mean() > _MOST_UNLIKE else []
        for concern in (*found.withheld, found.shifted, *many_unlike):
            if concern.rows.any():
                warnings.warn(concern.sentence(data.samples), DoubtfulCallWarning, stacklevel=3)
        return found

    def _dataset(
        self, X: ArrayLike, values: Floats, labels: tuple[str | None, ...], source: str
    ) -> Dataset:
        rows = tuple(f"row{row}" for row in range(len(values)))
        if isinstance(X, pd.DataFrame) and (names := X.index.map(str)).is_unique:
            rows = tuple(names)
        return Dataset(values=values, samples=rows, genes=self._genes, labels=labels, source=source)

    def _settings(self, n_columns: int) -> Settings:
        seed = self.random_state
        changes = dict(self.options or {})
        if unused := sorted(changes.keys() & {"classes", "groups", "batch", "split", "gene_list"}):
            raise InputError(f"The option '{unused[0]}' is for `analyse`; `fit` has no use for it.")
        if self.n_genes is not None:
            changes["size"] = self.n_genes
        changes["seed"] = (
            seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        )
        settings = Settings.from_preset(self.preset, **changes)
        if not changes.keys() & {"size", "sizes"} and settings.needed_size > n_columns:
            return Settings.from_preset(self.preset, **changes, size=n_columns)
        return settings

    def _values(self, X: ArrayLike, *, reset: bool) -> Floats:
        values: Floats = validate_data(
            self, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite="allow-nan"
        )
        return values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
