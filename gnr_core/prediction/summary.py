"""An external validation in words, for the command and the page."""

from typing import NamedTuple

from gnr_core.outcomes.continuous import ContinuousPerformance
from gnr_core.outcomes.intervals import Interval
from gnr_core.outcomes.record import OutcomeRecord
from gnr_core.outcomes.survival import SurvivalPerformance, span
from gnr_core.phrases import counted
from gnr_core.prediction.calls import Validation


class Summary(NamedTuple):
    """What the metric rests on, the figures beside it, and a row for each class or risk group."""

    basis: str
    figures: list[str]
    rows: list[dict[str, str]]


def summarise(validation: Validation, record: OutcomeRecord) -> Summary:
    if isinstance(validation, SurvivalPerformance):
        return _of_survival(validation, span(validation.horizon, record.unit))
    if isinstance(validation, ContinuousPerformance):
        error = (
            f"Mean error {validation.error:.3g}, where giving every sample their mean errs by "
            f"{validation.error_of_guessing:.3g}"
        )
        return Summary(counted(validation.n_patients, "patient"), [error], [])
    grey = sum(each.n_indeterminate for each in validation.classes)
    rows = [
        {
            "Class": each.name,
            "Correct": f"{each.n_right} of {each.n_samples}",
            "95% interval": "{:.1%} to {:.1%}".format(*each.interval),
        }
        | ({"Indeterminate": str(each.n_indeterminate)} if grey else {})
        for each in validation.classes
    ]
    figures = [f"AUC {validation.performance.auc:.2f}"] if validation.performance else []
    if grey:
        figures.append(f"{grey} indeterminate, which the balanced accuracy counts as guesses")
    return Summary(f"{validation.n_right} of {validation.n_samples} correct", figures, rows)


def _of_survival(found: SurvivalPerformance, horizon: str) -> Summary:
    figures = {
        "Hazard ratio of high to low risk": (found.hazard_ratio, found.hazard_ratio_interval),
        f"AUC at {horizon}": (found.auc, found.auc_interval),
    }
    rows = [
        {
            "Group": each.name,
            "Events": f"{each.n_events} of {each.n_patients}",
            f"Event-free at {horizon}": _figure(each.event_free, each.event_free_interval, ".0%"),
            "Predicted": f"{each.predicted:.0%}",
        }
        for each in found.groups
    ]
    return Summary(
        f"{counted(found.n_events, 'event')} in {counted(found.n_patients, 'patient')}",
        [f"{name} {_figure(*each, '.2f')}" for name, each in figures.items() if each[1]],
        rows,
    )


def _figure(value: float | None, interval: Interval | None, form: str) -> str:
    return (
        f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})" if interval else "unknown"
    )
