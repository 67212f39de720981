"""Studies with a known truth, from the finding on Data to the verdict on Results."""

import re

import pytest
from playwright.sync_api import expect

from gnr_core.reports.verdicts import LOOKS
from tests.browser.driving import serving
from tests.command import GNR


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with serving([GNR, "app", "--no-browser", "--port"], tmp_path_factory.mktemp("app")) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize(
    ("study", "answer", "finding", "levels"),
    [
        ("replicates_unmarked", None, "come from 20 patients", ("no-signal", "inconclusive")),
        ("batch_as_plate", None, "holds within batches", ("confounded",)),
        ("ct_undeclared", "qPCR cycles", "A lower Ct means more RNA", ("signal",)),
    ],
)
def test_a_trap_is_found_and_judged(server, visit, shared, study, answer, finding, levels):
    tab = visit(server.url)
    tab.upload("Expression matrix", shared / "traps" / study / "matrix.csv")
    if answer:
        tab.click(answer)
    tab.sees(finding)
    tab.click("Find a panel with the defaults")
    tab.sees("Finished after")
    tab.click("See the results")
    tab.sees("Search score")
    titles = "|".join(re.escape(LOOKS[level].title) for level in levels)
    expect(tab.main.get_by_test_id("stAlert").first).to_contain_text(re.compile(titles))
