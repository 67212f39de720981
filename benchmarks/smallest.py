"""The `smallest` preset on the GNR paper's files, each panel confirmed by scikit-learn.

python -m benchmarks.smallest DATA [--moves N] [--seeds N]
python -m benchmarks.smallest DATA --pairs Lek1     (tries every pair of genes)
"""

from functools import partial

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from benchmarks.measuring import (
    PAPER_FILES,
    command_line,
    cpu_seconds,
    load,
    print_header,
    print_row,
    sklearn_leave_one_out,
)
from gnr_core import Dataset, Result, Settings, analyse
from gnr_core.arrays import Floats, Ints
from gnr_core.outcomes.training import Training
from gnr_core.search.fitness.svm import LeaveOneOutSvm


def z_scores(data: Dataset) -> Floats:
    return np.asarray(StandardScaler().fit_transform(SimpleImputer().fit_transform(data.values)))


def contest(data: Dataset, seeds: int, changes: dict[str, int]) -> None:
    X, y = z_scores(data), Training.of(data).y
    run = partial(Settings.from_preset, "smallest", validate=False)
    analyse(data, run(moves=1))  # Compiles.
    results: list[Result] = []

    def find(seed: int) -> None:
        results.append(analyse(data, run(seed=seed, **changes), jobs=1))

    seconds = max(cpu_seconds(partial(find, seed)) for seed in range(seeds))
    panels = [X[:, list(result.model.columns)] for result in results]
    scores = [sklearn_leave_one_out(panel, y) for panel in panels]
    allowed = 1000 * cpu_seconds(partial(sklearn_leave_one_out, panels[0], y), at_least=0.5)
    found = ", ".join(f"{p.shape[1]} ({s:.0%})" for p, s in zip(panels, scores, strict=True))
    best = min(results, key=lambda result: (result.fitness, len(result.panel))).panel
    print_row(data.source, found, f"{seconds:.1f}", f"{allowed:.0f}", " ".join(best))


def all_pairs(data: Dataset) -> None:
    X, y = z_scores(data), Training.of(data).y
    scorer, best, winners = LeaveOneOutSvm(X, y), 1.0, list[Ints]()
    for gene in range(1, data.n_genes):
        pairs = np.column_stack([np.arange(gene), np.full(gene, gene)])
        errors = scorer(pairs, np.nextafter(best, 1))
        if errors.min() < best:
            best, winners = errors.min(), []
        winners += list(pairs[errors == best])
    n_pairs = data.n_genes * (data.n_genes - 1) // 2
    print(f"{len(winners)} of {n_pairs:,} pairs reach the best score, {1 - best:.2%}")
    for pair in winners[:20]:
        confirmed = sklearn_leave_one_out(X[:, pair], y)
        print(*(data.genes[gene] for gene in pair), f"scikit-learn: {confirmed:.2%}")


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--files", default=",".join(PAPER_FILES))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--moves", type=int)
    parser.add_argument("--pairs", metavar="FILE")
    arguments = parser.parse_args()
    if arguments.pairs:
        all_pairs(load(arguments.data, arguments.pairs))
    else:
        print_header("Data", "Genes (score)", "Slowest (s)", "1,000 panels (s)", "Best panel")
        for name in arguments.files.split(","):
            changes = {"moves": arguments.moves} if arguments.moves else {}
            contest(load(arguments.data, name), arguments.seeds, changes)
