"""Named reference genes, faint genes, and each gene's figures for the bench."""

import io
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gnr_core import InputError, Settings, analyse, annotate, build_report, predict
from gnr_core.cli.arguments import build_parser, settings_of
from gnr_core.reports.gene_table import bench_section
from gnr_core.study import check_study
from tests.prediction.cohorts import blank, changed, cohort, fit, only, prognostic
from tests.synthetic import planted, quick

FAST = {"algorithm": "none", "refine": False, "runs": 1, "size": 5}


def panel_of(data, **changes):
    result = analyse(data, quick(**FAST | {"validate": False} | changes), jobs=1)
    return result, pd.read_csv(io.BytesIO(build_report("panel.csv", result)), index_col="gene")


def test_fold_changes_and_discovery_rates_are_scipys():
    data = cohort(1, 40, 2)
    result, panel = panel_of(data, validate=True)
    own, rest = (data.X[(data.y == result.cohort.positive) == side] for side in (True, False))
    rates = pd.Series(stats.false_discovery_control(stats.f_oneway(own, rest).pvalue), data.genes)
    assert np.log(panel.fdr.tolist()) == pytest.approx(np.log(rates[panel.index].tolist()))
    for gene, row in panel.iterrows():
        welch = stats.ttest_ind(own[gene], rest[gene], equal_var=False).confidence_interval()
        assert (row.fold_change_low, row.fold_change_high) == pytest.approx(np.exp2(welch))
        assert row.abundance == pytest.approx(data.X[gene].mean())
    found = [each[0].gene for each in result.stability.substitutes.values() if each]
    assert panel.substitute.dropna().tolist() == found != []


def test_counts_give_the_ratio_of_their_shares_and_a_patient_counts_once():
    data = cohort(1, 40, 2, "counts")
    result, panel = panel_of(data)
    shares = 1e6 * data.X.div(data.X.sum(axis=1), axis=0)[panel.index]
    positive = data.y == result.cohort.positive
    ratios = shares[positive].mean() / shares[~positive].mean()
    assert panel.fold_change.tolist() == pytest.approx(ratios.tolist())
    assert panel.abundance.tolist() == pytest.approx(shares.mean().tolist())
    twice = replace(
        data,
        values=np.tile(data.values, (2, 1)),
        labels=data.labels * 2,
        samples=tuple(f"x{row}" for row in range(80)),
        sheet={"patient": data.samples * 2},
    )
    again = panel_of(twice)[1].loc[panel.index]
    assert np.log(again.fdr.tolist()) == pytest.approx(np.log(panel.fdr.tolist()))
    assert again.fold_change_low.tolist() == pytest.approx(panel.fold_change_low.tolist())


def test_z_scores_have_no_fold_change_and_no_abundance():
    panel = panel_of(changed(cohort(1, 40, 2), stats.zscore))[1]
    assert panel[["fold_change", "abundance"]].isna().all(axis=None) and panel.fdr.min() < 0.01


@pytest.mark.parametrize(("changes", "effect"), [({}, "Hazard"), ({"measurement": "dose"}, "Corr")])
def test_other_outcomes_have_their_own_effect(changes, effect):
    result, panel = panel_of(prognostic(1), **changes)
    table = bench_section(result, annotate(result.panel, offline=True)).table
    assert table.columns[2].startswith(effect) and panel.fdr.min() < 0.01


def test_named_reference_genes_are_used_and_stay_out_of_the_panel():
    model = fit(cohort(1, kind="counts"), reference_genes=["g50", "G0"], validate=True)
    assert model.reference_genes == ("G50", "G0") and "G0" not in model.genes
    new = only(cohort(2, kind="counts"), model.measured_genes)
    deeper = predict(model, changed(new, lambda values: 7 * values))
    assert deeper.probabilities == pytest.approx(predict(model, new).probabilities)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reference_genes": ["G50", "ACTB"]}, "no gene named"),
        ({"reference_genes": ["G50", "G399"]}, "most samples have no value"),
        ({"reference_genes": ["G60"]}, "no reference gene has a value in 1 sample"),
        ({"reference_genes": ["G50"], "require": ["g50"]}, "cannot be in a panel too"),
    ],
)
def test_unfit_reference_genes_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        fit(blank(cohort(1, kind="counts"), [0], ["G60"]), **changes)


@pytest.mark.parametrize(
    ("text", "value"), [("4", 4), ("A, B", ("A", "B")), ("2597", ("2597",)), ('["7"]', ("7",))]
)
def test_reference_genes_are_a_count_or_names(text, value):
    words = ["run", "m.csv", "--out=x", f"--reference-genes={text}"]
    settings = settings_of(build_parser().parse_args(words))
    assert settings.reference_genes == value
    assert msgspec.json.decode(msgspec.json.encode(settings), type=Settings) == settings


def test_faint_genes_are_left_out_of_a_transcriptome_only():
    means = np.where(np.arange(6000) < 50, 2.0, 2000.0) * np.ones((20, 1))
    means[:5, 0] = 500  # On in a few samples.
    counts = np.random.default_rng(0).poisson(means).astype(float)
    data = replace(planted(20, 6000), values=counts, assay="counts")

    def aside(data, **changes):
        settings = Settings(**{"skip_faint": True} | changes)
        return np.flatnonzero(~check_study(data, settings).training.is_gene).tolist()

    assert aside(data) == list(range(1, 50))
    assert not aside(data, skip_faint=False) and not aside(data, restrict=data.genes[:99])
    assert not aside(only(changed(data, lambda x: np.where(x > 1000, 20 * x, x)), data.genes[:800]))
