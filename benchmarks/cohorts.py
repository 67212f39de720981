"""Panels of 10 genes, found with default settings in one cohort and tested in another."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from benchmarks.measuring import command_line, load, print_header, print_row
from gnr_core import Dataset, Settings, analyse, predict

# Training cohort, test cohort, and whether they come from different platforms.
PAIRS = (
    ("Golub_train38", "Golub_test34", False),
    ("SRBCT_train63", "SRBCT_test25", False),
    ("TCGA_BRCA_ER_status_counts", "BreastER_B_vantVeer_microarray", True),
)


def measured_genes(data: Dataset) -> list[str]:
    return list(compress(data.genes, np.isfinite(data.values).sum(axis=0)))


def outcome(training: Dataset, test: Dataset, crossing: bool, seed: int) -> Sequence[object]:
    shared = measured_genes(test) if crossing else ()
    # The evidence has no part in choosing the panel, so leaving it out changes only the time.
    settings = Settings.from_preset(size=10, seed=seed, restrict=shared, validate=False)
    model = analyse(training, settings, jobs=1).model
    found = predict(model, test, standardise_cohort=crossing)
    if not (validation := found.validation):
        raise SystemExit(" ".join(found.notes))
    known = np.isin(test.y, model.classes)
    flagged = found.unlike | found.shifted | found.off_scale
    return (
        f"{np.sum(test.y[known] == np.array(found.calls)[known])} of {known.sum()}",
        found.in_training.sum(),
        "{:.1%} ({:.0%} to {:.0%})".format(validation.balanced_accuracy, *validation.interval),
        found.calls.count(None),
        f"{flagged[known].sum()} of {known.sum()}",
        f"{flagged[~known].sum()} of {(~known).sum()}" if not known.all() else "",
    )


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="how many, from the default of 0 up")
    arguments = parser.parse_args()
    flags = ("Flagged, known class", "Flagged, other class")
    figures = ("Correct", "In training", "Balanced accuracy", "No call")
    print_header("Test cohort", "Seed", *figures, *flags)
    for training_name, test_name, crossing in PAIRS:
        training, test = load(arguments.data, training_name), load(arguments.data, test_name)
        for seed in range(arguments.seeds):
            print_row(test_name, seed, *outcome(training, test, crossing, seed))


if __name__ == "__main__":
    main()
