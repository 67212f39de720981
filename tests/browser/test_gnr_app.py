"""The app as `gnr app` serves it, from a folder that has nothing to do with the project."""

import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser.driving import serving
from tests.command import GNR
from tests.synthetic import planted, write_csv


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with serving([GNR, "app", "--no-browser", "--port"], tmp_path_factory.mktemp("app")) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


def test_a_deep_link_opened_first_gets_the_whole_app(server, visit):
    tab = visit(f"{server.url}/results")
    tab.sees("There is no data yet")
    tab.main.get_by_role("link", name="Go to Data").click()
    tab.sees("Or try an example")


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's socket tables")
def test_it_listens_on_loopback_only(server):
    assert server.listening_addresses() == {"127.0.0.1"}


def test_from_an_upload_through_a_refresh_and_stop_to_a_download(server, visit, tmp_path):
    data = planted(n_samples=60, n_genes=400, effect=4.0)
    tab = visit(server.url)
    tab.upload("Expression matrix", write_csv(data, tmp_path / "cohort.csv"))
    tab.sees("How it was read")
    expect(tab.main.get_by_test_id("stMetricValue")).to_have_text(["60", "400", "2", "0"])

    tab.click("Continue to Setup")
    tab.fill("Genes in the panel", 4)
    tab.choose("Advanced")
    # Too many searches to end before the stop, each short enough to add a line soon.
    for label, count in (("Runs", 1000), ("Generations", 50), ("Patience", 50)):
        tab.fill(label, count)
    tab.fill("Population", 10_000)
    tab.click("Find a panel")

    tab.changed_curves("final_curves", tab.curves("final_curves"))
    tab.page.reload()
    tab.sees("Best panel so far (class separation")
    tab.changed_curves("final_curves", tab.curves("final_curves"))

    stranger = visit(f"{server.url}/run")
    stranger.sees("There is no data yet")

    tab.open("Setup")
    expect(tab.field("Genes in the panel")).to_have_value("4")
    tab.open("Run")
    tab.click("Stop")
    tab.sees("Stopped after")
    shown = tab.main.locator("p", has_text="Best panel:").inner_text()
    panel = shown.removeprefix("Best panel: ").split(", ")

    tab.open("Panel")
    tab.page.reload()
    rows = tab.download_csv("Download the panel")
    assert [row["gene"] for row in rows] == panel
    assert len(panel) == 4
    found = {row["gene"]: row["highest_in"] for row in rows}.items()
    assert found & {("G0", "A"), ("G1", "B")}


def test_an_example_reaches_its_results_in_three_clicks_and_replays(server, visit):
    tab = visit(server.url)
    tab.click("Leukaemia")
    tab.click("Find a panel with the defaults")
    tab.click("See the results")
    tab.sees("Better than chance")
    tab.sees("Held-out balanced accuracy")

    tab.open("Panel")
    rows = tab.download_csv("Download the panel")
    assert len(rows) == 5
    for row in rows:
        assert row["name"] == f"made-up gene {row['symbol']}"
        tab.sees(row["summary"])

    tab.open("Run")
    tab.choose("Replay generation by generation")
    tab.sees("Best at generation 1:")
    first = tab.curves("replay")
    tab.main.locator(".updatemenu-button", has_text="Play").click()
    assert tab.changed_curves("replay", first) != first


def test_the_survival_example_reaches_its_results_in_three_clicks_and_then_the_pdf(server, visit):
    tab = visit(server.url)
    tab.click("Breast cancer")
    tab.click("Find a panel with the defaults")
    tab.click("See the results")
    tab.sees("Held-out C-index")
    tab.sees("High risk")
    tab.click("See the genes")
    genes = [row["gene"] for row in tab.download_csv("Download the panel")]
    tab.choose("Clinician's summary")
    with tab.page.expect_download() as download:
        tab.click("Summary (PDF)")
    text = " ".join(PdfReader(download.value.path()).pages[0].extract_text().split())
    assert len(genes) == 5 and all(words in text for words in (*genes, "High risk", "3 years"))


def test_two_tabs_a_typed_prevalence_and_a_double_click(server, visit, tmp_path):
    def run(tab, name, n_samples):
        tab.upload("Expression matrix", write_csv(planted(n_samples), tmp_path / name))
        expect(tab.main.get_by_role("heading", name=name)).to_be_visible()
        tab.settle()
        tab.click("Find a panel with the defaults")
        tab.sees("Finished after")

    first = visit(server.url)
    run(first, "first.csv", 24)
    second = visit(first.page.url)
    second.open("Data")
    second.choose("Change the files")
    run(second, "second.csv", 30)
    first.click("See the results")
    first.click("See the genes")
    first.sees("What the genes are")
    first.page.reload()
    first.sees("24 samples")

    first.choose("Clinician's summary")
    for percent in ("3", "7"):
        first.field("Prevalence").fill(percent)
        with first.page.expect_download() as download:
            first.click("Summary (PDF)")
        assert f"If {percent}% of" in PdfReader(download.value.path()).pages[0].extract_text()

    second.open("History")
    second.main.get_by_role("button", name="Delete").first.click()
    dialog = second.page.get_by_role("dialog")
    expect(dialog).to_contain_text("second.csv")
    dialog.get_by_role("button", name="Delete for good").dblclick(delay=80)
    expect(second.main).not_to_contain_text("second.csv")
    second.page.reload()
    second.sees("first.csv")


def test_names_stay_text(server, visit, tmp_path):
    data = planted(n_samples=20, n_genes=5)
    classes = {"A": "<b>ill</b>", "B": "**well** :smile:"}
    genes = ("![x](x.png)", "<a href='x'>y</a>", "$x^2$ -> :red[z]", "www.x.test", ":material/add:")
    data = replace(data, genes=genes, labels=tuple(classes[name] for name in data.labels))
    tab = visit(server.url)
    tab.upload("Expression matrix", write_csv(data, tmp_path / "_my_ `file`.csv"))
    expect(tab.main.get_by_role("heading", name="_my_ `file`.csv")).to_be_visible()
    expect(tab.main.locator(".legendtext")).to_have_text(sorted(classes.values()))

    tab.click("Find a panel with the defaults")
    line = tab.main.locator("p", has_text="Best panel:")
    shown = line.inner_text().replace("\u2060", "").removeprefix("Best panel: ")
    assert sorted(shown.split(", ")) == sorted(genes)
    assert line.locator("a, img").count() == 0

    tab.open("Panel")
    titles = tab.main.locator(".st-key-genes .annotation-text")
    expect(titles).to_have_count(2 * len(genes))  # A name and an effect size each.
    assert set(genes[:3]) <= set(titles.all_text_contents())
