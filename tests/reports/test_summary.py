import io

import pytest
from msgspec.structs import replace
from pypdf import PdfReader

from gnr_core import InputError, build_report
from gnr_core.reports.clinical import clinical_summary
from gnr_core.reports.scenario import Scenario, predictive_values
from gnr_core.reports.wording import RESEARCH_ONLY, percent
from gnr_core.study.findings import Finding
from tests.reports.cases import CLASSES, GENES, KINDS, annotations_of, result_of, with_class_rates


def pdf_text(result, **options):
    pdf = build_report("summary.pdf", result, annotations_of(result), **options)
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    return " ".join(page.extract_text().split())


def summary_of(result, *scenario):
    return clinical_summary(result, annotations_of(result), Scenario(*scenario))


@pytest.mark.parametrize("kind", KINDS)
def test_one_page_has_the_verdict_and_never_the_search_score(kind):
    result = result_of(kind)
    text = pdf_text(result)
    assert result.verdict in text
    assert RESEARCH_ONLY in text
    assert "search score" not in text.lower()
    assert pdf_text(replace(result, search_score=0.123, fitness=0.456)) == text
    assert ("Sensitivity" in text) == (result.held_out is not None)
    assert ("Of 1,000 patients" in text) == (result.verdict_level == "signal")


def test_a_rare_condition_has_mostly_false_alarms():
    result = with_class_rates(result_of("full"), 0.9, 0.8)
    practice = summary_of(result, 0.01).blocks[1]
    assert [score.value for score in practice.scores] == ["4%", "99.9%"]
    assert practice.table.to_numpy().tolist() == [
        ["10 truly A", "9 found", "1 missed"],
        ["990 truly B", "198 falsely flagged", "792 cleared"],
    ]
    assert "198 falsely flagged" in pdf_text(result, prevalence=0.01)


def test_the_positive_class_decides_what_sensitivity_and_direction_mean():
    result = result_of("full")
    for rates in result.held_out.classes:
        turned = replace(result, cohort=replace(result.cohort, positive=rates.name))
        accuracy, _, genes = summary_of(turned).blocks
        assert accuracy.scores[0].value == percent(rates.sensitivity)
        directions = dict(zip(genes.table["Gene"], genes.table["Direction"], strict=True))
        assert directions["G0"] == {"A": "Higher in A", "B": "Lower in B"}[rates.name]


def test_of_many_classes_any_can_be_the_condition():
    result = result_of("ten classes")
    accuracy, practice, _ = summary_of(result, None, "C").blocks
    assert list(accuracy.table["Class"]) == list("ABCDEFGHIJ")
    assert practice.text.startswith("If 10% of the patients tested are of the class C, as in this")
    cohort = replace(result.cohort, classes={"Normal": 30, "Polyp": 10, "Tumour": 20})
    assert Scenario().settled(replace(result, cohort=cohort)) == (1 / 3, "Tumour")


def test_a_call_that_is_never_made_has_no_predictive_value():
    assert predictive_values(0.0, 1.0, 0.2) == (None, 0.8)
    practice = summary_of(with_class_rates(result_of("full"), 0.0, 1.0)).blocks[1]
    assert practice.scores[0].value == "No such calls"


def test_rounding_never_claims_certainty():
    shown = [percent(share) for share in (1, 0.9999, 0.997, 0.5, 0.003, 0.0001, 0)]
    assert shown == ["100%", "over 99.9%", "99.7%", "50%", "0.3%", "under 0.1%", "0%"]


@pytest.mark.parametrize("options", [{"prevalence": 5}, {"prevalence": 0}, {"condition": "Z"}])
def test_an_impossible_scenario_is_refused(options):
    with pytest.raises(InputError):
        pdf_text(result_of("full"), **options)


def test_names_stay_text_in_the_pdf():
    text = pdf_text(result_of("awkward"))
    for name in (*GENES[:4], CLASSES["A"], "![w](x.png) $5", "正常", "[U+0E01]", "<r>a<b & c</r>"):
        assert name in text


def test_the_condition_may_be_spelt_otherwise():
    assert Scenario(0.1, " b").settled(result_of("full")) == (0.1, "B")


def test_samples_that_were_set_aside_are_counted_and_not_listed():
    text, action = "Normal tissue: 'N1', 'N2'.", "2 samples left out."
    normals = Finding(topic="samples", text=text, action=action, notable=True)
    cohort = summary_of(replace(result_of("full"), findings=(normals,))).cohort
    assert cohort.endswith("Normal tissue. 2 samples left out.")
