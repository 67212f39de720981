"""What a clinician is told of a panel. The page, the HTML report and the PDF only lay it out."""

from dataclasses import dataclass

import pandas as pd

from gnr_core.annotation import Annotations
from gnr_core.data.class_names import class_among
from gnr_core.errors import InputError
from gnr_core.outcomes.classes import ClassResult
from gnr_core.phrases import in_words
from gnr_core.reports.effects import gene_effects
from gnr_core.reports.evidence_sections import rates_table
from gnr_core.reports.study_check import finding_checks
from gnr_core.reports.style import shortened
from gnr_core.reports.verdicts import LOOKS, Look
from gnr_core.reports.wording import (
    RESEARCH_ONLY,
    Score,
    caveat,
    gene_title,
    percent,
    sentences,
    span,
)
from gnr_core.result import Result
from gnr_core.study.positive_class import is_reference

PATIENTS = 1000
MOST_GENES = 10
_MOST_NAMED_CLASSES = 4
_NAME = 40


@dataclass(frozen=True)
class Scenario:
    """Whom the test would meet.

    Attributes
    ----------
    prevalence
        The share of tested patients who have the condition; by default, its share of the cohort.
    condition
        The class that a positive test means; by default the cohort's, or else the commonest
        that is no reference group.
    """

    prevalence: float | None = None
    condition: str | None = None

    def __post_init__(self) -> None:
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError(
                f"The prevalence must lie between 0 and 1, such as 0.05, not {self.prevalence}."
            )

    def settled(self, result: Result) -> tuple[float, str]:
        classes = result.cohort.classes
        commonest = min(classes, key=lambda name: (is_reference(name), -classes[name]))
        wanted = self.condition or result.cohort.positive or commonest
        if (condition := class_among(wanted, classes)) is None:
            raise InputError(f"There is no class '{wanted}'. Choose from: {', '.join(classes)}.")
        return self.prevalence or classes[condition] / len(result.cohort.samples), condition


@dataclass(frozen=True, eq=False)
class Block:
    """A heading, then whichever of the others it has, in this order."""

    title: str
    text: str = ""
    scores: tuple[Score, ...] = ()
    table: pd.DataFrame | None = None
    note: str = ""


@dataclass(frozen=True, eq=False)
class Summary:
    question: str
    cohort: str
    verdict: str
    look: Look
    blocks: tuple[Block, ...]
    disclaimer: str = RESEARCH_ONLY


def predictive_values(
    sensitivity: float, specificity: float, prevalence: float
) -> tuple[float | None, float | None]:
    """The chances that a positive and a negative call are right; None for a call never made."""
    found, missed = prevalence * sensitivity, prevalence * (1 - sensitivity)
    cleared, alarmed = (1 - prevalence) * specificity, (1 - prevalence) * (1 - specificity)
    return (
        found / (found + alarmed) if found + alarmed else None,
        cleared / (cleared + missed) if cleared + missed else None,
    )


def has_predictive_values(result: Result) -> bool:
    return result.verdict_level == "signal"


def clinical_summary(
    result: Result, annotations: Annotations, scenario: Scenario | None = None
) -> Summary:
    scenario = scenario or Scenario()
    prevalence, condition = scenario.settled(result)
    blocks = [_accuracy(result, condition)]
    if result.held_out and has_predictive_values(result):
        rates = next(each for each in result.held_out.classes if each.name == condition)
        blocks.append(_in_practice(result, rates, prevalence, scenario.prevalence is None))
    return Summary(
        question=_question(result, condition),
        cohort=_cohort(result),
        verdict=result.verdict,
        look=LOOKS[result.verdict_level],
        blocks=(*blocks, _genes(result, annotations)),
    )


def _question(result: Result, condition: str) -> str:
    genes = "one gene" if len(result.panel) == 1 else f"{len(result.panel)} genes"
    names = [shortened(name, _NAME) for name in result.cohort.classes]
    if len(names) == 2:
        return f"Can {genes} tell {shortened(condition, _NAME)} from {_rest(result, condition)}?"
    classes = in_words(names) if len(names) <= _MOST_NAMED_CLASSES else f"{len(names)} classes"
    return f"Can {genes} tell {classes} apart?"


def _rest(result: Result, condition: str) -> str:
    others = [name for name in result.cohort.classes if name != condition]
    return shortened(others[0], _NAME) if len(others) == 1 else "of another class"


