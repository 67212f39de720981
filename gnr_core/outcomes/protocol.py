"""What every kind of outcome can do. The search and the evidence know no more of it than this."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, Self, TypeAlias

import msgspec

from gnr_core.arrays import Floats, Ints
from gnr_core.config.catalogue import OutcomeKind
from gnr_core.outcomes.intervals import Spread
from gnr_core.outcomes.metric import Metric


class Comparison(NamedTuple):
    """Pairs of samples whose order a prediction can get right.

    Attributes
    ----------
    scores, target : (n_samples,)
        The prediction, and the outcome as one number.
    order : (n_samples, n_samples)
        1 where the first is known to have the higher outcome, -1 the lower, and otherwise 0.
    """

    samples: Ints
    scores: Floats
    target: Floats
    order: Floats


class Shortfall(NamedTuple):
    """Why an outcome cannot be learnt, and the options that could settle that."""

    problem: str
    options: tuple[str, ...] = ()


class Link(msgspec.Struct, frozen=True, tag_field="outcome"):
    """From a linear predictor, samples by columns, to the predictions of one kind of outcome."""

    def apply(self, linear: Floats) -> Floats:
        raise NotImplementedError


# Coefficients, terms by columns of the linear predictor, and an intercept for each column.
Coefficients: TypeAlias = tuple[Floats, Floats]


class Outcome(Protocol):
    """One value for each sample.

    *Predictions* are samples by columns, as a model gives them. *Answers* are the one number for
    each sample that the metric scores: its class, its risk or its value.
    """

    @property
    def kind(self) -> OutcomeKind: ...

    @property
    def names(self) -> tuple[str, ...]:
        """What a sample can be called: the classes, the risk groups, or nothing."""

    @property
    def strata(self) -> Ints:
        """Groups, numbered from 0, that every fold gets its share of."""

    @property
    def numbers(self) -> Floats:
        """The outcome as the sheet has it, to recognise a copy of it among the genes."""

    @property
    def information(self) -> float:
        """The number of samples that count: for survival, the events."""

    def take(self, samples: Ints) -> Self: ...

    def shortfall(self, patients: Ints, *, validated: bool) -> Shortfall | None:
        """What these samples lack to be learnt from, or to be `validated` as well."""

    def regress(self, design: Floats, penalty: float) -> Coefficients:
        """A ridge fit of this outcome's usual model to a few centred terms."""

    def residuals(self, linear: Floats | None = None) -> Floats:
        """Samples by columns: what a linear predictor, by default none, leaves unexplained."""

    def link(self, linear: Floats) -> Link:
        """From the linear predictor of these samples, made without their outcomes."""

    def score(self, answers: Floats) -> tuple[float, Floats]:
        """The metric's value, and each sample's share in its error."""

    def metric(self, answers: Floats, patients: Ints, spread: Spread) -> Metric:
        """From answers, repeats by samples."""

    def comparisons(self, predictions: Floats) -> Iterator[Comparison]: ...
