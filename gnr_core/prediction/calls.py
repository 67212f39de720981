"""Calling new samples, with the reasons to doubt each call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TypeAlias

import numpy as np
import pandas as pd

from gnr_core.arrays import Answers, Bools, Floats
from gnr_core.config.catalogue import OUTCOMES
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.outcomes.continuous import ContinuousPerformance
from gnr_core.outcomes.cutoff import INDETERMINATE, aim
from gnr_core.outcomes.record import OutcomeRecord
from gnr_core.outcomes.survival import EVENT_FREE, GROUP, RISK, SurvivalPerformance, span
from gnr_core.phrases import counted, listed
from gnr_core.prediction.concerns import Concern, flags_of
from gnr_core.prediction.external import ExternalValidation, validate
from gnr_core.prediction.measurements import on_training_scale, standardised, training_mix
from gnr_core.prediction.observed import Named, find_observed, validate_observed
from gnr_core.prediction.overlap import find_training_samples
from gnr_core.prediction.prevalence import at_prevalence, known_classes, training_shares
from gnr_core.prediction.renaming import under_model_names
from gnr_core.prediction.screening import screen
from gnr_core.study.patients import find_patients, patient_column
from gnr_core.study.samples import stray_normal_tissue

Validation: TypeAlias = ExternalValidation | SurvivalPerformance | ContinuousPerformance

_FIRST_COLUMNS = ("sample", "predicted")
_MOST_MOVED = 0.2  # Of a standardised cohort, that would have to change class to match training.
_OPTIONS = {
    "classes": ("prevalence",),
    "survival": ("time", "event", "event_value"),
    "continuous": ("measurement",),
}
_VERDICTS = {
    "inconclusive": "had too few patients to show that it works",
    "no-signal": "failed its validation",
    "no-gain": "was not shown to add to its covariates",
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
    classes
        For survival, the risk groups; none for a measurement.
    calls
        Each sample's class, risk group or value, whatever the prevalence. None for no call.
    probabilities : (n_samples, n_classes)
        NaN for a sample with no call. No columns for an outcome without classes.
    estimates
        By their headings in the table: the probabilities; or `risk`, of which higher is worse, and
        `event_free`, the chance to be so at the horizon.
    observed, validated
        What the file tells of the outcome, likewise, and the samples that the validation rests on.
    assumption
        Completes "The predictions assume ...".
    flags
        For each sample, what speaks against its call; "" if nothing does.
    unlike, shifted, off_scale, in_training : (n_samples,)
    warnings, notes
        Sentences on the flagged samples, and on everything else.
    """

    outcome: OutcomeRecord
    samples: tuple[str, ...]
    classes: tuple[str, ...]
    labels: tuple[str | None, ...]
    calls: tuple[str | float | None, ...]
    probabilities: Floats
    estimates: Mapping[str, Floats]
    observed: Mapping[str, Floats]
    validated: Bools
    standardised: bool
    assumption: str
    flags: tuple[str, ...]
    unlike: Bools
    shifted: Bools
    off_scale: Bools
    in_training: Bools
    validation: Validation | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        """How many samples were called each class or risk group."""
        names = self.classes + (INDETERMINATE,) * (INDETERMINATE in self.calls)
        return {name: self.calls.count(name) for name in names}

    def table(self) -> pd.DataFrame:
        """What CALLS.csv holds."""
        columns: dict[str, object] = dict(
            zip(_FIRST_COLUMNS, (self.samples, self.calls), strict=True)
        )
        numbers = {**self.estimates, **self.observed}
        columns |= {name: column.round(10) for name, column in numbers.items()}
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
    time: str | None = None,
    event: str | None = None,
    event_value: str | None = None,
    measurement: str | None = None,
) -> Prediction:
    """Call each sample, and validate the calls if the outcomes are known.

    Parameters
    ----------
    data
        Raw values, with the model's genes under their names in any order, and its covariates in
        the sheet.
    prevalence
        Class name to its share of those tested. Classes not named divide the rest equally. It
        moves the probabilities, and neither the calls nor their validation.
    standardise_cohort
        Standardise each gene within `data`, to cross platforms. Calls then depend on each other.
    groups, time, event, event_value, measurement
        The sheet's columns, as in `Settings`. By default they are found as the model names them.

    Raises
    ------
    InputError
        If a gene or covariate is missing, most samples are on another scale, or none is called.
    """
    record, named = model.outcome, Named(time, event, event_value, measurement)
    for option, value in {"prevalence": prevalence, **named._asdict()}.items():
        if value and option not in _OPTIONS[record.kind]:
            problem = f"This model predicts {OUTCOMES[record.kind]}, so it takes no"
            raise InputError(f"{problem} {option.replace('_', ' ')}. Leave that out.", option)
    if model.by_study and not standardise_cohort:
        raise InputError(
            "This model was found across studies, each on its own scale, so it calls a cohort that "
            "is standardised in the same way. To call one sample at a time, transfer it to your "
            "assay first.",
            "standardise_cohort",
        )
    data, renamed = under_model_names(model, data)
    measured = (standardised if standardise_cohort else on_training_scale)(model, data)
    found = screen(model, data, measured)
    if groups is None and profile_of(model).patient_column in data.sheet:
        groups = profile_of(model).patient_column
    called, patients = found.called, find_patients(data, groups).codes
    own = np.where(called[:, None], found.predictions, np.nan)
    in_training, namesakes = find_training_samples(model, measured, patient_column(data, groups))
    in_training = np.isin(patients, patients[in_training])
    usable, observed, normal = called & ~in_training, None, np.zeros_like(called)
    validation: Validation | None = None
    if record.kind == "classes":
        probabilities, assumption = at_prevalence(own, model, prevalence)
        estimates = {f"p_{name}": probabilities[:, at] for at, name in enumerate(model.classes)}
        calls, used = _names(model, model.decide(own)), usable & (known_classes(model, data) >= 0)
        unlike = found.unlike.rows | found.off_scale
        validation, notes = validate(
            model, data, own, patients=patients, in_training=in_training, unlike=unlike
        )
    else:
        probabilities, used = own[:, :0], np.zeros_like(called)
        calls, estimates, assumption = _risks_or_values(model, found.predictions, own)
        normal = stray_normal_tissue(data.samples, np.zeros(data.n_samples, np.int64))
        observed, notes = find_observed(model, data, named)
        if observed:
            validation, used, more = validate_observed(
                model, observed, own, patients=patients, usable=usable & ~normal
            )
            notes += more
    concerns = [*found.withheld, *_on_verdict(model, called), *_on_failure(validation, called)]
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
    concerns += [found.shifted, found.unlike, *found.imputed, seen]
    concerns.append(
        Concern(normal, "normal tissue", "Normal tissue, by its barcode, among tumours")
    )
    warnings = [each.sentence(data.samples) for each in concerns if each.rows.any()]

    if names := list(compress(data.samples, namesakes & ~in_training)):
        notes.append(
            "Numbered like a training sample or patient but with other values, and so taken to be "
            f"new: {counted(len(names), 'sample')} ({listed(names, 10)})."
        )
    if cutoff := model.cutoff:
        notes.append(
            f"The calls follow the cut-off that was set for {aim(cutoff.targets)} for "
            f"'{model.classes[cutoff.positive]}', so a call need not be the likelier class."
        )
    elif prevalence and (
        n := int(np.sum(called & (model.decide(probabilities) != model.decide(own))))
    ):
        notes.append(
            f"At this prevalence another class is likelier than the call for {counted(n, 'sample')}"
            ". The calls stay those of the test that was validated."
        )
    if model.verdict_level is None:
        notes.append("The model does not record how its validation ended. Its run's report does.")
    return Prediction(
        outcome=record,
        samples=data.samples,
        classes=model.classes,
        labels=data.labels,
        calls=tuple(call if given else None for call, given in zip(calls, called, strict=True)),
        probabilities=probabilities,
        estimates=estimates,
        observed=observed.columns if observed else {},
        validated=used & bool(validation),
        standardised=standardise_cohort,
        assumption=assumption,
        flags=tuple(flags_of(concerns, model, measured.gaps)),
        unlike=found.unlike.rows,
        shifted=found.shifted.rows,
        off_scale=found.off_scale,
        in_training=in_training,
        validation=validation,
        warnings=(*warnings, observed.doubt) if observed and observed.doubt else tuple(warnings),
        notes=(*renamed, *measured.notes, *notes),
    )


