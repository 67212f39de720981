"""How common the classes are taken to be, which every probability depends on."""

from collections.abc import Mapping

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.data.class_names import class_among
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.phrases import listed, quoted
from gnr_core.prediction.measurements import training_mix


def class_code(name: str, model: PanelModel) -> int | None:
    """A class's position in the model. Spelling counts only where it has to."""
    known = class_among(name, model.classes)
    return None if known is None else model.classes.index(known)


def known_classes(model: PanelModel, data: Dataset) -> Ints:
    """Each sample's class by its position in the model, or -1 if it has none of the model's."""
    codes = {name: code for name in data.classes if (code := class_code(name, model)) is not None}
    return np.array([codes.get(label or "", -1) for label in data.labels], np.int64)


def training_shares(model: PanelModel) -> Floats:
    sizes = np.array(profile_of(model).class_sizes)
    return np.asarray(sizes / sizes.sum())


def own_shares(model: PanelModel) -> Floats:
    """How common the classifier itself takes each class to be."""
    n_classes = len(model.classes)
    equal = np.full(n_classes, 1 / n_classes)
    return equal if model.weighs_classes_equally else training_shares(model)


def given_shares(model: PanelModel, prevalence: Mapping[str, float]) -> Floats:
    """Each class's share. Those that are not named divide the rest equally."""
    shares = np.full(len(model.classes), np.nan)
    for name, share in prevalence.items():
        if (code := class_code(name, model)) is None:
            raise InputError(
                f"The model has no class {quoted(name)} to give a prevalence. "
                f"Choose from: {listed(model.classes, 20)}.",
                "prevalence",
            )
        if not 0 < share < 1:
            raise InputError(
                f"The prevalence of {quoted(name)} is {share:g}. Give a share "
                "between 0 and 1, such as 0.05 for 5%.",
                "prevalence",
            )
        shares[code] = share
    unnamed, total = np.isnan(shares), float(np.nansum(shares))
    if total >= 1 if unnamed.any() else abs(total - 1) > 0.015:
        remedy = "Leave a share for the other classes" if unnamed.any() else "Make that 100%"
        raise InputError(f"The prevalences add up to {total:.0%}. {remedy}.", "prevalence")
    shares[unnamed] = (1 - total) / max(int(unnamed.sum()), 1)
    return np.asarray(shares / shares.sum())


def at_prevalence(
    probabilities: Floats, model: PanelModel, prevalence: Mapping[str, float] | None
) -> tuple[Floats, str]:
    """The probabilities by Bayes' rule, and in words what they then assume."""
    own = own_shares(model)
    if not prevalence:
        as_trained = f"classes as common as in training ({training_mix(model)})"
        return probabilities, as_trained if np.ptp(own) else "equally common classes"
    shares = given_shares(model, prevalence)
    odds = probabilities * shares / own
    named = (f"{name} {100 * x:.3g}%" for name, x in zip(model.classes, shares, strict=True))
    return odds / odds.sum(axis=1, keepdims=True), f"a prevalence of {', '.join(named)}"
