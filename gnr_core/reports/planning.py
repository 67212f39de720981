"""How many more patients: to learn from, and to validate on."""

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from gnr_core.evidence.cohort_size import ValidationCohort
from gnr_core.evidence.learning_curve import LearningCurve
from gnr_core.outcomes.metric import Metric
from gnr_core.phrases import in_words
from gnr_core.reports.evidence_figures import curve_figure
from gnr_core.reports.records import records
from gnr_core.reports.sections import Section
from gnr_core.reports.wording import change
from gnr_core.result import Result

TITLE = "More patients"
USUAL_MARGIN = 0.05
_TRENDS = {
    "rising": "They have so far",
    "level": "Probably little",
    "unclear": "This study cannot tell",
}


def learning_curve(result: Result) -> LearningCurve | None:
    """More patients would not mend an artefact."""
    wanted = result.verdict_level in ("signal", "inconclusive", "no-gain")
    return result.learning_curve if wanted else None


def validation_cohort(result: Result) -> ValidationCohort | None:
    """Only for a panel that may be worth validating."""
    wanted = result.verdict_level in ("signal", "inconclusive")
    return result.validation_cohort if wanted else None


def margin_text(metric: Metric, margin: float) -> str:
    return f"±{100 * margin:.3g} points" if metric.percent else f"±{margin:.3g}"


def cohort_advice(metric: Metric, cohort: ValidationCohort, margin: float = USUAL_MARGIN) -> str:
    return (
        f"About {cohort.patients_for(margin):,} new patients would measure the {metric.name} to "
        f"{margin_text(metric, margin)}."
    )


def curve_advice(curve: LearningCurve) -> str:
    last = curve.points[-1]
    return (
        f"{_TRENDS[curve.trend]}: learning from {last.n_patients:,} patients instead of "
        f"{curve.gain_from:,} changed the {last.metric.name} by "
        f"{change(last.metric, curve.gain, curve.gain_interval)}."
    )


def learning_figure(curve: LearningCurve) -> go.Figure:
    counts = [point.n_patients for point in curve.points]
    figure = curve_figure(counts, [each.metric for each in curve.points], "Patients learnt from")
    return figure.update_xaxes(range=[0, 1.04 * counts[-1]])


def planning_sections(result: Result) -> Iterator[Section]:
    if curve := learning_curve(result):
        yield Section(
            "learning_curve",
            "Would more patients give a better panel?",
            "The genes were chosen anew from random parts of each fold's training patients, and "
            "tested on the same held-out ones. The dotted line is guessing: a curve that is flat "
            "there may not have begun to rise.",
            curve_advice(curve),
            learning_figure(curve),
        )
    if (cohort := validation_cohort(result)) and result.held_out:
        metric = result.held_out.metric
        rows = [(margin_text(metric, each.margin), f"{each.n_patients:,}") for each in cohort.sizes]
        yield Section(
            "validation_cohort",
            "How many patients would a validation need?",
            "For the 95% interval of this panel in a new cohort, if that has the same mix of "
            "outcomes and the panel does as well as it did here.",
            cohort_advice(metric, cohort),
            table=pd.DataFrame(rows, columns=["Precision", "New patients"]),
        )


def planning_lines(result: Result) -> Iterator[str]:
    """For the command."""
    if curve := learning_curve(result):
        yield f"Would more patients give a better panel? {curve_advice(curve)}"
        points = (f"{each.metric.text()} from {each.n_patients:,}" for each in curve.points)
        yield f"  Learning curve: {', '.join(points)} patients"
    if (cohort := validation_cohort(result)) and result.held_out:
        metric = result.held_out.metric
        sizes = (f"{e.n_patients:,} for {margin_text(metric, e.margin)}" for e in cohort.sizes)
        yield f"New patients that a validation would need: {'; '.join(sizes)}"


def planning_tables(result: Result) -> Iterator[tuple[str, pd.DataFrame]]:
    if curve := learning_curve(result):
        yield "learning_curve", records(curve.points)
    if cohort := validation_cohort(result):
        yield "validation_cohort", records(cohort.sizes)


def planning_methods(result: Result) -> Iterator[str]:
    if curve := learning_curve(result):
        counts = in_words([f"{point.n_patients:,}" for point in curve.points[:-1]])
        yield (
            f"A learning curve was made from stratified subsamples of about {counts} of each "
            f"fold's training patients{', by forward selection' * curve.forward}."
        )