def _cohort(result: Result) -> str:
    cohort, tested = result.cohort, result.held_out or result.not_held_out
    patients = ""
    if tested and tested.n_patients < len(cohort.samples):
        patients = f" from {tested.n_patients:,} patients"
    elif tested:
        patients = ", taken to be one for each patient"
    counts = in_words([f"{shortened(name, _NAME)} ({n:,})" for name, n in cohort.classes.items()])
    # Of the study check, a clinician needs to know who and what was not counted.
    left_out = (f for f in result.findings if f.notable and f.topic in ("samples", "columns"))
    return sentences(
        f"{len(cohort.samples):,} samples{patients}: {counts}. The panel was chosen from "
        f"{cohort.n_genes:,} genes in {shortened(cohort.source, 80)}.",
        *(check.text for check in finding_checks(left_out)),
    )


def _accuracy(result: Result, condition: str) -> Block:
    title = "How often is it right?"
    if not (held_out := result.held_out):
        return Block(
            title,
            "This is not known. Without a held-out estimate there is no sensitivity, specificity "
            "or predictive value to give.",
        )
    note = (
        "Measured on held-out samples of this one cohort, with the genes chosen anew each time, so "
        "it describes the procedure and not this exact list. It may be lower elsewhere."
    )
    warning = caveat(result) and f"{caveat(result)} No predictive values are given."
    if len(held_out.classes) > 2:
        text = sentences(warning, "Each class against all the others, with 95% intervals.")
        return Block(title, text, table=rates_table(held_out).drop(columns="AUC"), note=note)
    rates = next(each for each in held_out.classes if each.name == condition)
    scores = tuple(
        Score(name, percent(rate), f"95% interval {span(interval)}", f"{of} samples called {of}")
        for name, rate, interval, of in (
            (
                "Sensitivity",
                rates.sensitivity,
                rates.sensitivity_interval,
                shortened(condition, _NAME),
            ),
            (
                "Specificity",
                rates.specificity,
                rates.specificity_interval,
                _rest(result, condition),
            ),
        )
    )
    return Block(title, warning, scores, note=note)


def _in_practice(result: Result, rates: ClassResult, prevalence: float, assumed: bool) -> Block:
    name, other = shortened(rates.name, _NAME), _rest(result, rates.name)
    values = predictive_values(rates.sensitivity, rates.specificity, prevalence)
    lows, highs = (
        predictive_values(*ends, prevalence)
        for ends in zip(rates.sensitivity_interval, rates.specificity_interval, strict=True)
    )
    scores = tuple(
        Score(
            f"{kind} predictive value",
            "No such calls" if value is None else percent(value),
            f"could be {percent(low or 0)} to {percent(1 if high is None else high)}",
            f"The chance that a call of {call} is right",
        )
        for kind, call, value, low, high in zip(
            ("Positive", "Negative"), (name, f"“not {name}”"), values, lows, highs, strict=True
        )
    )
    ill = round(PATIENTS * prevalence)
    well = PATIENTS - ill
    found, cleared = round(ill * rates.sensitivity), round(well * rates.specificity)
    table = pd.DataFrame(
        [
            (f"{ill:,} truly {name}", f"{found:,} found", f"{ill - found:,} missed"),
            (
                f"{well:,} truly {other}",
                f"{well - cleared:,} falsely flagged",
                f"{cleared:,} cleared",
            ),
        ],
        columns=["Patients", "Test positive", "Test negative"],
    )
    text = f"If {100 * prevalence:.3g}% of the patients tested are of the class {name}"
    text += ", as in this cohort. In a clinic the share may be very different." if assumed else "."
    note = (
        "The test makes the same calls at any prevalence; only their worth changes. The ranges "
        "take sensitivity and specificity both at the ends of their intervals."
    )
    if len(result.cohort.classes) > 2:
        note += " The other classes are taken to be mixed as in this cohort."
    return Block(f"Of {PATIENTS:,} patients tested", text, scores, table, note)


def _genes(result: Result, annotations: Annotations) -> Block:
    pairs = list(zip(annotations.genes, gene_effects(result), strict=True))
    table = pd.DataFrame(
        {
            "Gene": gene_title(gene),
            "Name": shortened(gene.name, 60),
            "Direction": effect._replace(of_class=shortened(effect.of_class, _NAME)).direction,
        }
        for gene, effect in pairs[:MOST_GENES]
    )
    note = sentences("Directions are those in the samples that chose the genes.", caveat(result))
    if any("? (" in title for title in table["Gene"]):
        note += " A symbol with a question mark is uncertain."
    if references := result.model.reference_genes:
        note += f" The test also measures the reference genes {in_words(references)}."
    if pairs[MOST_GENES:]:
        note += f" These are the first {MOST_GENES} of {len(pairs)}; the panel's table has all."
    return Block("The genes", table=table.loc[:, (table != "").any()], note=note)
