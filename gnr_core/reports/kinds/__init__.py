"""The one place where reports choose by the kind of outcome."""

from typing import Any

from gnr_core.config.catalogue import OutcomeKind
from gnr_core.reports.kinds.classes import ClassReporter
from gnr_core.reports.kinds.continuous import ContinuousReporter
from gnr_core.reports.kinds.reporter import Reporter
from gnr_core.reports.kinds.survival import SurvivalReporter
from gnr_core.result import Result

REPORTERS: dict[OutcomeKind, type[Reporter[Any]]] = {
    "classes": ClassReporter,
    "survival": SurvivalReporter,
    "continuous": ContinuousReporter,
}


def reporter(result: Result) -> Reporter[Any]:
    return REPORTERS[result.model.outcome.kind](result)