def _names(model: PanelModel, codes: Answers) -> Sequence[str | float]:
    return [model.call_names[int(code)] for code in codes]


def _risks_or_values(
    model: PanelModel, predictions: Floats, given: Floats
) -> tuple[Sequence[str | float], dict[str, Floats], str]:
    """The calls, the estimates that may be `given` out, and what they assume."""
    record = model.outcome
    if record.horizon is None:
        return predictions[:, 0].tolist(), {}, "samples like those of training"
    estimates = {"risk": given[:, RISK], "event_free": given[:, EVENT_FREE]}
    horizon = span(record.horizon, record.unit)
    assumption = f"a horizon of {horizon}, and patients treated as those of training were"
    return _names(model, predictions[:, GROUP]), estimates, assumption


def _on_failure(validation: Validation | None, called: Bools) -> Iterator[Concern]:
    if not validation or (
        isinstance(validation, ExternalValidation) and not validation.performance
    ):
        return
    if validation.metric.interval[1] < validation.metric.chance:
        yield Concern(
            called,
            "worse than guessing in this cohort",
            "The calls agree with the known outcomes less than guessing would. The outcome may be "
            "swapped or in another unit, or the values run the other way, as Ct does, so trust no "
            "call",
        )


def _on_verdict(model: PanelModel, called: Bools) -> Iterator[Concern]:
    if (level := model.verdict_level) and level != "signal":
        words = _VERDICTS[level]
        flag = f"the panel {words} (verdict: {level})"
        so = (
            "its genes may tell nothing new"
            if level == "no-gain"
            else "its calls cannot be relied on"
        )
        yield Concern(called, flag, f"The panel {words}, so {so}")


def _on_mix(model: PanelModel, data: Dataset, called: Bools) -> Iterator[Concern]:
    """Only known classes can vouch for the mix.

    The values cannot: across platforms, the panel's genes may vary together as much within one
    class as between two.
    """
    if model.outcome.kind != "classes":
        yield Concern(
            called,
            "standardised: relative to this cohort",
            "Standardising gives any cohort the training data's spread of predictions. Their "
            "order holds, but their level is right only if the patients are mixed as in training",
        )
        return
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
