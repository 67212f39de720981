"""Genes whose name a file repeats. The reader numbers such copies by position alone."""

import hashlib
import re
from collections.abc import Sequence

from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import locate_genes
from gnr_core.errors import InputError
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.phrases import listed

_NUMBER = re.compile(r"_[1-9]\d*$")
_READERS_NOTE = "repeated gene name"


def order_hash(genes: Sequence[str]) -> bytes:
    return hashlib.sha256("\n".join(genes).encode()).digest()[:12]


def with_copies(names: Sequence[str], genes: Sequence[str]) -> tuple[str, ...]:
    """Those of the names that are one of several, such as `TP53` and `TP53_1`, among the genes."""
    known = set(genes)
    firsts = {gene[:-2] for gene in genes if gene.endswith("_1")} & known
    return tuple(name for name in names if name in firsts or _NUMBER.sub("", name) in firsts)


def check_copies(model: PanelModel, data: Dataset) -> list[str]:
    """Refuse measured genes that may be another copy than in training, and note the other copies.

    The data must have all of the model's measured genes.
    """
    columns = locate_genes(model.measured_genes, data.genes).tolist()
    spelt = {gene: data.genes[at] for gene, at in zip(model.measured_genes, columns, strict=True)}
    here, trained = with_copies(list(spelt.values()), data.genes), profile_of(model).repeated
    numbered = any(_READERS_NOTE in note for note in data.notes)
    by_position = [gene for gene, name in spelt.items() if numbered and name in here]
    if not (concerned := list(dict.fromkeys([*by_position, *trained]))):
        return []
    if profile_of(model).gene_order == order_hash(data.genes):
        return [
            f"Several genes share a name with {listed(concerned, 50)}. The copies were taken to be "
            "in the same order as in training, as all other genes are."
        ]
    # The first copy has no number, so whichever is left alone passes for it. In a file of just
    # the model's genes, someone has chosen it.
    left_alone = [
        gene
        for gene in trained
        if spelt[gene] not in here and not _NUMBER.search(gene) and data.n_genes > len(spelt)
    ]
    if doubtful := by_position + left_alone:
        raise InputError(
            f"In {data.source} it is unclear which values belong to {listed(doubtful, 50)}: the "
            "name is repeated, here or in the training data, and only their order tells copies "
            "apart. Give all genes in the training data's order, or write the names out as "
            "training numbered them (NAME, NAME_1, NAME_2), each copy once."
        )
    return [
        f"In training, several genes shared a name with {listed(concerned, 50)}. Make sure that "
        "the same probe or transcript was measured."
    ]
