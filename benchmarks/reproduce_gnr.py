"""The GNR paper's protocol on its six files, beside the published figures."""

from typing import Any, NamedTuple

from benchmarks.measuring import PAPER_FILES, command_line, load, print_header, print_row
from gnr_core import Dataset, Settings, analyse
from gnr_core.config.catalogue import PROTOCOL
from gnr_core.reports.protocol import sizes_table


class Published(NamedTuple):
    """From doi 10.3390/ijms26157587: the fewest genes that reached 100%, and their average."""

    size: int
    average: float


PUBLISHED = {
    "Colon": Published(22, 0.9554),
    "Lek1": Published(3, 0.9926),
    "Lek2": Published(4, 0.9685),
    "LungM": Published(2, 1.0),
    "Lym": Published(2, 0.9874),
    "SRBCT": Published(5, 0.9514),
}
VARIANTS: dict[str, dict[str, Any]] = {
    "Script": {},
    "Paper's equations": {"algorithm": "gnr-equations"},
    "F-NRO": {"algorithm": "f-nro"},
    "Ties by filter rank": {"ties": "filter"},
}


def full_protocol(files: dict[str, Dataset], seed: int) -> None:
    tables = {}
    for name, data in files.items():
        settings = Settings.from_preset("gnr", **PROTOCOL, seed=seed, validate=False)
        tables[name] = sizes_table(analyse(data, settings, jobs=1)).set_index("size")

    print_header(
        "File", "Paper: genes for 100%", "Ours: best, genes", "Paper: average",
        "Ours: average (95%)", "Best", "Worst run", "Worst generation",
    )  # fmt: skip
    for name, table in tables.items():
        paper = PUBLISHED[name]
        row = table.loc[paper.size]
        print_row(
            name,
            paper.size,
            f"{table.best.max():.2%}, {table.best.idxmax()}",
            f"{paper.average:.2%}",
            f"{row.average:.2%} ({row.interval_low:.2%} to {row.interval_high:.2%})",
            *(f"{score:.2%}" for score in (row.best, row.worst, row.worst_generation)),
        )

    print_header("Genes", *tables)
    for size in PROTOCOL["sizes"]:
        rows = [table.loc[size] for table in tables.values()]
        print_row(size, *(f"{100 * row.best:.2f} / {100 * row.average:.2f}" for row in rows))


def held_out(files: dict[str, Dataset], seed: int) -> None:
    print_header("File", "Genes", "Search score", "Held-out balanced accuracy (95%)")
    for name, data in files.items():
        settings = Settings.from_preset(
            "gnr", size=PUBLISHED[name].size, seed=seed, baselines=False, size_curve=False
        )
        result = analyse(data, settings, jobs=1)
        assert result.held_out
        interval = "{:.1%} to {:.1%}".format(*result.held_out.metric.interval)
        estimate = f"{result.held_out.metric.value:.1%} ({interval})"
        print_row(name, len(result.panel), f"{result.search_score:.1%}", estimate)


def variants(files: dict[str, Dataset], seed: int) -> None:
    print_header("File", "Genes", "Paper", *VARIANTS)
    for name, data in files.items():
        paper, cells = PUBLISHED[name], []
        for changes in VARIANTS.values():
            settings = Settings.from_preset(
                "gnr", size=paper.size, runs=PROTOCOL["runs"], seed=seed, validate=False, **changes
            )
            row = sizes_table(analyse(data, settings, jobs=1)).iloc[0]
            reach = row.average - row.interval_low
            cells.append(f"{100 * row.average:.2f} ± {100 * reach:.2f} ({100 * row.best:.2f})")
        print_row(name, paper.size, f"{100 * paper.average:.2f}", *cells)


def main() -> None:
    parts = {"variants": variants, "held-out": held_out, "protocol": full_protocol}
    parser = command_line(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    files = {name: load(arguments.data, name) for name in PAPER_FILES}
    for part in arguments.parts:
        parts[part](files, arguments.seed)


if __name__ == "__main__":
    main()
