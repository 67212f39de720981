"""The whole discovery as scikit-learn estimators."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from gnr_core.arrays import Bools, Floats
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.outcomes.censored import concordance
from gnr_core.outcomes.cutoff import INDETERMINATE
from gnr_core.prediction.measurements import on_training_scale
from gnr_core.prediction.profile import with_profile
from gnr_core.prediction.screening import Screening, screen
from gnr_core.search.cutoffs import discover_test, settle_targets, too_few
from gnr_core.study import check_study

_MOST_UNLIKE = 0.25  # A few in a hundred are unlike their class by chance, and so in most folds.
_OF_THE_SHEET = {
    "classes",
    "groups",
    "batch",
    "study_column",
    "time",
    "event",
    "event_value",
    "measurement",
}
_FOR_ANALYSE = _OF_THE_SHEET | {"covariates", "split", "gene_list"}


class DoubtfulCallWarning(UserWarning):
    """Some rows fail the checks of `gnr_core.predict`. The message names them."""


class PanelEstimator(BaseEstimator):  # type: ignore[misc]
    """Find a small gene panel and predict with it.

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
        The score on the samples that chose the panel. It is no estimate for new samples.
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

    def _begin(self, X: ArrayLike, y: ArrayLike) -> Dataset:
        """The training samples, as yet without their outcome."""
        names = [str(name) for name in X.columns] if isinstance(X, pd.DataFrame) else []
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"Several columns of X are named '{repeated[0]}'. Make them unique.")
        values = self._values(X, reset=True)
        check_consistent_length(values, y)
        self._genes = tuple(names or (f"x{i}" for i in range(values.shape[1])))
        source = "X (n_samples={}, n_features={})".format(*values.shape)
        return self._dataset(X, values, source)

    def _discover(self, data: Dataset, **outcome: str) -> Self:
        settings = self._settings(data.n_genes, outcome)
        study = check_study(data, settings, ask=False)
        settings = settle_targets(settings.for_outcome(study.outcome.kind), data, study.training)
        for sentence in too_few(settings, study.training):
            warnings.warn(sentence, stacklevel=3)
        found = discover_test(study.training, settings, [settings.seed])
        self.model_, self.findings_ = with_profile(found.model, study), study.findings
        self.genes_ = list(found.model.genes)
        self.columns_ = np.array(found.model.columns)
        self.search_score_ = found.best.search_score
        return self

    def _screen(self, X: ArrayLike) -> Screening:
        check_is_fitted(self, "model_")
        data = self._dataset(X, self._values(X, reset=False), "X")
        found = screen(self.model_, data, on_training_scale(self.model_, data))
        many_unlike = [found.unlike] if found.unlike.rows.mean() > _MOST_UNLIKE else []
        for concern in (*found.withheld, found.shifted, *many_unlike):
            if concern.rows.any():
                warnings.warn(concern.sentence(data.samples), DoubtfulCallWarning, stacklevel=3)
        return found

    def _dataset(self, X: ArrayLike, values: Floats, source: str) -> Dataset:
        labels = (None,) * len(values)
        rows = tuple(f"row{row}" for row in range(len(values)))
        if isinstance(X, pd.DataFrame) and (names := X.index.map(str)).is_unique:
            rows = tuple(names)
        return Dataset(values=values, samples=rows, genes=self._genes, labels=labels, source=source)

    def _settings(self, n_columns: int, outcome: Mapping[str, str]) -> Settings:
        seed = self.random_state
        changes = dict(self.options or {})
        if unused := sorted(changes.keys() & _FOR_ANALYSE):
            raise InputError(f"The option '{unused[0]}' is for `analyse`; `fit` has no use for it.")
        changes |= outcome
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
        tags.target_tags.required = True
        return tags


