"""Which columns of the matrix are no genes: controls, copies of the outcome and other facts."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.data.gene_names import without_copy_number
from gnr_core.data.gene_table import known_names
from gnr_core.data.training import Training
from gnr_core.errors import AmbiguityError
from gnr_core.phrases import counted, listed
from gnr_core.study.assay import LEAST_GENES
from gnr_core.study.findings import Finding
from gnr_core.study.summaries import association, evenly, extent, quantile, ranks, subsample

# ERCC1 and its kin are real genes.
_CONTROL = re.compile(
    r"AFFX[-_.]|ERCC[-_.]\d|SIRV\d|(?:REV|CON|DECOY|CONTAM)_|__"
    r"|(?:POS|NEG|LIG)(?:ITIVE|ATIVE)?[-_. ](?:[A-H]|\d+)(?![a-z\d])"
    r"|(?:[a-z]+[-_. ]?)?(?:control|ctrl|blank|spike)(?:[-_. ]?(?:in|probe)s?)?(?:[-_. ]?\d+)?$"
    r"(?<!^CTRL)",
    re.IGNORECASE,
)
# How a name can differ from identifiers of any one kind.
_TRAITS = tuple(
    re.compile(trait, re.MULTILINE)
    for trait in (r"^.*\s\S.*$", r"^.*[a-z]{4}.*$", r"^[^\d\n]+$", r"^.*[A-Za-z].*$", r"^[\W_].*$")
)
_MOST_STRANGERS = 15
_MOST_AT_AN_END = 30


@lru_cache(maxsize=4)
def controls(genes: Sequence[str]) -> Bools:
    """Which columns are control probes, spike-ins, decoys or contaminants."""
    return np.array([_CONTROL.match(gene) is not None for gene in genes])


def outcome_copies(training: Training) -> Bools:
    """Columns that hold one value for each stratum of the outcome, give or take a few slips."""
    strata = [np.flatnonzero(training.y == code) for code in np.unique(training.y)]
    blocks = [training.read(evenly(samples, 20)) for samples in strata]
    codes = np.array([np.sort(block, axis=0)[len(block) // 2] for block in blocks])
    copies: Bools = np.ptp(codes, axis=0) > 0
    for block, code in zip(blocks, codes, strict=True):
        copies &= (block == code).sum(axis=0) >= 0.8 * (block == block).sum(axis=0)
    # Among counts, a faint gene can match a few samples by chance.
    least = 8 if (blocks[0][0] % 1 == 0).mean() > 0.3 else 2
    for column in np.flatnonzero(copies):
        values = training.read(genes=np.array([column]))[:, 0]
        _, sizes = np.unique(values[values == values], return_counts=True)
        copies[column] = len(sizes) <= len(strata) + 1 and sizes.sum() - sizes.max() >= least
    # Where many columns look so, the genes themselves are calls, such as present and absent.
    return copies & (copies.sum() <= _MOST_STRANGERS)


def _foreign_names(genes: Sequence[str]) -> tuple[Bools, Bools]:
    """The names that are no identifier of the others' kind, and those that are only an alias."""
    rare = min(max(_MOST_STRANGERS, len(genes) / 200), len(genes) / 5)
    foreign, alias = np.zeros((2, len(genes)), bool)
    some = [genes[at] for at in evenly(np.arange(len(genes)), 500)]
    if sum(name.upper() in known_names("symbol") for name in some) > len(some) / 2:
        names = [name.upper() for name in without_copy_number(genes)]
        unofficial = np.array([name not in known_names("symbol") for name in names])
        if unofficial.any():
            alias[unofficial] = [
                names[at] in known_names("aliases") for at in np.flatnonzero(unofficial)
            ]
        if unofficial.sum() <= rare:
            return unofficial & ~alias, alias
        return _with_rare_traits(genes, some, rare) & unofficial, unofficial
    foreign = _with_rare_traits(genes, some, rare)
    for part in (slice(3), slice(-3, None)):  # As in ENSG... and ..._at.
        affix, count = Counter(name[part] for name in some).most_common(1)[0]
        if count >= 0.8 * len(some) and not any(map(str.isdigit, affix)):
            others = np.array([name[part] != affix for name in without_copy_number(genes)])
            foreign = others & (foreign | (others.sum() <= rare))
    return foreign, alias


