"""Calling new samples, with the reasons to doubt each call."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from gnr_core.arrays import Bools, Floats
from gnr_core.data.dataset import Dataset
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.phrases import counted, listed
from gnr_core.prediction.external import ExternalValidation, validate
from gnr_core.prediction.measurements import on_training_scale, standardised, training_mix
from gnr_core.prediction.overlap import find_training_samples
from gnr_core.prediction.prevalence import at_prevalence, known_classes, training_shares
from gnr_core.prediction.screening import Concern, flags_of, screen
from gnr_core.study.patients import find_patients, patient_column

_FIRST_COLUMNS = ("sample", "predicted")
_MOST_MOVED = 0.2  # Of a standardised cohort, that would have to change class to match training.
_VERDICTS = {
    "inconclusive": "had too few patients to show that it works",
    "no-signal": "failed its validation",
    "confounded": "may follow an artefact of its training data",
    "provisional": "comes from a run that was stopped before its checks ended",
    "not-held-out": "was never tested on samples that had no part in choosing it",
    "untested": "was never tested against chance",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """
    Attributes
    ----------
    calls
        By the model's one decision rule, whatever the prevalence. None where there is no call.
    probabilities : (n_samples, n_classes)
        NaN for a sample with no call.
    assumption
        Completes "The probabilities assume ...".
    flags
        For each sample, what speaks against its call; "" if nothing does.
    unlike, shifted, off_scale, in_training : (n_samples,)
    warnings, notes
        Sentences on the flagged samples, and on everything else.
    """

    samples: tuple[str, ...]
    classes: tuple[str, ...]
    labels: tuple[str | None, ...]
    calls: tuple[str | None, ...]
    probabilities: Floats
    assumption: str
    flags: tuple[str, ...]
    unlike: Bools
    shifted: Bools
    off_scale: Bools
    in_training: Bools
    validation: ExternalValidation | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        """How many samples were called each class."""
        return {name: self.calls.count(name) for name in self.classes}

    def table(self) -> pd.DataFrame:
        """What CALLS.csv holds."""
        columns: dict[str, object] = dict(
            zip(_FIRST_COLUMNS, (self.samples, self.calls), strict=True)
        )
        for name, column in zip(self.classes, self.probabilities.T, strict=True):
            columns[f"p_{name}"] = column.round(10)
        if any(self.labels):
            columns["class"] = self.labels
        return pd.DataFrame(columns | {"flag": self.flags, "assuming": self.assumption})


def is_calls_header(columns: list[str]) -> bool:
    """Whether these are the columns of `Prediction.table`."""
    return tuple(columns[:2]) == _FIRST_COLUMNS and {"flag", "assuming"} <= set(columns)


def predict(
    model: PanelModel,
    data: Dataset,
    *,
    prevalence: Mapping[str, float] | None = None,
    standardise_cohort: bool = False,
    groups: str | None = None,
) -> Prediction:
    """Call each sample, and validate the calls if samples have classes.

    Parameters
    ----------
    data
        Raw values, with the model's genes under their names in any order.
    prevalence
        Class name to its share of those tested. Classes not named divide the rest equally. It
        moves the probabilities, and neither the calls nor their validation.
    standardise_cohort
        Standardise each gene within `data`, to cross platforms. Calls then depend on each other.
    groups
        The column that names each sample's patient, as in `Settings`.

    Raises
    ------
    InputError
        If genes are missing, most samples are on another scale, or none can be called.
    """
    measured = (standardised if standardise_cohort else on_training_scale)(model, data)
    found = screen(model, data, measured)
    if groups is None and profile_of(model).patient_column in data.sheet:
        groups = profile_of(model).patient_column
    called, patients = found.called, find_patients(data, groups).codes
    own = np.where(called[:, None], found.probabilities, np.nan)
    codes = np.where(called, model.decide(found.probabilities), -1)
    probabilities, assumption = at_prevalence(own, model, prevalence)
    in_training, namesakes = find_training_samples(model, measured, patient_column(data, groups))
    in_training = np.isin(patients, patients[in_training])
    validation, notes = validate(
        model,
        data,
        own,
        patients=patients,
        in_training=in_training,
        unlike=found.unlike.rows | found.off_scale,
    )
    concerns = [*found.withheld, *_on_verdict(model, called)]
    if validation and validation.performance and validation.interval[1] < 1 / len(model.classes):
        warning = (
            "The calls agree with the known classes less than guessing would. Either the classes "
            "are swapped or the values run the other way, as Ct does, so trust no call"
        )
        concerns.append(Concern(called, "worse than guessing in this cohort", warning))
    if standardise_cohort:
        assumption += (
            f", and that the cohort, which was standardised, is mixed as in training "
            f"({training_mix(model)})"
        )
        concerns += _on_mix(model, data, called)
    seen = Concern(
        in_training,
        "patient was in training",
        "From a patient of the training data, and so no test of the panel",
    )
    concerns += [found.shifted, found.unlike, found.imputed, seen]

    if names := list(compress(data.samples, namesakes & ~in_training)):
        notes.append(
            "Numbered like a training sample or patient but with other values, and so taken to be "
            f"new: {counted(len(names), 'sample')} ({listed(names, 10)})."
        )
    if prevalence and (n := int(np.sum(called & (model.decide(probabilities) != codes)))):
        notes.append(
            f"At this prevalence another class is likelier than the call for {counted(n, 'sample')}"
            ". The calls stay those of the test that was validated."
        )
    if model.verdict_level is None:
        notes.append("The model does not record how its validation ended. Its run's report does.")
    return Prediction(
        samples=data.samples,
        classes=model.classes,
        labels=data.labels,
        calls=tuple(model.classes[code] if code >= 0 else None for code in codes),
        probabilities=probabilities,
        assumption=assumption,
        flags=tuple(flags_of(concerns, model, measured.gaps)),
        unlike=found.unlike.rows,
        shifted=found.shifted.rows,
        off_scale=found.off_scale,
        in_training=in_training,
        validation=validation,
        warnings=tuple(each.sentence(data.samples) for each in concerns if each.rows.any()),
        notes=(*measured.notes, *notes),
    )


def _on_verdict(model: PanelModel, called: Bools) -> Iterator[Concern]:
    if (level := model.verdict_level) and level != "signal":
        words = _VERDICTS[level]
        flag = f"the panel {words} (verdict: {level})"
        yield Concern(called, flag, f"The panel {words}, so its calls cannot be relied on")


def _on_mix(model: PanelModel, data: Dataset, called: Bools) -> Iterator[Concern]:
    """Only known classes can vouch for the mix.

    The values cannot: across platforms, the panel's genes may vary together as much within one
    class as between two.
    """
    y = known_classes(model, data)
    shares = np.bincount(y[y >= 0], minlength=len(model.classes)) / len(y)
    if np.maximum(training_shares(model) - shares, 0).sum() > _MOST_MOVED:
        state = "are not" if all(data.labels) else "are not known to be"
        yield Concern(
            called,
            "standardised: needs the training mix of classes",
            f"Standardising splits any cohort, even one of a single class, about as the training "
            f"data was split ({training_mix(model)}). These samples' classes {state} mixed like "
            "that, so the call may be wrong",
        )
