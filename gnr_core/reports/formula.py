"""A model as a formula that can be printed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from gnr_core.arrays import Floats
from gnr_core.config.catalogue import SOFT_LIMIT
from gnr_core.models.classifiers import LinearSvm, Logistic, Neighbours
from gnr_core.models.model import PanelModel
from gnr_core.models.regression import FARTHEST, Regression
from gnr_core.outcomes.survival import Hazard, span
from gnr_core.phrases import quoted
from gnr_core.prediction.assays import takes_ct
from gnr_core.study.cells import LAST_CYCLE

MOST_TYPED = 100
_USE_PREDICT = "Call samples with its model.json, on the Predict page or with gnr predict"


class Score(NamedTuple):
    """One for each of three classes or more, and otherwise a single one.

    Attributes
    ----------
    weights : (n_scores, n_genes + n_terms)
    positive
        Of two classes, the one whose log odds the score is.
    """

    weights: Floats
    intercepts: Floats
    softened: bool
    positive: int | None


class Formula(NamedTuple):
    """Empty for a model that has none; `workbook_obstacle` says why."""

    steps: list[str]
    table: pd.DataFrame | None


def score_of(model: PanelModel, positive: str | None = None) -> Score | str:
    """The model's linear score, or why it has none. `positive` yields to a cut-off's class."""
    classifier, n_classes = model.classifier, len(model.classes)
    if model.by_study:
        return (
            "This model was found across studies and calls whole cohorts, so it has no scoring "
            "formula for one sample. Transfer it to your assay to get one."
        )
    if isinstance(classifier, Neighbours) or (isinstance(classifier, LinearSvm) and n_classes > 2):
        voters = "training samples" if isinstance(classifier, Neighbours) else "pairwise SVMs"
        return (
            f"This model calls by a vote of {voters}, so it has no scoring formula. {_USE_PREDICT}"
            ", or find the panel again with the recommended method."
        )
    weights, intercepts = np.array(classifier.weights), np.array(classifier.intercepts)
    softened = not isinstance(classifier, Logistic | LinearSvm)
    if model.outcome.kind != "classes" or n_classes > 2:
        return Score(weights, intercepts, softened, None)
    code = model.classes.index(positive) if positive in model.classes else 1
    code = model.cutoff.positive if model.cutoff else code
    contrast = [-classifier.sharpness] if isinstance(classifier, LinearSvm) else [-1, 1]
    towards = (2 * code - 1) * np.array([contrast])
    return Score(towards @ weights, towards @ intercepts, softened, code)


def typed_genes(model: PanelModel) -> tuple[str, ...]:
    """The panel, and then the other genes that show a sample's level."""
    normaliser = model.transform.normaliser
    return tuple(dict.fromkeys(model.genes + (normaliser.genes if normaliser else ())))


def workbook_obstacle(model: PanelModel) -> str | None:
    """Why no sheet can make this model's calls, and what to do."""
    if isinstance(score := score_of(model), str):
        return score
    if (count := len(typed_genes(model))) > MOST_TYPED:
        return (
            f"This model needs {count:,} genes of each sample, which are too many to type. "
            f"{_USE_PREDICT}. For a workbook, find a small panel with reference genes, or transfer "
            "this one to an assay of its own genes."
        )
    return None


def formula(model: PanelModel, positive: str | None = None) -> Formula:
    if isinstance(score := score_of(model, positive), str):
        return Formula([], None)
    steps = [*_preparation(model), *_scoring(model, score), *_calling(model, score)]
    return Formula(steps, _table(model, score))


def _preparation(model: PanelModel) -> Iterator[str]:
    transform, floor = model.transform, model.cleaning.floor if model.cleaning else None
    start = f"x = {LAST_CYCLE} - Ct" if takes_ct(model) else "x = the measured value"
    least = "" if floor is None else f" Where nothing was detected, or x is lower, x = {floor:.6g}."
    yield f"For each gene, {start}.{least}"
    if normaliser := transform.normaliser:
        typical, genes = "median" if transform.levelling else "mean", normaliser.genes
        over = "Level - x" if normaliser.logged else "Level - ln(x)"
        shown = len(typed_genes(model)) <= MOST_TYPED
        which = "genes with a Level in the table" if shown else "genes with a level in model.json"
        seen = "" if normaliser.floor is None and normaliser.logged else ", where detected"
        how = "add d to every x" if normaliser.logged else "multiply every x by exp(d)"
        yield (
            f"Correct for loading: d = the {typical} of ({over}) over the {len(genes)} {which}"
            f"{seen}. Then {how}."
        )
    elif transform.needs_library:
        yield "Divide x by the sample's reads in all of the training data's genes, in millions."
    if transform.censoring:
        floor, limit = transform.censoring
        yield f"Where x was {floor:.6g} or less, or is now below {limit:.6g}, x = {floor:.6g}."
    scaled = "x" if transform.scale == 1 else f"x / {transform.scale:.6g}"
    value = {"none": "x", "arcsinh": f"asinh({scaled})", "log-cpm": f"log2({scaled} + 1)"}
    yield f"For each gene of the panel, z = ({value[transform.kind]} - Mean) / SD."