def _with_rare_traits(genes: Sequence[str], some: Sequence[str], rare: float) -> Bools:
    odd: set[str] = set()
    for trait in _TRAITS:
        if sum(trait.match(name) is not None for name in some) <= len(some) / 5:
            names = trait.findall("\n".join(genes))
            odd.update(names if len(names) <= rare else ())
    return np.array([gene in odd for gene in genes]) if odd else np.zeros(len(genes), bool)


def _unlike_genes(training: Training, columns: Ints, some: Floats, logged: bool) -> Bools:
    """Whether the values are of another size or precision than the genes'."""
    values, (low, high) = training.read(evenly(np.arange(len(training)), 60), columns), extent(some)
    reach = (high - low) / 2
    outside = (quantile(values, 0.1) < low - reach) | (quantile(values, 0.9) > high + reach)
    whole, usual = (np.all((each % 1 == 0) | np.isnan(each), axis=0) for each in (values, some))
    faint = np.nan_to_num(quantile(np.abs(values), 0.5)) == 0
    odd = ~whole if usual.all() else whole & ~faint & (usual.mean() < 0.02)
    return np.asarray(outside & logged | odd)


def strangers(training: Training, exempt: Bools, logged: bool, *, ask: bool) -> Bools:
    """Columns that describe the samples, such as a laboratory value, among recognised genes.

    A name of another kind settles it. An alias such as PSA needs odd values as well; failing that,
    it is asked about if aliases are rare and it could reach a panel.
    """
    genes = training.genes
    if len(genes) < LEAST_GENES:
        return np.zeros(len(genes), bool)
    foreign, doubtful = (each & ~exempt for each in _foreign_names(genes))
    if len(columns := np.flatnonzero(doubtful & ~foreign)):
        some = subsample(training.read(evenly(np.arange(len(training)), 60)), n_genes=5000)
        foreign[columns] = _unlike_genes(training, columns, some, logged)
    if doubtful.sum() > min(_MOST_STRANGERS / 3, len(genes) / 20):
        ends = range(_MOST_AT_AN_END), range(len(genes) - 1, -1, -1)
        runs = [list(takewhile((doubtful | foreign).__getitem__, end)) for end in ends]
        beside = [at for run in runs if foreign[run].any() for at in run]
        foreign[beside], doubtful = True, np.zeros_like(doubtful)
    telling = [
        at
        for at in np.flatnonzero(doubtful & ~foreign).tolist()
        if not _in_order(genes, at) and _tells_outcome(training, at)
    ]
    if telling and ask:
        names = [genes[at] for at in telling]
        raise AmbiguityError(
            f"In {training.source}, nearly every column has a gene's official symbol, but not "
            f"{listed(names)}. A laboratory value that passed for a gene would flatter the panel. "
            "Keep what is a gene, and ignore what is not.",
            "keep",
            names,
        )
    return foreign


def _in_order(genes: Sequence[str], at: int) -> bool:
    """In a sorted list, a name in its place came with the list, as a former symbol."""
    near = [name.upper() for name in genes[max(at - 3, 0) : at + 4]]
    return at < len(genes) - 1 and near == sorted(near)


def _tells_outcome(training: Training, column: int) -> bool:
    values = training.read(genes=np.array([column]))[:, 0]
    known = ~np.isnan(values)
    return known.sum() > 3 and association(ranks(values[known]), training.targets[known]).p < 0.001


def find_genes_among_columns(
    training: Training, kept: Bools, *, skip_controls: bool, logged: bool, ask: bool
) -> tuple[Bools, list[Finding]]:
    """Which columns may enter a panel. Those in `kept` always may."""
    control, copies = controls(training.genes), outcome_copies(training)
    kinds = (
        (control & skip_controls, "Controls, spike-ins or decoys", "skip_controls"),
        (copies & ~control, "A copy of the outcome", "keep"),
        (
            strangers(training, kept | control | copies, logged, ask=ask),
            "Not named or measured like the genes",
            "keep",
        ),
    )
    is_gene, findings = np.ones(len(training.genes), bool), []
    for found, words, option in kinds:
        if names := tuple(training.genes[at] for at in np.flatnonzero(found & ~kept)):
            is_gene &= ~found | kept
            findings.append(
                Finding(
                    topic="columns",
                    text=f"{words}: {listed(names, 8)}.",
                    action=f"{counted(len(names), 'column')} set aside, never to enter a panel.",
                    option=option,
                    notable=option == "keep",
                    names=names[:100],
                )
            )
    return is_gene, findings
