import csv
import json
import signal
import subprocess
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from gnr_core import read_dataset
from gnr_core.cli import main
from gnr_core.reading.examples import EXAMPLES
from tests.command import GNR, gnr
from tests.synthetic import planted, write_csv

QUICK = ["--runs", "2", "--repeats", "1", "--population", "20", "--offline"]


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in a folder that holds data.csv."""
    monkeypatch.chdir(tmp_path)
    write_csv(planted(), tmp_path / "data.csv")

    def call(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return call


def test_the_installed_command_runs_an_example_from_any_folder(tmp_path):
    done = gnr("run", EXAMPLES[0].matrix, "--out", "out", "--offline", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "100%" in done.stderr and "Held-out balanced accuracy" in done.stdout
    result = json.loads((tmp_path / "out/result.json").read_text(encoding="utf-8"))
    low, high = result["held_out"]["interval"]
    assert 0.5 < low < result["held_out"]["balanced_accuracy"] <= high <= 1
    assert result["format_version"] == 2 and result["timing"]["search_seconds"] > 0
    assert {"size", "panel", "search_score"} <= result["runs"][0].keys()
    assert {"evaluations", "permutation_p", "settings", "seed", "data_hash"} <= result.keys()
    with (tmp_path / "out/panel.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["gene"] for row in rows] == result["panel"] and len(rows) == 5
    assert sum(bool(row["name"]) for row in rows) >= 3
    assert json.loads((tmp_path / "out/model.json").read_text())["genes"] == result["panel"]


def test_ctrl_c_keeps_the_best_panel(tmp_path):
    write_csv(planted(200, 300, effect=0), tmp_path / "data.csv")
    command = [GNR, "run", "data.csv", "--out", "out", "--preset", "gnr", "--runs", "999"]
    # A shell's background job ignores Ctrl-C, and its children inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*command, "--offline"], cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=listen
    ) as process:
        while not (tmp_path / "out/tasks.jsonl").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
        process.send_signal(signal.SIGINT)
        assert b"resume" in process.communicate(timeout=60)[1]
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert process.returncode == 130 and result["stopped"] and len(result["panel"]) == 5


def test_inspect_reports_and_writes_what_it_read(call):
    data = planted(6, 8)
    data.values[0, :2] = np.nan, 120.0
    write_csv(data, "small.csv")
    code, out, _ = call("inspect", "small.csv", "--json", "--out", "clean.csv")
    facts = json.loads(out)
    assert (code, facts["n_samples"], facts["n_genes"]) == (0, 6, 8)
    assert facts["classes"] == {"A": 3, "B": 3}
    clean = read_dataset("clean.csv")
    assert (clean.samples, clean.genes, clean.labels) == (data.samples, data.genes, data.labels)
    np.testing.assert_array_equal(clean.values, data.values)


def test_score_gives_a_runs_search_score(call, tmp_path):
    write_csv(planted(effect=0.5), "weak.csv")
    for preset in ("gnr", "recommended"):
        call("run", "weak.csv", "--out", preset, "--preset", preset, "--no-validate", *QUICK)
        result = json.loads((tmp_path / preset / "result.json").read_text())
        genes = ", ".join(result["panel"]).lower()
        _, out, _ = call("score", "weak.csv", "--genes", genes, "--preset", preset, "--json")
        assert json.loads(out)["search_score"] == result["search_score"] < 1
        assert result["held_out"] is None


def test_a_folder_resumes_its_own_run_and_refuses_any_other(call, tmp_path):
    run = ["run", "data.csv", "--out", "out", *QUICK]
    assert call(*run)[0] == 0
    tasks = (tmp_path / "out/tasks.jsonl").read_bytes()
    assert call(*run, "--jobs", "1")[0] == 0
    assert (tmp_path / "out/tasks.jsonl").read_bytes() == tasks
    result = (tmp_path / "out/result.json").read_bytes()
    code, _, error = call(*run, "--seed", "1")
    assert code == 2 and "other settings (seed)" in error
    write_csv(planted(seed=1), "data.csv")
    code, _, error = call(*run)
    assert code == 2 and "other data" in error
    assert (tmp_path / "out/result.json").read_bytes() == result


def test_names_stay_text_in_a_spreadsheet(call, tmp_path):
    data = planted(n_genes=5)
    write_csv(replace(data, genes=("=1+1", "@x", "-a", "+b", "TP53")), "odd.csv")
    assert call("run", "odd.csv", "--out", "out", "--no-validate", *QUICK)[0] == 0
    with (tmp_path / "out/panel.csv").open(encoding="utf-8-sig") as file:
        assert {row["gene"] for row in csv.DictReader(file)} == {
            "'=1+1",
            "'@x",
            "'-a",
            "'+b",
            "TP53",
        }


def relabelled(*labels):
    return lambda path: write_csv(replace(planted(len(labels)), labels=labels), path)


def with_text(path):
    table = planted().X.astype(object).assign(**{"class": planted().y})
    table.loc["S7", "G3"] = "high"
    table.to_csv(path)


@pytest.mark.parametrize(
    ("write", "options", "words"),
    [
        (lambda path: planted().X.to_csv(path), [], ["bad.csv", "class"]),
        (relabelled(*"AAAAAA"), [], ["bad.csv", "'A'", "two classes"]),
        (relabelled(*"AAAAAABB"), [], ["bad.csv", "'B' has 2"]),
        (relabelled(*"AAAAAAB"), ["--no-validate"], ["bad.csv", "'B' has 1"]),
        (with_text, [], ["bad.csv", "S7", "G3", "high"]),
        (lambda path: path.touch(), [], ["bad.csv", "empty"]),
        (lambda path: None, [], ["bad.csv"]),
        (relabelled(*"AAAABBBB"), ["--size", "61"], ["bad.csv", "61", "60"]),
        (relabelled(*"AAAABBBB"), ["--sizes", "9-2"], ["9-2", "empty"]),
        (relabelled(*"AAAABBBB"), ["--preset", "best"], ["best"]),
        (relabelled(*"AAAABBBB"), ["--jobs", "0"], ["--jobs"]),
        (relabelled(*"AAAABBBB"), ["--groups", "donor"], ["bad.csv", "donor"]),
        (relabelled(*"AAAABBBB"), ["--out", "data.csv/x"], ["data.csv"]),
    ],
)
def test_bad_input_gets_one_message(call, tmp_path, write, options, words):
    write(tmp_path / "bad.csv")
    code, out, error = call("run", "bad.csv", "--out", "out", "--offline", *options)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert all(word in error for word in words), error
    assert not (tmp_path / "out").exists()


def test_an_unknown_gene_is_named_with_a_suggestion(call):
    code, _, error = call("score", "data.csv", "--genes", "G1,G100")
    assert code == 2 and "G100" in error and "'G10'" in error


def test_inspect_never_overwrites_its_input(call):
    assert call("inspect", "data.csv", "--out", "./data.csv")[0] == 2


def test_a_file_of_the_users_own_is_never_overwritten(call, tmp_path):
    (tmp_path / "summary.pdf").write_text("mine")
    code, _, error = call("run", "data.csv", "--out", ".", *QUICK)
    assert (code, (tmp_path / "summary.pdf").read_text()) == (2, "mine") and "summary.pdf" in error


def test_inspect_and_run_show_the_same_study_check(call):
    data = planted()
    write_csv(
        replace(data, sheet={"plate": tuple(f"P{'AB'.index(c)}" for c in data.labels)}), "p.csv"
    )
    findings = json.loads(call("inspect", "p.csv", "--json")[1])["findings"]
    lines = call("inspect", "p.csv")[1].partition("The study check:\n")[2].splitlines()
    assert len(lines) == len(findings) and any("'plate'" in x and "(--batch)" in x for x in lines)
    _, out, _ = call("run", "p.csv", "--out", "out", "--no-permutations", *QUICK)
    assert set(lines) < set(out.splitlines())
    assert "Verdict: Confounded" in out and "! Artefacts: The signal cannot be told" in out


def test_a_question_of_the_study_check_does_not_stop_inspect(call, shared):
    folder = shared / "traps/ct_undeclared"
    arguments = json.loads((folder / "case.json").read_bytes())["arguments"]
    arguments = [folder / each if (folder / each).exists() else each for each in arguments]
    code, out, _ = call("inspect", *arguments, "--json")
    assert (
        code == 0 and json.loads(out)["n_samples"] > 0 and "--assay" in json.loads(out)["problem"]
    )
