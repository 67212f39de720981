"""Calling new samples, with the reasons to doubt each call."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from gnr_core.arrays import Bools, Floats
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.phrases import counted, listed
from gnr_core.prediction import overlap, shift_checks
from gnr_core.prediction.external import ExternalValidation, validate
from gnr_core.prediction.measurements import (
    Measurements,
    on_training_scale,
    require_genes,
    standardised,
    values_of,
)
from gnr_core.prediction.prevalence import at_prevalence

_MOST_GAPS = 0.2  # Of the panel's genes.
_MOST_REFERENCE_GAPS = 0.5
# With only the panel to go by, this many samples that mostly fit no class point to the scale.
_LEAST_CROWD = 6


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """
    Attributes
    ----------
    probabilities : (n_samples, n_classes)
        NaN for a sample with no call.
    assumption
        Completes "The probabilities assume ...".
    flags
        For each sample, what speaks against its call; "" if nothing does.
    unlike, off_scale, in_training : (n_samples,)
    warnings, notes
        Sentences on the flagged samples, and on everything else.
    """

    samples: tuple[str, ...]
    classes: tuple[str, ...]
    labels: tuple[str | None, ...]
    probabilities: Floats
    assumption: str
    flags: tuple[str, ...]
    unlike: Bools
    off_scale: Bools
    in_training: Bools
    validation: ExternalValidation | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def calls(self) -> tuple[str | None, ...]:
        rows = self.probabilities
        return tuple(None if np.isnan(row[0]) else self.classes[row.argmax()] for row in rows)

    @property
    def counts(self) -> dict[str, int]:
        """How many samples were called each class."""
        calls = self.calls
        return {name: calls.count(name) for name in self.classes}

    def table(self) -> pd.DataFrame:
        """What CALLS.csv holds."""
        columns: dict[str, object] = {"sample": self.samples, "predicted": self.calls}
        for name, column in zip(self.classes, self.probabilities.T, strict=True):
            columns[f"p_{name}"] = column.round(10)
        if any(self.labels):
            columns["class"] = self.labels
        return pd.DataFrame(columns | {"flag": self.flags, "assuming": self.assumption})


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
        Class name to its share of those tested. Classes not named divide the rest equally.
    standardise_cohort
        Standardise each gene within `data`, to cross platforms. Calls then depend on each other.
    groups
        The column that names each sample's patient, as in `Settings`.

    Raises
    ------
    InputError
        If genes are missing, most samples are on another scale, or none can be called.
    """
    profile = profile_of(model)
    on_genes = require_genes(model, data)
    measured = (standardised if standardise_cohort else on_training_scale)(model, data)
    scores = model.scaling.apply(measured.panel)
    probabilities, assumption = at_prevalence(
        model.classifier.probabilities(scores), model, prevalence
    )
    gappy = _too_gappy(model, measured.gaps)
    short_library = measured.short_library & ~gappy
    incomplete = gappy | short_library
    off_scale = measured.off_scale & ~incomplete
    called = ~(incomplete | off_scale)
    probabilities[~called] = np.nan
    shapes = np.array(profile.centres), np.array(profile.spreads)
    unlike = called & (shift_checks.distances(measured.panel, *shapes) > profile.far)
    _require_calls(model, data, measured, incomplete, unlike)
    in_training, namesakes = _find_training_samples(model, data)
    validation, notes = validate(
        model,
        data,
        probabilities,
        in_training=in_training,
        unlike=unlike | off_scale,
        groups=groups,
    )

    lacking = [", ".join(compress(model.measured_genes, row)) for row in measured.gaps]
    concerns = {  # The flag, with a place for the genes; then the samples and their warning.
        "no call: on another scale": (
            off_scale,
            "No call, because the values are on another scale than the training data",
        ),
        "no call: no value for {}": (gappy, "No call, because too many genes have no value"),
        "no call: library size incomplete": (
            short_library,
            "No call, because too many of the genes that make up the library size have no value",
        ),
        "unlike any training class": (
            unlike,
            "Unlike any training class, so the call is only the nearest class and may be wrong",
        ),
        "called without {}": (
            called & measured.gaps.any(axis=1),
            f"Called despite a gap in {listed(_lacking(model, measured.gaps[called]))}, for which "
            "the usual value in training stands in",
        ),
        "was in training": (in_training, "In the training data, and so no test of the panel"),
    }
    if namesakes.any():
        notes.append(
            "Numbered like a training sample but with other values, and so taken to be new: "
            f"{_named(data, namesakes)}."
        )
    return Prediction(
        samples=data.samples,
        classes=model.classes,
        labels=data.labels,
        probabilities=probabilities,
        assumption=assumption,
        flags=tuple(
            "; ".join(flag.format(genes) for flag, (rows, _) in concerns.items() if rows[row])
            for row, genes in enumerate(lacking)
        ),
        unlike=unlike,
        off_scale=off_scale,
        in_training=in_training,
        validation=validation,
        warnings=tuple(
            f"{words}: {_named(data, rows)}." for rows, words in concerns.values() if rows.any()
        ),
        notes=(*measured.notes, *on_genes, *notes),
    )


