"""Which of two classes a positive test stands for."""

import re
from collections.abc import Sequence

from gnr_core.data.class_names import find_class
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError


def _words(words: str, more: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({words})s?(?![a-z]){more}", re.IGNORECASE)


# From the surest sign of a reference group to the surest of a condition. The first to match counts,
# so "tumour-adjacent normal" is a reference, and "triple negative" less of one than "healthy".
_SIGNS = (
    (2, _words("normal|control|ctrl|ctl|healthy|benign|adjacent|nat|hc", "|^n$")),
    (
        1,
        _words(
            "neg|negative|non?|not|without|untreated|wt|wild|false|absent|alive|living|survived",
            "|^non|free$|^0$|-$",
        ),
    ),
    (-1, _words("tumou?r|cancer|carcinoma|malignant|case|diseased?|pos|positive|yes", r"|^t$|\+$")),
)


def _standing(name: str) -> int:
    return next((standing for standing, sign in _SIGNS if sign.search(name)), 0)


def is_reference(name: str) -> bool:
    """Whether a class is named like the group that a condition is compared with."""
    return _standing(name) > 0


def positive_class(data: Dataset, classes: Sequence[str], name: str | None) -> str | None:
    """The user's choice, or else the class named most like a condition, or else
    the rarer one. None for more than two classes, where each is set against the rest."""
    if name is not None:
        if (name := find_class(name, data)) not in classes:
            raise InputError(f"The positive class '{name}' is not among those compared. Add it.")
        return name
    if len(classes) > 2:
        return None
    return min(classes, key=lambda each: (_standing(each), data.classes[each]))
