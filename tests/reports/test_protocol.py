import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from gnr_core import analyse
from gnr_core.cli import main
from gnr_core.reports.protocol import HEADINGS, sizes_figure, sizes_table, t_interval
from tests.search.test_svm import oracle
from tests.synthetic import planted, quick, write_csv

DATA = planted(31, 40, 3, effect=1.0)


def test_the_table_follows_the_runs_and_scikit_learn():
    result = analyse(DATA, quick("gnr", sizes=(2, 4), runs=5, validate=False))
    table, y = sizes_table(result), np.unique(DATA.y, return_inverse=True)[1]
    assert list(table) == list(HEADINGS) and table["size"].tolist() == [2, 4]
    for row in table.itertuples():
        scores = [run.search_score for run in result.runs if run.size == row.size]
        assert (row.best, row.average, row.worst) == (max(scores), np.mean(scores), min(scores))
        assert row.worst_generation < row.worst
        values = DATA.X[row.panel.split("; ")].to_numpy()
        calls = oracle((values - values.mean(0)) / values.std(0), y, 1e-7)[0]
        expected = precision_recall_fscore_support(y, calls, average="weighted", zero_division=0)
        assert (row.precision, row.recall, row.f1) == pytest.approx(expected[:3])
    assert list(sizes_figure(table).data[1].y) == table.average.tolist()


def test_the_t_interval():
    scores = [0.8, 0.85, 0.9, 0.82]
    expected = stats.t.interval(0.95, 3, np.mean(scores), stats.sem(scores))
    assert t_interval(scores) == pytest.approx(expected)
    assert t_interval([1.0, 1.0]) == (1.0, 1.0)
    assert np.isnan(t_interval([0.9])).all()


def test_a_fitness_that_is_no_error_rate_has_no_worst_generation():
    result = analyse(DATA, quick(sizes=(2, 3), validate=False))
    assert "worst_generation" not in sizes_table(result)


@pytest.mark.parametrize("sizes", ["2-4", "3"])
def test_the_command_gives_the_table_for_several_sizes(sizes, tmp_path, capsys):
    command = ["run", str(write_csv(DATA, tmp_path / "m.csv")), "--out", str(tmp_path / "out")]
    command += ["--preset=gnr", "--population=20", "--no-validate", "--offline", "--sizes", sizes]
    assert main(command) == 0
    path, printed = tmp_path / "out/sizes.csv", "Worst generation" in capsys.readouterr().out
    assert path.exists() == printed == (sizes == "2-4")
    assert not printed or pd.read_csv(path)["size"].tolist() == [2, 3, 4]