def _named(data: Dataset, rows: Bools) -> str:
    names = list(compress(data.samples, rows))
    return f"{counted(len(names), 'sample')} ({listed(names, 10)})"


def _lacking(model: PanelModel, gaps: Bools) -> list[str]:
    return list(compress(model.measured_genes, gaps.sum(axis=0)))


def _too_gappy(model: PanelModel, gaps: Bools) -> Bools:
    panel, references = np.split(gaps, [len(model.genes)], axis=1)
    lost_references = references.sum(axis=1) > _MOST_REFERENCE_GAPS * references.shape[1]
    return np.asarray((panel.mean(axis=1) > _MOST_GAPS) | lost_references)


def _require_calls(
    model: PanelModel, data: Dataset, measured: Measurements, incomplete: Bools, unlike: Bools
) -> None:
    if incomplete.all():
        genes = _lacking(model, measured.gaps)
        raise InputError(
            f"No sample of {data.source} can be called: too many of the model's genes have no "
            f"usable value ({listed(genes, 50)}). Add their values."
        )
    off_scale = measured.off_scale[~incomplete]
    if not measured.scale_known and len(off_scale) >= _LEAST_CROWD:
        off_scale |= unlike[~incomplete]
    # Where most samples are on another scale, the rest pass by luck and would be called wrongly.
    if off_scale.mean() > 0.5:
        low, high = np.nanquantile(values_of(model.genes, data), [0, 1])
        names = list(compress(compress(data.samples, ~incomplete), off_scale))
        which = "" if off_scale.all() else f" ({listed(names)})"
        raise InputError(
            f"{data.source} seems to be on another scale than the training data in "
            f"{off_scale.sum():,} of {counted(len(off_scale), 'sample')}{which}, so no calls were "
            f"made. Its panel genes run from {low:,.6g} to {high:,.6g}, and the model expects "
            f"{expected_values(model)}. Give values in the training data's units, or, for another "
            "platform, standardise the cohort (--standardise-cohort)."
        )


def expected_values(model: PanelModel) -> str:
    """What new samples must be measured as, in words."""
    if model.transform.kind == "log-cpm":
        landmarks = profile_of(model).landmarks
        units = (
            "raw read counts" if landmarks and landmarks.whole else "counts in the training units"
        )
        return units + (" of all genes" if model.transform.needs_library else "")
    low, high = profile_of(model).extremes
    kind = "intensities" if model.transform.kind == "arcsinh" else "values"
    return f"{kind} as in training, where the panel's ran from {low:,.6g} to {high:,.6g}"


def _find_training_samples(model: PanelModel, data: Dataset) -> tuple[Bools, Bools]:
    """The samples that were in training, and those that share no more than a number with one."""
    profile = profile_of(model)
    names, values = overlap.unpack(profile.names), overlap.unpack(profile.values)
    others = values_of(profile.landmarks.genes if profile.landmarks else (), data)
    hashes = map(overlap.value_hashes, values_of(model.genes, data), others)
    by_values = np.array([not values.isdisjoint(each) for each in hashes])
    by_name = np.array([overlap.name_hash(name) in names for name in data.samples])
    found = by_values | (by_name & np.array(list(map(overlap.is_distinctive, data.samples))))
    return found, by_name & ~found
