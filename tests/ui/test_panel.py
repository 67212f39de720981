from msgspec.structs import replace

from gnr_core.reports.downloads import DOWNLOADS
from gnr_core.reports.wording import RESEARCH_ONLY
from tests.reports.cases import CLASSES, result_of, with_class_rates
from tests.ui.showing import all_text, downloads, showing


def test_predictive_values_follow_the_prevalence_and_the_class():
    tab = showing(with_class_rates(result_of("ten classes"), 0.9, 0.8), "panel")
    assert tab.metrics()["Positive predictive value"] == "33%"
    tab.set("selectbox", "Class to test for", "D").set("number_input", "Prevalence", 1.0)
    assert tab.metrics()["Positive predictive value"] == "4%"
    assert "If 1% of the patients tested are of the class D." in tab.texts("markdown")


def test_presenting_shows_the_summary_alone():
    tab = showing(result_of("awkward"), "panel").click("Present")
    assert len(tab.app.tabs) == len(tab.app.get("plotly_chart")) == 0
    text = all_text(tab)
    assert f"tell {CLASSES['B']} from {CLASSES['A']}?" in text
    assert RESEARCH_ONLY in text
    assert "search score" not in text.lower()
    assert len(tab.click("Stop presenting").app.tabs) == 5


def test_files_are_offered_only_when_nothing_is_pending():
    result = result_of("untested")
    tab = showing(result, "panel")
    assert {each.title for each in DOWNLOADS.values()} <= set(downloads(tab))
    assert tab.metrics() == {}
    assert downloads(showing(replace(result, pending=("More",)), "panel")) == []


def test_a_platform_file_names_the_probes_until_it_is_removed():
    tab = showing(result_of("untested"), "panel")
    tab.upload("just words\n", "notes.txt", "Platform")
    assert "no header row" in tab.texts("error")[0]
    tab.upload("ID,Gene Symbol\nG0,TP53\n", "probes.csv", "Platform")
    assert "tumor protein p53" in all_text(tab.refreshed().open("panel"))
    assert "tumor protein p53" not in all_text(tab.click("Remove the platform file"))
