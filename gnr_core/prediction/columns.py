"""The columns beside the genes that a model knows by name."""

import re
from collections.abc import Iterable

from gnr_core.models.model import PanelModel


def column_key(name: str) -> str:
    """R turns spaces into dots, and people into underscores, so none of them counts."""
    return re.sub(r"[\s._-]", "", name.casefold())


def column_among(name: str | None, columns: Iterable[str]) -> str | None:
    """The column of exactly this name, or else the first that differs only in spelling."""
    alike = [each for each in columns if name and column_key(each) == column_key(name)]
    return name if name in alike else next(iter(alike), None)


def named_columns(model: PanelModel) -> list[str]:
    outcome = model.outcome
    names = [each.name for each in model.covariates]
    return names + list(filter(None, (outcome.time, outcome.event, outcome.measurement)))
