from gnr_core.annotation import annotate
from gnr_core.reports.tables import panel_gmt
from tests.reports.cases import result_of


def test_mouse_genes_do_not_turn_into_human_ones():
    known = annotate(["Trp53", "Cd4", "ENSG00000123374"], offline=True)
    assert panel_gmt(result_of("untested"), known) == (
        b"GNR_PANEL\tFound in planted.csv to tell A from B. Verdict: Untested\tTrp53\tCd4\tCDK2\n"
    )
