"""Our kernels beside their baselines, in CPU time on one core.

python -m benchmarks.speed DATA [--only gnr,loo,large,rbnro,filters]
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import _libsvm
from threadpoolctl import threadpool_limits

from benchmarks.measuring import (
    PAPER_FILES,
    command_line,
    cpu_seconds,
    geometric_mean,
    load,
    print_header,
    print_row,
    sklearn_leave_one_out,
)
from gnr_core import Dataset, Settings
from gnr_core.arrays import Floats, Ints
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.discovery import discover
from gnr_core.search.filters import best_genes
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.search.fitness.svm import LeaveOneOutSvm

SIZES = (2, 5, 10, 25)


def rank(training: Training, name: str, count: int, transform: str = "none") -> Ints:
    genes = UsableGenes(Preprocessed(training, transform), np.ones(len(training.genes), bool))
    return best_genes(genes, name, count)


def filtered(data: Dataset, name: str = "anova", transform: str = "none") -> tuple[Floats, Ints]:
    training = Training.of(data)
    columns = rank(training, name, 500, transform)
    return Preprocessed(training, transform).select(columns)[0], training.y


def random_panels(size: int, count: int) -> Ints:
    rng = np.random.default_rng(size)
    return np.array([rng.choice(500, size, replace=False) for _ in range(count)])


def baseline_seconds(X: Floats, y: Ints, panels: Ints, score: Callable[..., object]) -> float:
    """One panel's leave-one-out, from up to 100 evenly spread fits of each of these panels."""
    samples = range(0, len(y), -(-len(y) // 100))
    total = sum(cpu_seconds(partial(score, X[:, panel], y, samples)) for panel in panels)
    return total / len(panels) * len(y) / len(samples)


def libsvm_leave_one_out(X: Floats, y: Ints, samples: range) -> None:
    """The libsvm inside scikit-learn, without any of scikit-learn's checks."""
    _libsvm.set_verbosity_wrap(0)
    X, labels = np.ascontiguousarray(X), y.astype(float)
    for sample in samples:
        model = _libsvm.fit(np.delete(X, sample, 0), np.delete(labels, sample), kernel="linear")
        _libsvm.predict(X[sample : sample + 1], *model[:7], kernel="linear")


def one_run(data: Dataset, settings: Settings, runs: int) -> tuple[float, float]:
    """CPU seconds and evaluations of a run, preprocessing and filter included in each."""
    run = partial(discover, Training.of(data), settings)
    run([0])  # Compiles.
    counts: list[int] = []
    seconds = cpu_seconds(lambda: counts.extend(run([s]).best.evaluations for s in range(runs)))
    return seconds / runs, float(np.mean(counts))


def summary(ratios: list[float]) -> None:
    print(f"\nGeometric mean {geometric_mean(ratios):,.0f}x, lowest {min(ratios):,.0f}x")


def gnr(folder: Path) -> None:
    print_header("Data", "Genes", "Evaluations", "Ours (s)", "scikit-learn (s)", "Ratio")
    ratios = []
    for name in PAPER_FILES:
        data = load(folder, name)
        X, y = filtered(data)
        for size in SIZES:
            ours, count = one_run(data, Settings.from_preset("gnr", size=size, runs=1), 10)
            theirs = count * baseline_seconds(X, y, random_panels(size, 10), sklearn_leave_one_out)
            ratios.append(theirs / ours)
            print_row(
                name, size, f"{count:.0f}", f"{ours:.3f}", f"{theirs:.0f}", f"{ratios[-1]:,.0f}x"
            )
    summary(ratios)


def exact(cases: Iterator[tuple[str, Floats, Ints]], n_panels: int) -> None:
    print_header(
        "Data", "Samples", "Classes", "Genes", "Ours (ms)", "Over scikit-learn", "Over libsvm"
    )
    ratios, direct = [], []
    for name, X, y in cases:
        scorer = LeaveOneOutSvm(X, y)
        for size in SIZES:
            panels = random_panels(size, n_panels)
            scorer(panels[:1])

            def one_at_a_time(scorer: LeaveOneOutSvm = scorer, panels: Ints = panels) -> None:
                for panel in panels:
                    scorer(panel[None])

            ours = cpu_seconds(one_at_a_time, at_least=0.1) / len(panels)
            ratios.append(baseline_seconds(X, y, panels, sklearn_leave_one_out) / ours)
            direct.append(baseline_seconds(X, y, panels, libsvm_leave_one_out) / ours)
            cells = f"{ours * 1e3:.3f}", f"{ratios[-1]:,.0f}x", f"{direct[-1]:,.0f}x"
            print_row(name, len(y), y.max() + 1, size, *cells)
    summary(ratios)
    summary(direct)


def loo(folder: Path) -> None:
    names = ("Colon", "Lek2", "SRBCT", "Prostate_GE", "TOX_171", "TCGA_10_normal_tissues_counts")
    exact(((name, *filtered(load(folder, name), transform="auto")) for name in names), 5)


def large(_: Path) -> None:
    rng = np.random.default_rng(0)
    y = np.arange(1200) % 2
    X = rng.normal(size=(1200, 500)) + 0.4 * y[:, None] * rng.normal(size=500)
    exact(iter([("Simulated", (X - X.mean(axis=0)) / X.std(axis=0), y)]), 1)


def mealpy_nro(X: Floats, y: Ints, evaluations: float) -> float:
    """CPU seconds for this many evaluations. One `predict` gives the whole leave-one-out."""
    from mealpy import NRO, FloatVar

    rng, calls = np.random.default_rng(0), []

    def fitness(vector: Floats) -> float:
        mask = vector > rng.random(len(vector))
        calls.append(mask.sum())
        if not mask.any():
            return 1.0
        error = np.mean(KNeighborsClassifier(5).fit(X[:, mask], y).predict(None) != y)
        return float(0.99 * error + 0.01 * mask.mean())

    bounds = FloatVar(lb=[-1.0] * X.shape[1], ub=[1.0] * X.shape[1])
    problem = {"obj_func": fitness, "bounds": bounds, "minmax": "min", "log_to": None}
    optimiser = NRO.OriginalNRO(epoch=round(evaluations / 30), pop_size=10)
    return cpu_seconds(lambda: optimiser.solve(problem, seed=0)) * evaluations / len(calls)


def rbnro(folder: Path) -> None:
    print_header("Data", "Evaluations", "Ours (s)", "mealpy (s)", "Ratio")
    for name in ("CHOL_tumor_normal", "KICH_tumor_normal", "BRCA_ER_status", "10_normal_tissues"):
        data = load(folder, f"TCGA_{name}_counts")
        settings = Settings.from_preset("rbnro-de", runs=1)
        ours, count = one_run(data, settings, 3)
        training = Training.of(data)
        theirs = mealpy_nro(training.read(genes=rank(training, "relief", 500)), training.y, count)
        print_row(name, f"{count:.0f}", f"{ours:.3f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x")


def filters(folder: Path) -> None:
    from mrmr import mrmr_classif
    from skrebate import ReliefF

    print_header("Filter", "Data", "Ours (ms)", "Peer (ms)", "Ratio")
    for name in ("Colon", "Prostate_GE", "TOX_171"):
        training = Training.of(load(folder, name))
        X, y = training.read(), training.y
        frame = pd.DataFrame(X), pd.Series(y)
        peers: dict[str, Callable[[], Any]] = {
            "anova": partial(f_classif, X, y),
            "relieff": partial(ReliefF(n_neighbors=10, n_jobs=1).fit, X, y),
            "mrmr": partial(mrmr_classif, *frame, K=10, n_jobs=1, show_progress=False),
        }
        for method, peer in peers.items():
            work = partial(rank, training, method, 10)
            work()
            ours, theirs = cpu_seconds(work, at_least=0.3), cpu_seconds(peer, at_least=0.3)
            print_row(
                method, name, f"{ours * 1e3:.1f}", f"{theirs * 1e3:,.1f}", f"{theirs / ours:,.1f}x"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (gnr, loo, large, rbnro, filters)}
    parser = command_line(__doc__)
    parser.add_argument("--only", default=",".join(parts))
    arguments = parser.parse_args()
    for chosen in arguments.only.split(","):
        with threadpool_limits(1):
            parts[chosen](arguments.data)