class PanelClassifier(ClassifierMixin, PanelEstimator):  # type: ignore[misc]
    """A panel that tells classes apart. See `PanelEstimator` for parameters and attributes."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Discover on raw values, samples by genes. Samples whose label is missing are left out."""
        labels = column_or_1d(y, warn=True)
        data = self._begin(X, labels)
        rows = np.flatnonzero(~pd.isna(labels))
        known = pd.Series(labels[rows]).infer_objects().to_numpy()  # None made them all objects.
        if not len(known):
            raise InputError("Input y contains NaN or None and nothing else. Give classes.")
        assert_all_finite(known, input_name="y")
        check_classification_targets(known)
        self.classes_, codes = np.unique(known, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds one class or none, and a panel needs at least two.")

        texts = np.full(len(labels), None)
        texts[rows] = np.array(list(map(str, self.classes_)), object)[codes]
        self._discover(replace(data, labels=tuple(texts)))
        # The model sorts its classes as text, in which 10 comes before 2.
        self._order = np.array([self.model_.classes.index(str(each)) for each in self.classes_])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Samples by `classes_`, from raw values with the columns that `fit` had.

        A row that cannot be called gets the same probability for every class.
        """
        found = self._screen(X)
        even = 1 / len(self.classes_)
        return np.where(found.called[:, None], found.predictions[:, self._order], even)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's class, by the cut-off if `options` name a target; in a grey zone,
        "indeterminate". For a row that the warning says has no call, it is a guess."""
        probabilities = self._screen(X).predictions
        names = self.classes_[self._order.argsort()]
        if len(self.model_.call_names) > len(names):
            names = np.array([*names, INDETERMINATE], object)
        return np.asarray(names[self.model_.decide(probabilities)])

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows that get their own class, which an indeterminate one does not."""
        check_consistent_length(calls := self.predict(X), y, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(calls == column_or_1d(y), weights=weights))


class PanelRegressor(RegressorMixin, PanelEstimator):  # type: ignore[misc]
    """A panel that predicts a measurement. See `PanelEstimator` for parameters and attributes."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Discover on raw values, samples by genes. Samples whose value is NaN are left out."""
        numbers = column_or_1d(y, dtype=np.float64, warn=True)
        assert_all_finite(numbers, allow_nan=True, input_name="y")
        data = replace(self._begin(X, numbers), sheet={"y": _cells(numbers)})
        return self._discover(data, measurement="y")

    def predict(self, X: ArrayLike) -> Floats:
        """Each row's value. For a row that the warning says has no call, it is a guess."""
        return self._screen(X).predictions[:, 0]


class PanelSurvival(PanelEstimator):
    """A panel that predicts a time to an event. See `PanelEstimator` for parameters and attributes.

    `y` is a structured array as scikit-survival's: whether the event happened, and then the time,
    under any field names.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Discover on raw values, samples by genes. Samples whose time is NaN are left out."""
        event, time = _follow_up(y)
        sheet = {"time": _cells(time), "event": tuple(np.where(event, "1", "0").tolist())}
        data = replace(self._begin(X, time), sheet=sheet)
        return self._discover(data, time="time", event="event", event_value="1")

    def predict(self, X: ArrayLike) -> Floats:
        """Each row's risk: higher is worse. For a row that has no call, it is a guess."""
        return self._screen(X).predictions[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Harrell's C, over the rows whose time is known."""
        event, time = _follow_up(y)
        check_consistent_length(risks := self.predict(X), time)
        known = ~np.isnan(time)
        return concordance(time[known], event[known], risks[known])[0]


def _follow_up(y: ArrayLike) -> tuple[Bools, Floats]:
    table = np.asarray(y)
    fields = [table[name] for name in table.dtype.names or ()]
    if len(fields) != 2 or table.ndim != 1 or not np.isin(fields[0], (0, 1)).all():
        raise InputError(
            "y must be a structured array of two fields: whether the event happened (True or "
            "False), and then the time. Build it with `numpy.rec.fromarrays([event, time])`."
        )
    return fields[0].astype(bool), fields[1].astype(float)


def _cells(numbers: Floats) -> tuple[str, ...]:
    """As a sheet has them: exactly, and so that no decimal point can pass for a thousands mark."""
    return tuple("" if np.isnan(number) else f"{number:.16e}" for number in numbers.tolist())
