"""Genes that a new file has under an old or other name, or another kind of identifier."""

from collections import Counter
from dataclasses import replace

from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import locate_genes, without_copy_number
from gnr_core.data.gene_table import current_symbols
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.phrases import counted, quoted
from gnr_core.prediction.library import library_genes


def under_model_names(model: PanelModel, data: Dataset) -> tuple[Dataset, list[str]]:
    """The data with such genes named as the model names them, and notes that say so."""
    if (locate_genes(model.measured_genes, data.genes) >= 0).all():
        return data, []
    if not (renamed := _other_names(_genes_of(model), data.genes)):
        return data, []
    pairs = [
        f"{quoted(theirs)} for {quoted(ours)}"
        for theirs, ours in renamed.items()
        if ours in model.measured_genes
    ]
    if others := len(renamed) - len(pairs):
        pairs.append(f"{counted(others, 'gene')} outside the panel")
    note = f"Taken under another name of the same human gene: {', '.join(pairs)}."
    return replace(data, genes=tuple(renamed.get(gene, gene) for gene in data.genes)), [note]


def _genes_of(model: PanelModel) -> list[str]:
    """All that the model knows by name. The more there are, the fewer can pass for an alias."""
    profile = profile_of(model)
    parts = (model.transform.levelling, profile.landmarks, profile.sketches)
    library = library_genes(profile.library)[0] if profile.library else ()
    others = [gene for part in parts if part for gene in part.genes]
    return list(dict.fromkeys([*model.measured_genes, *others, *library]))


def _other_names(ours: list[str], theirs: tuple[str, ...]) -> dict[str, str]:
    """Their name to ours, where each side has the gene just once."""
    columns = locate_genes(ours, theirs)
    taken, free = set(columns.tolist()), {}
    symbols = current_symbols(without_copy_number(theirs))
    counts = Counter(symbols)
    for column, symbol in enumerate(symbols):
        if symbol and counts[symbol] == 1 and column not in taken:
            free[symbol] = theirs[column]
    counts = Counter(symbols := current_symbols(without_copy_number(ours)))
    return {
        free[symbol]: name
        for name, symbol, column in zip(ours, symbols, columns, strict=True)
        if column < 0 and symbol in free and counts[symbol] == 1
    }
