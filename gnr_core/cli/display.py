"""What the command prints: results on standard output, progress on standard error."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from gnr_core.data.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd

    from gnr_core.annotation import Annotations
    from gnr_core.execution.background import Background
    from gnr_core.prediction import Prediction
    from gnr_core.result import Result


def show(lines: Iterable[str], *, error: bool = False) -> None:
    """Print lines that hold users' names, which must not steer the terminal or fail to encode."""
    stream = sys.stderr if error else sys.stdout
    for line in lines:
        text = "".join(char if char.isprintable() else " " for char in line)
        print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=1))


def tabulate(table: "pd.DataFrame") -> Iterator[str]:
    """A table of text, in columns."""
    rows = [list(table.columns), *table.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def describe(data: Dataset) -> Iterator[str]:
    yield f"{data.source}: {data.n_samples:,} samples, {data.n_genes:,} genes"
    yield "Classes: " + (", ".join(f"{name} ({n})" for name, n in data.classes.items()) or "none")
    yield from (f"- {note}" for note in data.notes)


def busy(doing: str) -> AbstractContextManager[object]:
    """Tell a terminal what is going on, until the block ends."""
    return tqdm(desc=doing, bar_format="{desc}...", leave=False, disable=None)


def follow(job: "Background[Any]") -> None:
    """Show a progress bar until the job ends. Ctrl-C stops it, keeping what was found."""
    pause = 0.1 if sys.stderr.isatty() else 5.0  # A log file gets a line now and then.
    with tqdm(
        total=job.analysis.n_searches, unit=" searches", mininterval=pause, miniters=0
    ) as bar:
        ended = False
        while not ended:
            try:
                ended = job.wait(0.1)
                stage, done, _ = job.progress.counts()
                bar.set_description(stage, refresh=False)
                bar.update(done - bar.n)
            except KeyboardInterrupt:
                job.stop()


def summarise_calls(prediction: "Prediction") -> Iterator[str]:
    yield "Calls: " + ", ".join(f"{name} ({n})" for name, n in prediction.counts.items())
    yield f"The probabilities assume {prediction.assumption}. To change that, give --prevalence."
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


def summarise(result: "Result", annotations: "Annotations") -> Iterator[str]:
    from gnr_core.reports.wording import UNSURE_MATCHES

    yield result.verdict
    yield ""
    yield f"Panel of {len(result.panel)}:"
    for gene in annotations.genes:
        symbol = gene.symbol if gene.symbol != gene.gene else ""
        doubt = f"({gene.match})" if gene.match in UNSURE_MATCHES else ""
        yield "  " + "  ".join(filter(None, (gene.gene, symbol, gene.name, doubt)))
    yield ""
    if held_out := result.held_out:
        interval = "{:.1%} to {:.1%}".format(*held_out.interval)
        yield f"Held-out balanced accuracy: {held_out.balanced_accuracy:.1%} ({interval})"
        for each in held_out.classes:
            rates = f"sensitivity {each.sensitivity:.1%}, specificity {each.specificity:.1%}"
            yield f"  {each.name}: {rates}, AUC {each.auc:.2f}"
    if result.baselines:
        yield "On the same folds:"
    for baseline in result.baselines:
        caveat = f" (not held out: the genes {baseline.doubt})" if baseline.doubt else ""
        yield f"  {baseline.title}: {baseline.balanced_accuracy:.1%}{caveat}"
    if result.stability:
        yield f"Stability of the panel across folds: {result.stability.index:.2f} (1 is identical)"
    if result.size_curve:
        yield f"Suggested size: {result.size_curve.suggested}"
    yield f"Search score: {result.search_score:.1%} (on the samples that the search saw)"
    yield (
        f"Time: {result.timing.search_seconds:.1f} s for {result.evaluations:,} candidates, "
        f"{result.timing.evidence_seconds:.1f} s for the evidence"
    )
    yield from (f"- {note}" for note in (*result.notes, *annotations.missing))
