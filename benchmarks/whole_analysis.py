"""The default analysis, with all its evidence, beside the plainest scikit-learn script.

python -m benchmarks.whole_analysis [--samples 100 500 2000] [--rounds 100]

Both have one core and 20,000 genes with a clear signal, so that all 99 shuffles are made. The
script cross-validates the top five genes by F, for the real classes and for each shuffle. Its
rounds are all alike, so by default a few are timed and scaled to 100.
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.measuring import cpu_seconds, print_header, print_row
from benchmarks.simulated import counts
from gnr_core import Dataset, analyse
from gnr_core.arrays import Floats, Ints

N_GENES = 20_000
ROUNDS = 100


def script(X: Floats, y: Ints, rounds: int) -> None:
    rng = np.random.default_rng(0)
    pipeline = make_pipeline(SelectKBest(k=5), StandardScaler(), LogisticRegression())
    for index in range(rounds):
        cross_val_score(pipeline, X, rng.permutation(y) if index else y, cv=5)


def analysis(data: Dataset) -> None:
    test = analyse(data, jobs=1).permutations
    if not test or len(test.shuffled) < ROUNDS - 1:
        raise SystemExit("The permutation test ended early, so the times cannot be compared.")


def compare(n_samples: int, rounds: int) -> None:
    raw = counts(n_samples, N_GENES)
    # The script is always handed log-scale values, and is not charged for making them.
    logged = replace(raw, values=np.log2(1 + 1e6 * raw.values / raw.values.sum(axis=1)[:, None]))
    logged.values[:] += np.random.default_rng(0).normal(0, 0.1, logged.values.shape)
    y = np.unique(raw.y, return_inverse=True)[1]
    theirs = cpu_seconds(lambda: script(logged.values, y, rounds)) * ROUNDS / rounds
    ours = [cpu_seconds(partial(analysis, data)) for data in (logged, raw)]
    print_row(n_samples, f"{theirs:.1f}", *(f"{each:.2f} ({theirs / each:.0f}x)" for each in ours))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[100, 500, 2000])
    parser.add_argument("--rounds", type=int, default=3, help="of the script's 100, to be timed")
    options = parser.parse_args()
    with threadpool_limits(1):
        small = counts(40, 1000)  # Compiles the kernels and imports the libraries.
        analyse(small, jobs=1)
        script(small.values + np.arange(40)[:, None], np.arange(40) % 2, 1)
        print_header("Samples", "scikit-learn (s)", "Log-scale values (s)", "Counts (s)")
        for n_samples in options.samples:
            compare(n_samples, options.rounds)
