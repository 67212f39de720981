"""How often prediction's checks cry wolf, and how often they notice a real change.

Each data set is split in two: a 10-gene panel is found in two thirds and applied to the rest, as it
is and on other scales. None of these data sets holds a sample of the cohorts in cohorts.py.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.cohorts import with_sheet
from benchmarks.measuring import command_line, load, print_header, print_row
from gnr_core import Dataset, InputError, Settings, analyse, predict
from gnr_core.arrays import Bools, Floats
from gnr_core.models.model import PanelModel
from gnr_core.prediction import Prediction
from gnr_core.prediction.assays import values_of

FILES = (
    "Colon",
    "LungM",
    "Lym",
    "ALL_BCRABL_vs_NEG",
    "Bladder_batch",
    "GLIOMA",
    "Prostate_GE",
    "TOX_171",
    "Pomeroy_CNS_outcome",
    "TCGA_BRCA_HER2_status_counts",
    "TCGA_KICH_tumor_normal_counts",
    "TCGA_10_normal_tissues_counts",
)
# With the measurement, for those that have no survival.
WITHOUT_CLASSES = {
    "Hu_breast": None,
    "MCL_lymphoma": None,
    "NKI_breast": None,
    "Rosenwald_lymphoma": None,
    "Rat_liver": "BUN",
}
Change = Callable[[Floats], Floats]


def z_scores(values: Floats) -> Floats:
    return np.asarray((values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-9))


def changes(model: PanelModel) -> dict[str, Change]:
    if model.transform.kind == "none":
        return {"2^x": np.exp2, "x 3.3": lambda x: 3.3 * x, "/ 3.3": lambda x: x / 3.3}
    logs: dict[str, Change] = {"log2": lambda x: np.log2(np.maximum(x, 0) + 1), "z": z_scores}
    if model.transform.kind == "log-cpm":
        lengths = np.random.default_rng(0).lognormal(0, 0.8, 100_000)
        return logs | {"per kilobase": lambda x: x / lengths[: x.shape[1]]}
    return logs | {"x 10": lambda x: 10 * x, "/ 10": lambda x: x / 10}


def fit(data: Dataset, size: int, measurement: str | None = None) -> PanelModel:
    settings = Settings.from_preset(size=size, runs=1, validate=False, measurement=measurement)
    return analyse(data, settings, jobs=1).model


def split(data: Dataset) -> tuple[Dataset, Dataset]:
    order = np.argsort(data.y, kind="stable").tolist()
    return data.take([row for i, row in enumerate(order) if i % 3]), data.take(order[::3])


def panel_only(model: PanelModel, data: Dataset) -> Dataset:
    return replace(data, genes=model.genes, values=values_of(model.genes, data))


def caught(model: PanelModel, data: Dataset, change: Change) -> str:
    """Whether the file is refused, or else the share of samples with a flag or no call."""
    changed = replace(data, values=change(data.values))
    try:
        prediction = predict(model, changed)
    except InputError:
        return "refused"
    return f"flagged {doubted(prediction).mean():.0%}"


def doubted(prediction: Prediction) -> Bools:
    return prediction.unlike | prediction.shifted | prediction.off_scale


def silently_turned(model: PanelModel, data: Dataset) -> int:
    """Calls that change with no flag when the panel's values are all doubled, or all halved."""
    turned = 0
    for step in (1, -1):
        values = data.values + step if model.transform.kind == "none" else data.values * 2.0**step
        with suppress(InputError):
            after = predict(model, replace(data, values=values))
            turned += int(
                np.sum((np.array(predict(model, data).calls) != after.calls) & ~doubted(after))
            )
    return turned


def one_by_one(data: Dataset) -> Iterator[Dataset]:
    return (data.take([row]) for row in range(data.n_samples))


def flagged_as_shifted(model: PanelModel, files: Iterable[Dataset]) -> int:
    count = 0
    for data in files:
        with suppress(InputError):
            count += int(predict(model, data).shifted.sum())
    return count


def replicates_found(model: PanelModel, learn: Dataset) -> str:
    """Training samples under new names, with noise of half each gene's spread within a class."""
    logged = model.transform.kind == "none"
    logs = learn.values if logged else np.log(np.abs(learn.values) + 1)
    spread = np.mean([np.nanstd(logs[learn.y == name], axis=0) for name in learn.classes], axis=0)
    noise = np.random.default_rng(0).normal(size=logs.shape) * spread / 2
    values = learn.values + noise if logged else learn.values * np.exp(noise)
    names = tuple(f"again {row}" for row in range(learn.n_samples))
    found = predict(model, replace(learn, values=values, samples=names, sheet={})).in_training
    return f"{found.sum()} of {len(found)}"


