import pytest

from gnr_core.data.gene_table import current_symbols


@pytest.mark.parametrize(
    ("names", "symbols"),
    [
        (["tp53", "ENSG00000091831.22", "MLL2x"], ["TP53", "ESR1", None]),
        (["SEPT9", "HER2"], ["SEPTIN9", "ERBB2"]),
        (["HER2", "ERBB2"], [None, "ERBB2"]),
        (["7157", "100506376"], ["TP53", "TTLL10-AS1"]),
        (["1", "2", "3"], [None] * 3),
    ],
)
def test_names_lead_to_the_current_symbol_only_where_that_is_sure(names, symbols):
    assert current_symbols(names) == symbols
