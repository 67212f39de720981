import csv
import io
import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from scipy.stats import ranksums

from gnr_core import Comparison, InputError, Lineup, compare
from gnr_core.analysis import Analysis
from gnr_core.cli import main
from gnr_core.comparison import Contest
from gnr_core.comparison.figures import curve_figures
from gnr_core.comparison.measures import holm, rank_sum
from gnr_core.comparison.report import FILES
from gnr_core.comparison.tables import curves_table, finding
from gnr_core.execution.compute import Compute, execute
from gnr_core.execution.progress import Progress
from gnr_core.storage.journal import Journal
from gnr_core.tasks import Inline
from tests.synthetic import planted, write_csv

DATA = planted(30, 40, effect=0.8)
SMALL = {"budget": 210, "runs": 3, "folds": 3, "repeats": 1}
LINEUP = Lineup(
    presets=("rbnro-de", "nro", "gnr", "recommended"),
    filters=("relief", "anova"),
    filters_alone=("anova",),
    filter_sizes=(10, 20),
    classifiers=("svm",),
    random=True,
    rivals=("sfo",),
    **SMALL,
)


@pytest.fixture(scope="module")
def comparison():
    return compare(DATA, LINEUP, jobs=1)


def test_searches_get_equal_evaluations_and_the_others_no_more_runs_than_they_need(comparison):
    spent = {e.name: [run.evaluations for run in e.runs] for e in comparison.methods}
    assert max(spent.pop("Recommended")) <= 210
    assert spent.pop("Linear SVM, all genes") == []
    assert spent.pop("ANOVA F alone, 10 genes") == spent.pop("ANOVA F alone, 20 genes") == [1]
    assert list(spent.values()) == [[210] * 3] * 6  # Relief is the reference's own filter.
    assert comparison.methods[-1].held_out.fold_sizes == (40, 40, 40)


def test_the_default_budget_cuts_no_preset_short():
    lineup = Lineup(presets=("rbnro-de", "gnr"))
    assert lineup.evaluations == 500 * 30
    assert [each.settings.generations for each in lineup.methods()] == [375, 30]


def test_every_method_has_the_same_folds():
    estimates = [
        Analysis(DATA, each.settings).validation.run(Inline()) for each in LINEUP.methods()
    ]
    assert len({tuple(fold.samples for fold in each.folds) for each in estimates}) == 1


def test_different_fitnesses_share_neither_an_axis_nor_a_test(comparison):
    groups = [{line.name for line in each.data} for each in curve_figures(comparison).values()]
    assert [len(group) for group in groups] == [5, 1, 1]
    tested = {test.method for test in comparison.tests if test.measure == "fitness"}
    assert tested == groups[0] - {comparison.methods[0].name}
    assert "Recommended" not in {t.method for t in comparison.tests if t.measure == "search_score"}


def test_a_mean_curve_never_rises_and_ends_at_the_mean_fitness(comparison):
    entries = {entry.name: entry for entry in comparison.methods}
    for name, curve in curves_table(comparison).groupby("method"):
        assert (np.diff(curve.mean_fitness) <= 0).all() and curve.evaluations.iloc[-1] == 210
        final = np.mean([run.fitness for run in entries[name].runs])
        assert curve.mean_fitness.iloc[-1] == pytest.approx(final)


def test_rank_sum_and_holm():
    first, second = np.random.default_rng(0).normal([[0.5], [0]], size=(2, 60))
    higher, p = rank_sum(first, second)
    assert higher == pytest.approx(np.mean(first[:, None] > second))
    assert p == pytest.approx(ranksums(first, second).pvalue, rel=0.02)
    assert rank_sum([0.3, 0.3], [0.1 + 0.2] * 2) == (0.5, 1.0)
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_findings_say_who_is_better_and_that_folds_are_only_a_guide(comparison):
    tests = {(test.measure, test.method): test for test in comparison.tests}
    assert tests["size", "GNR, as published"].superiority < 0.5  # Its 5 genes are fewer.
    sure = {key: msgspec.structs.replace(test, p_holm=0.01) for key, test in tests.items()}
    assert finding(sure["size", "GNR, as published"]) == "Reference worse"
    assert "a guide only" in finding(sure["held_out", "NRO"])


def test_a_stop_keeps_whole_methods_and_resuming_on_two_workers_ends_the_same(comparison, tmp_path):
    class Impatient(Progress):
        def advance(self, searches):
            super().advance(searches)
            if self.counts()[1] == 14:
                self.stop()

    contest, path = Contest(DATA, LINEUP), tmp_path / "tasks.jsonl"
    stopped = execute(contest, Impatient(), compute=Compute(1), journal=Journal(path))
    assert stopped.stopped and stopped.methods == comparison.methods[:2]
    assert "Sailfish" in stopped.notes[0]
    progress = Progress()
    assert execute(contest, progress, compute=Compute(2), journal=Journal(path)) == comparison
    assert progress.counts()[1] == contest.n_searches == len(path.read_text().strip().splitlines())


def test_users_text_stays_text():
    genes = tuple(f"=G{i}" for i in range(DATA.n_genes))
    data = replace(DATA, genes=genes, source="<img src=x>.csv")
    comparison = compare(data, Lineup(presets=("nro",), budget=100, runs=1, validate=False))
    page = FILES["comparison.html"](comparison).decode().partition("<body>")[2]
    assert "&lt;img src=x&gt;.csv" in page and "src=x>" not in page and "<script src" not in page
    (run,) = csv.DictReader(io.StringIO(FILES["runs.csv"](comparison).decode()))
    assert run["panel"].startswith("'=G")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"presets": ()}, "at least one"),
        ({"rivals": ("psoo",)}, "no rival named 'psoo'"),
        ({"budget": 0}, "'budget'"),
        ({"runs": 0}, "'runs'"),
        ({"classifiers": ("svm",), "validate": False}, "held-out"),
        ({"filters_alone": ("anova",)}, "50 genes cannot come from"),
    ],
)
def test_an_impossible_comparison_is_refused_by_name(changes, words):
    with pytest.raises(InputError, match=words):
        Contest(DATA, Lineup(**changes))


def test_the_command_writes_resumes_and_refuses(tmp_path, capsys):
    out = tmp_path / "out"
    command = ["compare", str(write_csv(DATA, tmp_path / "m.csv")), "--out", str(out)]
    command += ["--presets", "NRO,rbnro-de", "--classifiers", "all"]
    command += [f"--{name}={value}" for name, value in SMALL.items()]
    assert main(command) == 0
    assert "Rank-sum tests against NRO" in capsys.readouterr().out
    saved = {name: (out / name).read_bytes() for name in (*FILES, "tasks.jsonl")}
    assert json.loads(saved["comparison.json"])["format_version"] == 2
    assert len(msgspec.json.decode(saved["comparison.json"], type=Comparison).methods) == 6

    assert main(command) == 0
    capsys.readouterr()
    for more, words in (("--seed=1", "other settings (seed)"), ("--rivals=x", "no rival")):
        assert main([*command, more]) == 2
        (message,) = capsys.readouterr().err.splitlines()
        assert words in message
    assert saved == {name: (out / name).read_bytes() for name in saved}