def unseen_classes(data: Dataset, size: int) -> Iterator[tuple[int, int]]:
    """For up to four classes in turn, left out of training: samples flagged, and samples."""
    for name in list(data.classes)[:4]:
        model = fit(data.take(np.flatnonzero(data.y != name).tolist()), size)
        strangers = data.take(np.flatnonzero(data.y == name).tolist())
        try:
            prediction = predict(model, strangers)
        except InputError:
            yield strangers.n_samples, strangers.n_samples
        else:
            yield int(np.sum(prediction.unlike | prediction.off_scale)), strangers.n_samples


def without_classes(data: Dataset, size: int, measurement: str | None) -> Iterator[object]:
    """A sicker or healthier cohort is no shift. One of a standard deviation in every gene is."""
    rows = list(range(data.n_samples))
    learn, test = data.take([row for row in rows if row % 3]), data.take(rows[::3])
    model = fit(learn, size, measurement)
    same, few = predict(model, test), panel_only(model, test)
    yield from (test.n_samples, same.off_scale.sum(), same.unlike.sum(), same.shifted.sum())
    yield "; ".join(caught(model, test, change) for change in changes(model).values())
    if model.transform.levelling:
        yield from ["levelled"] * 4
        return
    thirds = [each.tolist() for each in np.array_split(model.calls(test.values).argsort(), 3)]
    for files in ([few], map(few.take, thirds), one_by_one(few)):
        yield flagged_as_shifted(model, files)
    step = np.median(model.scaling.deviations)
    yield "; ".join(caught(model, few, partial(np.add, way * step)) for way in (1, -1))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--size", type=int, default=10)
    parser.add_argument("--files", nargs="*", default=FILES, metavar="NAME")
    arguments = parser.parse_args()
    print_header(
        "Data", "New", "Off scale", "Unlike", "Other scales", "Panel alone", "Unseen class"
    )
    rows = []
    for name in arguments.files:
        data = load(arguments.data, name)
        learn, test = split(data)
        model = fit(learn, arguments.size)
        same, others = predict(model, test), changes(model)
        whole = "; ".join(f"{how}: {caught(model, test, f)}" for how, f in others.items())
        alone = unseen = ""
        shifts: list[object] = [""] * 5
        if not (model.transform.needs_library or model.transform.levelling):
            few = panel_only(model, test)
            by_class = [few.take(np.flatnonzero(few.y == each).tolist()) for each in few.classes]
            shifts = [
                flagged_as_shifted(model, each) for each in ([few], by_class, one_by_one(few))
            ]
            shifts += [
                silently_turned(model, few),
                sum(silently_turned(model, each) for each in one_by_one(few)),
            ]
            others = {"same": np.copy} | others
            alone = "; ".join(f"{how}: {caught(model, few, f)}" for how, f in others.items())
        if len(data.classes) > 2:
            unseen = "{} of {}".format(*np.sum(list(unseen_classes(data, arguments.size)), axis=0))
        print_row(
            name, test.n_samples, same.off_scale.sum(), same.unlike.sum(), whole, alone, unseen
        )
        nameless = replace(
            test, samples=tuple(f"new {row}" for row in range(test.n_samples)), sheet={}
        )
        strangers = predict(model, nameless).in_training.sum()
        rows.append((name, same.shifted.sum(), *shifts, replicates_found(model, learn), strangers))
    alarms = ("Shifted: all genes", "Panel alone", "One class a file", "One sample a file")
    turned = ("Twofold: turned unflagged", "One sample a file")
    print_header("Data", *alarms, *turned, "Replicates found", "Others taken for one")
    for row in rows:
        print_row(*row)
    few_genes = ("Panel alone: shifted", "One third of the risks a file", "One sample a file")
    checks = ("Off scale", "Unlike", "Shifted", "Other scales")
    print_header("Data", "New", *checks, *few_genes, "Moved up; down")
    for name, measurement in WITHOUT_CLASSES.items():
        data = with_sheet(arguments.data, name)
        print_row(name, *without_classes(data, arguments.size, measurement))


if __name__ == "__main__":
    main()
