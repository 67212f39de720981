"""What the study check does to sound public data, and what it costs.

The cost is CPU time on one core, beside that of finding the panel and its held-out accuracy.
"""

from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.accuracy import FILES
from benchmarks.measuring import command_line, cpu_seconds, load, print_header, print_row
from benchmarks.simulated import counts
from gnr_core import Settings, analyse
from gnr_core.study import check_study

OTHERS = (
    *("LungM", "Bladder_batch", "Golub_train38", "Golub_test34", "SRBCT_train63", "SRBCT_test25"),
    *(f"TCGA_{name}_tumor_normal_counts" for name in ("CHOL", "KICH", "READ")),
    *("TCGA_10_normal_tissues_counts", "TCGA_BRCA_tumor_normal_ensembl_counts"),
    "BreastER_B_vantVeer_microarray",
)
SIZES = ((60, 2000), (100, 20_000), (500, 20_000), (5000, 20_000))
HEADLINE = Settings(baselines=False, size_curve=False, permutations=False)


def verdicts(folder: Path) -> None:
    print_header("Data", "Verdict", "Held out", "Patients", "Acted on")
    for name in (*FILES, *OTHERS):
        result = analyse(load(folder, name), Settings(baselines=False, size_curve=False))
        assert result.held_out
        topics = ", ".join(dict.fromkeys(each.topic for each in result.findings if each.notable))
        held_out = result.held_out.metric.text(fine=True), result.held_out.n_patients
        print_row(name, result.verdict_level, *held_out, topics)


def cost() -> None:
    analyse(counts(30, 100), HEADLINE, jobs=1)  # Loads the kernels and the gene symbols.
    print_header("Size", "Check (s)", "The rest, to the first accuracy (s)", "Added")
    for size in SIZES:
        data = counts(*size)
        check = cpu_seconds(partial(check_study, data), at_least=0.5)
        rest = cpu_seconds(partial(analyse, data, HEADLINE, jobs=1)) - check
        print_row("{:,} x {:,}".format(*size), f"{check:.2f}", f"{rest:.2f}", f"{check / rest:.0%}")


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--only", choices=("verdicts", "cost"))
    arguments = parser.parse_args()
    if arguments.only != "cost":
        verdicts(arguments.data)
    if arguments.only != "verdicts":
        with threadpool_limits(1):
            cost()