def _scoring(model: PanelModel, score: Score) -> Iterator[str]:
    term = f"tanh(z / {SOFT_LIMIT:g})" if score.softened else "z"
    text = f"Score = Intercept + the sum of Weight * {term} over the genes"
    if model.covariates:
        yield (
            f"For each other row, t = (value - Mean) / SD, kept between -{FARTHEST:g} and "
            f"{FARTHEST:g}. A row with '=' has the value 1 if it holds, and otherwise 0."
        )
        text += " + the sum of Weight * t over the other rows"
    yield f"{text}{', for each class' * (len(score.weights) > 1)}."


def _calling(model: PanelModel, score: Score) -> Iterator[str]:
    record, names = model.outcome, model.classes
    if hazard := hazard_of(model):
        above = (
            f"{name} above {cut:.6g}" for name, cut in zip(names[1:], hazard.cuts, strict=True)
        )
        groups = ", ".join(reversed(list(above)))
        yield f"Risk = Score / {hazard.deviation:.6g}."
        yield f"The call is {groups}, and otherwise {names[0]}."
        yield (
            f"The chance to be event-free at {span(hazard.horizon, record.unit)} is "
            f"exp(-{hazard.baseline:.6g} * exp(Score))."
        )
    elif not names:
        yield f"The score is the predicted {record.title}."
    elif score.positive is None:
        yield "The call is the class with the highest score."
        yield "A class's probability is exp(Score) over the sum of that for all classes."
    else:
        low, high = (model.cutoff.low, model.cutoff.high) if model.cutoff else (0, 0)
        positive, negative = quoted(names[score.positive]), quoted(names[1 - score.positive])
        grey = f" Between the two it is {model.call_names[-1]}." * (low < high)
        yield f"A score above {high:.6g} means {positive}, and below {low:.6g}, {negative}.{grey}"
        yield f"The probability of {positive} is 1 / (1 + exp(-Score))."


def hazard_of(model: PanelModel) -> Hazard | None:
    link = model.classifier.link if isinstance(model.classifier, Regression) else None
    return link if isinstance(link, Hazard) else None


def _table(model: PanelModel, score: Score) -> pd.DataFrame:
    terms, means, deviations = list(model.genes), model.scaling.means, model.scaling.deviations
    for each in model.covariates:
        number = f"asinh({each.name} / {each.unit:.6g})" if each.unit else each.name
        terms += [number] * each.numeric + [f"{each.name} = {level}" for level in each.levels]
    if isinstance(model.classifier, Regression):
        means += model.classifier.covariate_scaling.means
        deviations += model.classifier.covariate_scaling.deviations
    titles = [f"Weight, {name}" for name in model.classes] if len(score.weights) > 1 else ["Weight"]
    rows = [
        {"Term": term, "Mean": mean, "SD": deviation, **dict(zip(titles, weights, strict=True))}
        for term, mean, deviation, weights in zip(
            terms, means, deviations, score.weights.T, strict=True
        )
    ]
    rows.append({"Term": "Intercept", **dict(zip(titles, score.intercepts, strict=True))})
    if (normaliser := model.transform.normaliser) and len(typed_genes(model)) <= MOST_TYPED:
        for gene, level in zip(normaliser.genes, normaliser.levels, strict=True):
            if gene in model.genes:
                rows[model.genes.index(gene)]["Level"] = level
            else:
                rows.append({"Term": gene, "Level": level})
    return pd.DataFrame(rows).map(
        lambda cell: cell if isinstance(cell, str) else "" if np.isnan(cell) else f"{cell:.6g}"
    )
