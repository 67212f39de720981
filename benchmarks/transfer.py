"""From TCGA's ER counts to simulated qPCR: what 20 bridging samples are worth.

A panel is found in half of the patients. The others become Ct, with an offset and an efficiency for
each gene, a loading for each sample, and noise. Some of them refit the panel, which calls the rest.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace as changed

from benchmarks.measuring import command_line, load, print_header, print_row
from gnr_core import Dataset, Settings, analyse, predict
from gnr_core.prediction.transfer import plan_transfer
from tests.prediction.plates import as_ct

REFERENCES = ("ACTB", "GAPDH", "RPLP0")
BRIDGING, HALVES, DRAWS = 20, 10, 4


class Trial(NamedTuple):
    accuracy: float  # Balanced, on the further samples. A sample with no call counts as wrong.
    estimate: float
    uncalled: float


def trials(data: Dataset, size: int, references: tuple[str, ...], seed: int) -> Iterator[Trial]:
    """One panel, on several plates."""
    order = np.random.default_rng(seed).permutation(data.n_samples)
    order = order[np.argsort(data.y[order], kind="stable")]
    first, second = order[::2], order[1::2]
    settings = Settings.from_preset(size=size, validate=False, exclude=REFERENCES)
    model = analyse(data.take(first.tolist()), settings, jobs=1).model
    logs = np.log2(1e6 * (data.values + 0.5) / data.values.sum(axis=1, keepdims=True))
    others = replace(data, values=logs).take(second.tolist())
    for draw in range(DRAWS):
        plate = as_ct(others, model.genes + references, [seed, draw])
        order = np.random.default_rng([seed, draw]).permutation(plate.n_samples)
        bridge = [row for c in plate.classes for row in order[plate.y[order] == c][: BRIDGING // 2]]
        samples, refit = plan_transfer(model, plate.take(bridge))
        result = analyse(samples, changed(refit, permutations=False), jobs=1)
        further = plate.take(np.setdiff1d(order, bridge).tolist())
        calls = predict(result.model, further).calls
        right = [np.mean(np.array(calls)[further.y == name] == name) for name in further.classes]
        estimate = result.held_out.metric.value if result.held_out else np.nan
        yield Trial(float(np.mean(right)), estimate, calls.count(None) / len(calls))


def main() -> None:
    data = load(command_line(__doc__).parse_args().data, "TCGA_BRCA_ER_status_counts")
    print(f"{data.source}: {data.classes}")
    print_header("Genes", "References", "Further samples", "Worst plate", "Own estimate", "No call")
    for size in (5, 10):
        for references in (REFERENCES, ()):
            rows = [each for seed in range(HALVES) for each in trials(data, size, references, seed)]
            accuracy, estimate, uncalled = np.mean(rows, axis=0)
            figures = (accuracy, min(rows).accuracy, estimate, uncalled)
            print_row(size, len(references), *(f"{figure:.1%}" for figure in figures))


if __name__ == "__main__":
    main()
