"""`gnr predict`."""

import csv
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gnr_core.cli.arguments import read_options_of, spare_inputs
from gnr_core.cli.display import describe
from gnr_core.cli.terminal import busy, show
from gnr_core.errors import InputError

if TYPE_CHECKING:
    from gnr_core.prediction import Prediction


def predict(arguments: Namespace) -> int:
    from gnr_core import prediction
    from gnr_core.files import write_whole
    from gnr_core.reports.spreadsheets import table_csv

    spare_inputs(arguments.out, arguments.model, arguments.matrix, arguments.labels)
    _spare_other_files(arguments.out)
    model, options = prediction.load_model(arguments.model), read_options_of(arguments)
    with busy("Reading"):
        data = prediction.read_samples(
            model, arguments.matrix, labels=arguments.labels, options=options
        ).dataset
    called = prediction.predict(
        model,
        data,
        prevalence=arguments.prevalence,
        standardise_cohort=arguments.standardise_cohort,
        groups=arguments.groups,
    )
    write_whole(arguments.out, [table_csv(called.table())])
    show(describe(data), error=True)
    show([*summarise_calls(called), f"Saved in {arguments.out}"])
    return 0


def _spare_other_files(out: Path) -> None:
    from gnr_core.prediction.calls import is_calls_header

    if out.is_file() and out.stat().st_size:
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            columns = next(csv.reader([file.readline(csv.field_size_limit())]))
        if not is_calls_header(columns):
            raise InputError(
                f"{out} exists and holds no earlier calls. Choose another name.", "out"
            )


def summarise_calls(prediction: "Prediction") -> Iterator[str]:
    yield "Calls: " + ", ".join(f"{name} ({n})" for name, n in prediction.counts.items())
    yield f"The probabilities assume {prediction.assumption} (--prevalence)."
    if validation := prediction.validation:
        interval = "{:.1%} to {:.1%}".format(*validation.interval)
        yield (
            f"External validation: {validation.n_right} of {validation.n_samples} correct, "
            f"balanced accuracy {validation.balanced_accuracy:.1%} ({interval})"
        )
        for each in validation.classes:
            interval = "{:.1%} to {:.1%}".format(*each.interval)
            yield f"  {each.name}: {each.n_right} of {each.n_samples} ({interval})"
        if validation.performance:
            yield f"  AUC {validation.performance.auc:.2f}"
    yield from (f"Warning: {warning}" for warning in prediction.warnings)
    yield from (f"- {note}" for note in prediction.notes)
