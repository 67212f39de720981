from types import SimpleNamespace

from gnr_core.annotation import annotate
from gnr_core.reports.tables import panel_gmt


def test_mouse_genes_do_not_turn_into_human_ones():
    result = SimpleNamespace(verdict_level="no-signal", cohort=SimpleNamespace(source="mice.csv"))
    known = annotate(["Trp53", "Cd4", "ENSG00000123374"], offline=True)
    assert (
        panel_gmt(result, known)
        == b"GNR_PANEL\tFound in mice.csv. Verdict: No signal\tTrp53\tCd4\tCDK2\n"
    )
