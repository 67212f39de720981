"""Changing how files are read, on the Data page."""

from dataclasses import replace

import numpy as np
import pytest

from gnr_core.reports.overview import MOST_BOXES, distribution_figure, gaps_figure, overview
from gnr_core.reports.spreadsheets import dataset_csv
from gnr_ui.widgets import starting
from tests.reading.test_formats import workbook
from tests.reading.test_tables import CLASSES, COLUMNS, ROWS, SHEET, VALUES
from tests.synthetic import planted
from tests.ui.driving import Tab

IGNORE = "Samples, genes or other columns"


def showing(data):
    return Tab().upload(b"".join(dataset_csv(data)))


def test_a_small_class_can_be_left_out_merged_and_restored():
    tab = showing(replace(planted(12, 6), labels=tuple("AAAABBBBCCCD")))
    assert "'D'" in tab.texts("warning")[0]
    tab.click("Leave out the small class")
    assert tab.visitor.study.data.classes == {"A": 4, "B": 4, "C": 3}
    assert tab.texts("warning") == []

    tab.widget("multiselect", "Classes to change").set_value(["B", "C"])
    tab.click("Merge or rename")
    assert tab.visitor.study.data.classes == {"A": 4, "B + C": 7}
    tab.widget("multiselect", "Classes to change").set_value(["B + C"])
    tab.widget("text_input", "New name").set_value("Rest")
    tab.click("Merge or rename")
    assert tab.visitor.study.data.classes == {"A": 4, "Rest": 7}
    assert tab.click("Restore the classes").metrics()["Classes"] == "4"


def test_another_class_column_ends_the_renaming():
    tab = showing(replace(planted(8, 6), labels=tuple("AAABBBCD"), sheet={}))
    tab.click("Leave out the small classes").set("selectbox", "Source of the classes", "none")
    assert tab.visitor.study.options.rename_classes == ()
    assert tab.visitor.study.data.classes == {}


def test_an_outlier_is_named_and_can_be_left_out():
    data = planted(20, 30)
    data.values[7] += 9
    tab = showing(data)
    assert any(f"others: '{data.samples[7]}'." in text for text in tab.texts("caption"))
    assert tab.click("Leave out 1 ringed sample").metrics()["Samples"] == "19"
    assert tab.widget("multiselect", IGNORE).value == [data.samples[7]]
    assert tab.set("multiselect", IGNORE, []).metrics()["Samples"] == "20"


def test_setup_and_the_quick_start_take_the_transform(monkeypatch):
    started = []
    monkeypatch.setattr(starting, "start_analysis", lambda *given: started.append(given[-1]))
    tab = showing(planted(12, 6)).set("selectbox", "Transform", "arcsinh")
    tab.click("Find a panel with the defaults")
    assert [settings.transform for settings in started] == ["arcsinh"]
    assert any("log-like scale" in text for text in tab.texts("caption"))
    assert tab.open("setup").widget("selectbox", "Transform").value == "arcsinh"


def test_a_transform_that_does_not_fit_is_refused():
    data = planted(12, 6)
    data.values[:3, 2] = -1
    (message,) = showing(data).set("selectbox", "Transform", "log-cpm").texts("error")
    assert "negative values" in message


def test_a_question_shows_the_names_and_its_answer_can_be_changed():
    tab = Tab().upload(",a,b,c\nd,1,2,3\ne,4,5,6\n")
    assert "rows ('d', 'e') or its columns ('a', 'b', 'c')" in tab.texts("warning")[0]
    assert tab.set("selectbox", "Orientation", "genes-in-rows").metrics()["Samples"] == "3"
    assert tab.set("selectbox", "Orientation", "samples-in-rows").metrics()["Samples"] == "2"


def test_a_refusal_offers_the_control_that_it_names():
    tab = Tab().upload(ROWS.replace("4.25", '"4,250"'))
    assert "decimal mark" in tab.texts("error")[0]
    assert tab.set("selectbox", "Decimal mark", "point").visitor.study.data.values[1, 1] == 4250


def test_a_workbook_can_be_its_own_sheet():
    tab = Tab().upload(workbook(samples=SHEET, counts=COLUMNS), "study.xlsx")
    data = tab.click("The sheet is in the same file").visitor.study.data
    assert (data.values.tolist(), data.labels) == (VALUES, CLASSES)


def test_boxes_and_gaps_come_from_each_samples_own_values():
    data = planted(200, 101)
    data.values[3, :20] = data.values[5] = np.nan
    view = overview(data, "none")
    rows = [0, 3]
    expected = np.nanquantile(data.values[rows], [0.05, 0.25, 0.5, 0.75, 0.95], axis=1).T
    assert view.quantiles[rows] == pytest.approx(expected)
    assert gaps_figure(data, view).data[0].y[:3] == pytest.approx([1, 20 / 101, 0])
    assert sum(len(box.x) for box in distribution_figure(data, view).data) == MOST_BOXES


def test_a_small_class_that_keeps_together_is_not_outlying():
    data = planted(40, 30)
    data.values[:3] += 9
    assert overview(data, "none").outliers == ()
