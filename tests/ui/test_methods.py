"""Choosing methods on the Setup page, and comparing them."""

import pytest

from gnr_core.comparison.report import FILES
from gnr_core.config.catalogue import PROTOCOL
from gnr_ui.widgets import starting
from tests.synthetic import planted, write_csv
from tests.ui.driving import PATIENCE_SECONDS, Tab


@pytest.fixture
def tab(tmp_path):
    return Tab().upload(write_csv(planted(24, 30, effect=1), tmp_path / "m.csv").read_text())


@pytest.fixture
def asked(tab, monkeypatch):
    """The settings that the Setup page would start now."""
    started = []
    monkeypatch.setattr(starting, "start_analysis", lambda *given: started.append(given[-1]))
    tab.open("setup")
    return lambda: tab.click("Find a panel") and started.pop()


def labels(tab):
    return {each.label for each in tab.app.number_input}


def test_every_way_of_sizing_reaches_the_settings(tab, asked):
    tab.set("number_input", "Genes in the", 3).set("selectbox", "Panel size", "own")
    assert (asked().sizes, asked().encoding) == ((), "threshold")
    tab.set("selectbox", "Panel size", "protocol")
    assert (asked().sizes, asked().runs) == (PROTOCOL["sizes"], PROTOCOL["runs"])
    tab.set("selectbox", "Panel size", "range").set("number_input", "To", 4)
    assert asked().sizes == (2, 3, 4)
    assert "from 9 to 4 is empty" in tab.set("number_input", "From", 9).texts("error")[0]
    tab.set("selectbox", "Panel size", "one")
    assert asked().sizes == (3,)


def test_only_what_the_method_uses_is_shown_and_conflicts_are_named(tab, asked):
    assert "Crossover rate" in labels(tab) and "DE weight" not in labels(tab)
    tab.set("selectbox", "Search algorithm", "rbnro-de").set("selectbox", "Filter", "none")
    assert labels(tab) & {"Crossover rate", "DE weight", "Genes that pass the filter"} == {
        "DE weight"
    }
    assert (
        "'population' of at least 4" in tab.set("number_input", "Population", 3).texts("error")[0]
    )
    tab.set("number_input", "Population", 5).set("number_input", "Patience", 0)
    assert (asked().algorithm, asked().filter, asked().patience) == ("rbnro-de", "none", None)


def test_several_sizes_bring_the_protocols_table(tab):
    tab.open("setup").set("radio", "Method", "gnr").set("selectbox", "Panel size", "range")
    tab.set("number_input", "To", 3).set("checkbox", "Test on held-out", False).analyse()
    (table,) = tab.open("results").app.dataframe
    assert table.value["Genes"].tolist() == ["2", "3"]
    assert {"Worst run", "Worst generation"} < set(table.value)


def test_a_comparison_outlives_a_refresh(tab):
    assert Tab().open("compare").links() == ["Go to Data"]
    assert "at least one" in tab.open("compare").set("multiselect", "Presets", []).texts("error")[0]
    tab.set("multiselect", "Presets", ["nro"]).set("checkbox", "Random search", True)
    tab.set("number_input", "Evaluations", 100).set("number_input", "Runs", 2).click("Compare")
    assert tab.visitor.comparison.wait(PATIENCE_SECONDS)
    tab = tab.refreshed().open("compare")
    assert tab.app.table[0].value["Method"].tolist() == ["NRO", "Random search"]
    assert [each.proto.label for each in tab.app.get("download_button")] == list(FILES)


def test_a_running_comparison_holds_up_setup_until_it_is_stopped(tab):
    tab.open("compare").set("number_input", "Runs", 1000).set("number_input", "Evaluations", 10**6)
    job = tab.click("Compare").visitor.comparison
    try:
        assert tab.open("setup").links() == ["Go to Compare"]
        tab.open("compare").click("Stop")
        assert job.wait(PATIENCE_SECONDS)
    finally:
        job.stop()
    assert "stopped before its first method" in tab.run().texts("info")[0]


def test_reference_genes_can_be_named_or_counted():
    tab = Tab().open("data").upload(planted().X.assign(group=planted().y).to_csv()).open("setup")
    for typed, expected in (("G20, G21", ("G20", "G21")), ("3", 3), ("", 0)):
        tab.set("text_input", "Reference genes", typed)
        assert tab.visitor.planned[0].settings.reference_genes == expected
