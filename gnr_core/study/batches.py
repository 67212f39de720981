"""What else goes with the outcome: batches, which could pass for it, and other columns."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.data.dataset import Dataset
from gnr_core.outcomes.training import Training
from gnr_core.phrases import listed, quoted
from gnr_core.reading import vocabulary as words
from gnr_core.study.findings import Finding
from gnr_core.study.sheet import SheetColumn, find_column
from gnr_core.study.similarity import Similarity
from gnr_core.study.summaries import Association, association, indicators

_SIGNIFICANT = 0.05
_TECHNICAL = re.compile(
    r"(?<![a-z])(batch|plate|run|lane|flow ?cell|chip|slide|site|cent(er|re)|study|date)(?![a-z])",
    re.IGNORECASE,
)
_CLINICAL = re.compile(
    r"(?<![a-z])(sex|gender|age|stage|grade|tumou?r|tissue|biopsy|(path|hist)olog\w*)(?![a-z])",
    re.I,
)
_SERIAL = re.compile(r"(\D+?)[-_. #]*(?:\d+|(?<=[-_. #])[A-Z])")


@dataclass(frozen=True, eq=False)
class Batches:
    column: str
    names: tuple[str, ...]
    codes: Ints  # Each analysed sample's position in `names`.


class BatchCheck(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    counts
        Batches by classes.
    association
        Cramer's V: 0 if every batch has the same mix of classes, 1 if the batch gives the class.
    p
        Of the chi-squared test.
    confounded
        The batches go with the outcome. Whether they explain the signal is for the verdict.
    """

    column: str
    batches: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    association: float
    p: float
    confounded: bool


class Suspect(NamedTuple):
    """What goes with the outcome and could pass for it: categories, or a number if `ordered`."""

    name: str
    values: Floats
    ordered: bool
    column: str | None = None


class SheetCheck(NamedTuple):
    batches: Batches | None  # Of the batch columns, the one that goes most with the outcome.
    suspects: list[Suspect]
    findings: list[Finding]


def is_technical(column: SheetColumn) -> bool:
    """Whether the dates in it, or its heading, say that it tells how samples were processed."""
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
    return column.kind == "dates" or (
        _TECHNICAL.search(heading) is not None and not _CLINICAL.search(heading)
    )


def _is_batch(column: SheetColumn, tie: Association, similarity: Similarity) -> bool:
    """Under any other heading, it must earn the name by its codes or by shifting expression."""
    if is_technical(column):
        return True
    clinical = _CLINICAL.search(column.name) or words.CLINICAL.fullmatch(column.name)
    if clinical or words.name_classes([column.name]) or column.order is not None:
        return False
    if tie.p > _SIGNIFICANT and tie.strength < 0.999:
        return False
    if similarity.shifts_expression(column.contrasts(np.ones(len(column.codes), bool))):
        return True
    # A column that gives the outcome away leaves nothing to test, so its codes decide: P1, P2...
    stems = {match and match[1] for match in map(_SERIAL.fullmatch, column.levels)}
    return tie.strength > 0.9 and len(stems) == 1 and None not in stems


def check_sheet(
    data: Dataset,
    training: Training,
    similarity: Similarity,
    batch: str | None,
    skip: Container[str | None],
) -> SheetCheck:
    """`batch` names the only batch column, "" none, and None leaves it to the values."""
    declared = find_column(data, batch, "batch") if batch else None
    batches, others = list[tuple[Association, SheetColumn]](), dict[str, Association]()
    for name, cells in data.sheet.items():
        column = SheetColumn.of(name, [cells[row] for row in training.rows])
        known = column.known | (name == declared)
        names_samples = column.order is None and len(column.levels) > known.sum() * 0.6
        if name != declared and (name in skip or names_samples or len(column.levels) < 2):
            continue
        tie = association(column.contrasts(known), training.targets[known])
        # A column that is filled in for one outcome only says nothing of the other's processing.
        complete = known.mean() >= 0.8
        if name == declared or (batch is None and complete and _is_batch(column, tie, similarity)):
            batches.append((tie, column))
        elif tie.p < _SIGNIFICANT / len(data.sheet) ** 0.5 and tie.strength < 0.999:
            others[name] = tie

    batches.sort(key=lambda each: each[0].p)
    # With very few samples, even batches that give the outcome away cannot reach significance.
    tied = [column for tie, column in batches if tie.p <= _SIGNIFICANT or tie.strength > 0.999]
    suspects = [
        Suspect(
            f"the {'batches in' if column.order is None else 'order of'} {quoted(column.name)}",
            np.where(column.known, column.codes if column.order is None else column.order, np.nan),
            column.order is not None,
            column.name,
        )
        for column in tied
    ]
    grouping = next((c for _, c in batches if c.order is None or c.name == declared), None)
    findings = _findings(
        [each.name for _, each in batches],
        [each.name for each in tied],
        sorted(others, key=lambda name: others[name].p),
    )
    return SheetCheck(_batches(grouping) if grouping else None, suspects, findings)


def _batches(column: SheetColumn) -> Batches:
    names = (*column.levels, *["(not given)"] * (not column.known.all()))
    return Batches(column.name, names, column.codes % len(names))


def _findings(batches: list[str], tied: list[str], others: list[str]) -> list[Finding]:
    findings = []
    if batches:
        text = f"The batches in {listed(tied or batches)} {'go' if tied else 'do not go'} with"
        action = "The verdict tests whether the signal holds within batches." if tied else ""
        findings.append(
            Finding(
                topic="batches",
                text=f"{text} the outcome.",
                action=action,
                option="batch",
                notable=bool(tied),
                names=tuple(tied or batches),
            )
        )
    if others:
        findings.append(
            Finding(
                topic="covariates",
                text=f"The outcome also goes with {listed(others)}.",
                action="Taken to describe the patients, not how their samples were processed.",
                option="covariates",
                names=tuple(others),
            )
        )
    return findings


def tabulate_batches(batches: Batches, training: Training) -> BatchCheck:
    counts = np.zeros((len(batches.names), training.y.max() + 1), int)
    np.add.at(counts, (batches.codes, training.y), 1)
    strength, p = association(indicators(batches.codes), training.targets)
    return BatchCheck(
        column=batches.column,
        batches=batches.names,
        counts=tuple(map(tuple, counts.tolist())),
        association=strength,
        p=p,
        confounded=p <= _SIGNIFICANT or strength > 0.999,
    )
