"""RBNRO-DE against NRO, random search and its published rivals on TCGA tumour and normal tissue."""

import time

from benchmarks.measuring import command_line, load, print_header, print_row
from gnr_core import Comparison, Lineup, compare
from gnr_core.comparison.tables import LEVEL, summary_table
from gnr_core.config.catalogue import RIVALS

FILES = tuple(f"TCGA_{cohort}_tumor_normal_counts" for cohort in ("CHOL", "KICH", "READ"))


def print_table(comparisons: dict[str, Comparison]) -> None:
    """Mean search score, mean genes and held-out accuracy. A sign marks a difference in fitness."""
    columns = []
    for comparison in comparisons.values():
        signs = {
            test.method: " (-)" if test.superiority > 0.5 else " (+)"
            for test in comparison.tests
            if test.measure == "fitness" and test.p_holm < LEVEL
        }
        columns.append(
            {
                row.method: f"{100 * row.search_score:.1f} / {row.size:.1f}"
                f"{signs.get(row.method, '')} / {100 * row.held_out:.1f}"
                for row in summary_table(comparison).itertuples()
            }
        )
    print_header("Method", *comparisons)
    for method in columns[0]:
        print_row(method, *(column[method] for column in columns))
    intervals = [
        "{:.1%} to {:.1%}".format(*held_out.metric.interval)
        for comparison in comparisons.values()
        if (held_out := comparison.methods[0].held_out)
    ]
    print_row("RBNRO-DE's held-out interval", *intervals)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--files", nargs="+", default=FILES, help="names without their endings")
    parser.add_argument("--fitness", nargs="+", choices=("knn", "svm"), default=("knn", "svm"))
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--budget", type=int, default=4000)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    files = {name: load(arguments.data, name) for name in arguments.files}
    for fitness in arguments.fitness:
        lineup = Lineup(
            presets=("rbnro-de", "nro"),
            random=True,
            rivals=tuple(RIVALS),
            fitness=fitness,
            repeats=1,
            **{name: getattr(arguments, name) for name in ("runs", "budget", "folds", "seed")},
        )
        began = time.process_time()
        comparisons = {name: compare(data, lineup, jobs=1) for name, data in files.items()}
        print(f"\nFitness {fitness}: {time.process_time() - began:.0f} CPU seconds")
        print_table(comparisons)


if __name__ == "__main__":
    main()
