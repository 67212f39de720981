"""The checks that stand between new values and a call, for `predict` and the estimators."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from gnr_core.arrays import Bools, Floats
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.phrases import counted, listed
from gnr_core.prediction import shift_checks
from gnr_core.prediction.assays import ANOTHER_PLATFORM, takes_ct, values_of
from gnr_core.prediction.concerns import Concern
from gnr_core.prediction.covariates import read_covariates
from gnr_core.prediction.measurements import Measurements
from gnr_core.study.cells import LAST_CYCLE

_MOST_GAPS = 0.2  # Of the panel's genes.
MOST_REFERENCE_GAPS = 0.5
# With only the panel to go by, this many samples that mostly fit no class point to the scale.
_LEAST_CROWD = 6
# In standard errors: a shift that is likely, one that is sure, and one that counts even though
# the file's other genes show none.
_LIKELY, _SURE, _OVERRULING = 2.5, 3.0, 5.0
_LEAST_SHIFT = 0.4  # Of the spread within a class.


@dataclass(frozen=True, eq=False)
class Screening:
    """
    Attributes
    ----------
    predictions
        The model's own, even where they must not be given out.
    withheld
        Why samples get no call.
    """

    predictions: Floats
    withheld: tuple[Concern, ...]
    off_scale: Bools
    shifted: Concern
    unlike: Concern
    imputed: tuple[Concern, ...]

    @property
    def called(self) -> Bools:
        return np.asarray(~np.any([each.rows for each in self.withheld], axis=0))


def screen(model: PanelModel, data: Dataset, measured: Measurements) -> Screening:
    """Raises `InputError` if most samples are on another scale, or none can be called."""
    profile, known = profile_of(model), read_covariates(model, data)
    gappy = _too_gappy(model, measured.gaps)
    short_library = measured.short_library & ~gappy
    incomplete = gappy | short_library
    off_scale = measured.off_scale & ~incomplete
    called = ~(incomplete | off_scale)
    shapes = np.array(profile.centres), np.array(profile.spreads)
    unlike = called & (shift_checks.distances(measured.panel, *shapes) > profile.far)
    _require_calls(model, data, measured, incomplete, unlike)
    shifted = _shifted(model, measured, called, known.terms)
    called &= ~np.any([each.rows for each in known.unusable], axis=0)
    if not called.any():
        reasons = " ".join(
            each.sentence(data.samples) for each in known.unusable if each.rows.any()
        )
        raise InputError(f"No sample of {data.source} can be called. {reasons} Correct the values.")
    divisor = "library size" if profile.library else "overall level"
    withheld = (
        Concern(
            off_scale,
            "no call: on another scale",
            "No call, because the values are on another scale than the training data",
        ),
        Concern(gappy, "no call: no value for {}", "No call, because too many genes have no value"),
        Concern(
            short_library,
            f"no call: {divisor} incomplete",
            f"No call, because too many of the genes that make up the {divisor} have no value",
        ),
    )
    flag, so = "unlike any training class", "the call is only the nearest class and may be wrong"
    if model.outcome.kind != "classes":
        flag, so = "unlike the training samples", "the prediction may be far off"
    imputed = Concern(
        np.asarray(measured.gaps.any(axis=1)),
        "called without {}",
        f"Called despite a gap in {listed(_lacking(model, measured.gaps[called]))}, for which "
        "the usual value in training stands in",
    )
    return Screening(
        predictions=model.from_scores(model.scaling.apply(measured.panel), known.terms),
        withheld=(*withheld, *known.unusable),
        off_scale=off_scale,
        shifted=shifted,
        unlike=Concern(unlike, flag, f"{flag.capitalize()}, so {so}"),
        imputed=tuple(replace(each, rows=each.rows & called) for each in (imputed, *known.gaps)),
    )


def expected_values(model: PanelModel) -> str:
    """What new samples must be measured as, in words."""
    profile, transform = profile_of(model), model.transform
    which = " of all genes" if transform.needs_library or transform.levelling else ""
    if transform.kind == "log-cpm":
        whole = profile.landmarks and profile.landmarks.whole
        return f"raw read counts{which}" if whole else f"counts{which} in the training units"
    low, high = profile.extremes
    kind = "intensities" if transform.kind == "arcsinh" else "values"
    if takes_ct(model):
        kind, low, high = "Ct values", LAST_CYCLE - high, LAST_CYCLE - low
    return f"{kind}{which} as in training, where the panel's ran from {low:,.6g} to {high:,.6g}"


def _turned(model: PanelModel, panel: Floats, shift: float, known: Floats | None) -> Bools:
    """The calls that a shift changes. It changes every risk and every value."""
    both = (model.from_scores(model.scaling.apply(each), known) for each in (panel, panel - shift))
    return np.asarray(np.not_equal(*map(model.decide, both)))


def _shifted(
    model: PanelModel, measured: Measurements, called: Bools, known: Floats | None
) -> Concern:
    """A shift too small to show in one sample can turn many calls, and shows in the file."""
    profile, panel = profile_of(model), measured.panel
    shift, evidence = shift_checks.common_shift(panel[called], profile)
    others = (measured.sketched[called] - profile.sketches.means).ravel()
    others = others[np.isfinite(others)]
    denied = bool(len(others)) and np.sign(shift) * others.mean() < abs(shift) / 2
    rows = np.zeros_like(called)
    if abs(shift) >= _LEAST_SHIFT * np.median(profile.spreads):
        if evidence > (_OVERRULING if denied else _SURE):
            rows = called
        elif evidence > _LIKELY and not denied:
            rows = called & _turned(model, panel, shift, known)
    way = "higher" if shift > 0 else "lower"
    kinds = "classes" if model.outcome.kind == "classes" else "samples"
    return Concern(
        rows,
        f"panel shifted: expression all {way} than in training",
        f"The panel's expression is all {way} than in any mix of the training {kinds}, as "
        "after another normalisation, so the call may be wrong",
    )


def _lacking(model: PanelModel, gaps: Bools) -> list[str]:
    return list(compress(model.measured_genes, gaps.sum(axis=0)))


def _too_gappy(model: PanelModel, gaps: Bools) -> Bools:
    panel, references = np.split(gaps, [len(model.genes)], axis=1)
    lost_references = references.sum(axis=1) > MOST_REFERENCE_GAPS * references.shape[1]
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
            f"{expected_values(model)}. Give values in the training data's units. "
            f"{ANOTHER_PLATFORM}",
            "standardise_cohort",
        )
