"""Balanced accuracy on a study that was left out, and then called as a standardised cohort.

DATA holds a folder `studies` with one folder for each collection, and in it `NAME.csv.gz` and
`NAME.samples.csv` for each study. The classes are in the sheet's first column.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measuring import command_line, print_header, print_row
from gnr_core import Dataset, Settings, analyse, join_studies, predict, read_dataset

SIZES = (5, 10)


def read_study(matrix: Path) -> Dataset:
    sheet = matrix.with_name(matrix.name.replace(".csv.gz", ".samples.csv"))
    column = sheet.read_text().splitlines()[0].split(",")[1]
    return read_dataset(matrix, labels=sheet, label_column=column)


def left_out(studies: list[Dataset], at: int, size: int) -> float:
    """The panel is drawn from the genes that the study has, which says nothing of its classes."""
    unseen = studies[at]
    settings = Settings.from_preset(size=size, validate=False, restrict=unseen.genes)
    model = analyse(join_studies(studies[:at] + studies[at + 1 :]), settings, jobs=1).model
    blind = replace(unseen, labels=(None,) * unseen.n_samples)
    calls = np.array(predict(model, blind, standardise_cohort=True).calls)
    return float(np.mean([np.mean(calls[unseen.y == name] == name) for name in unseen.classes]))


if __name__ == "__main__":
    folder, rows = command_line(__doc__).parse_args().data, []
    print_header("Collection", *(f"{size} genes" for size in SIZES))
    for collection in sorted((folder / "studies").iterdir()):
        studies = [read_study(each) for each in sorted(collection.glob("*.csv.gz"))]
        places = range(len(studies))
        rows.append([np.mean([left_out(studies, at, size) for at in places]) for size in SIZES])
        print_row(collection.name, *(f"{100 * each:.1f}" for each in rows[-1]))
    print_row("Mean", *(f"{100 * each:.1f}" for each in np.mean(rows, axis=0)))
