"""External validation: the calls against classes that the model never saw."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.data.dataset import Dataset
from gnr_core.models.model import PanelModel, decide
from gnr_core.outcomes import Classes
from gnr_core.outcomes.classes import ClassPerformance, accuracy_metric
from gnr_core.outcomes.intervals import (
    INDEPENDENT,
    Interval,
    balanced_cases,
    independent_cases,
    wilson,
)
from gnr_core.outcomes.metric import Metric
from gnr_core.phrases import counted, listed, quoted
from gnr_core.prediction.prevalence import known_classes


class Tally(msgspec.Struct, frozen=True, kw_only=True):
    """How many samples of one class were called correctly."""

    name: str
    n_samples: int
    n_right: int
    interval: Interval
    n_indeterminate: int = 0


class ExternalValidation(
    msgspec.Struct, frozen=True, kw_only=True, tag_field="outcome", tag="classes"
):
    """Of called samples that were not in training and belong to one of the model's classes.

    Attributes
    ----------
    balanced_accuracy, interval, classes
        Over the classes that occur. In the first two, an indeterminate call counts as a guess.
    performance
        Specificities, AUC and the rest, if every class of the model occurs.
    """

    balanced_accuracy: float
    interval: Interval
    n_patients: int
    classes: tuple[Tally, ...]
    performance: ClassPerformance | None

    @property
    def metric(self) -> Metric:
        return accuracy_metric(self.balanced_accuracy, self.interval, len(self.classes))

    @property
    def n_samples(self) -> int:
        return sum(each.n_samples for each in self.classes)

    @property
    def n_right(self) -> int:
        return sum(each.n_right for each in self.classes)


def validate(
    model: PanelModel,
    data: Dataset,
    probabilities: Floats,
    *,
    patients: Ints,
    in_training: Bools,
    unlike: Bools,
) -> tuple[ExternalValidation | None, list[str]]:
    """The validation if any sample can serve, and sentences on those that cannot.

    `probabilities` are the classifier's own, NaN where there is no call.
    """
    y = known_classes(model, data)
    notes = _on_unknown_classes(model, data.labels, y, unlike)
    called = np.isfinite(probabilities).all(axis=1)
    if uncalled := int(np.sum((y >= 0) & ~in_training & ~called)):
        notes.append(f"The validation leaves out {counted(uncalled, 'sample')} with no call.")
    used = (y >= 0) & ~in_training & called
    if not used.any():
        if (y >= 0).any():
            notes.append("No labelled sample is both new and called, so nothing was validated.")
        return None, notes
    if absent := [name for code, name in enumerate(model.classes) if code not in y[used]]:
        notes.append(f"No new sample is of class {listed(absent)}, so that goes untested.")
    return _tally(model, probabilities[used], y[used], patients[used]), notes


def _tally(model: PanelModel, probabilities: Floats, y: Ints, patients: Ints) -> ExternalValidation:
    calls, outcome = model.decide(probabilities), Classes(y, model.classes)
    right = calls == y
    classes = tuple(
        Tally(
            name=name,
            n_samples=int(own.sum()),
            n_right=int(right[own].sum()),
            interval=wilson(float(right[own].mean()), independent_cases(patients[own])),
            n_indeterminate=int(np.sum(calls[own] == len(model.classes))),
        )
        for code, name in enumerate(model.classes)
        if (own := y == code).any()
    )
    accuracy = outcome.score(calls)[0]
    performance = None
    if len(classes) == len(model.classes):
        likeliest = decide("classes", probabilities).astype(float)
        performance = msgspec.structs.replace(
            outcome.performance(probabilities[None], calls[None], patients),
            metric=outcome.metric(likeliest[None], patients, INDEPENDENT),
        )
    return ExternalValidation(
        balanced_accuracy=accuracy,
        interval=wilson(accuracy, balanced_cases(y, patients)),
        n_patients=len(np.unique(patients)),
        classes=classes,
        performance=performance,
    )


def _on_unknown_classes(
    model: PanelModel, labels: Sequence[str | None], y: Ints, unlike: Bools
) -> list[str]:
    strangers = [(x, flag) for x, code, flag in zip(labels, y, unlike, strict=True) if code < 0]
    sizes = Counter(name for name, _ in strangers if name)
    if sizes and (y < 0).all():
        return [
            f"Nothing was validated: the samples' classes are {listed(list(sizes))}, and the "
            f"model's {listed(model.classes)}. If they mean the same, rename the samples' classes."
        ]
    return [
        f"The model knows no class {quoted(name)}, so the validation leaves out its "
        f"{counted(size, 'sample')}. Flagged as unlike the training data: "
        f"{strangers.count((name, np.True_))} of {size}."
        for name, size in sizes.items()
    ]
