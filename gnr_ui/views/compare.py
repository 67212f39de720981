"""The Compare page's controls, its progress and its outcome."""

from functools import partial
from typing import Any

import streamlit as st

from gnr_core.comparison import Comparison, Contest
from gnr_core.comparison.report import FILES, sections, subject
from gnr_core.config.catalogue import RANGES
from gnr_core.config.lineup import BUDGETS, FILTER_SIZES, Lineup, offered, serving
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.execution.background import Background
from gnr_ui.server.session import remembered, remembered_several
from gnr_ui.server.visitors import REGISTRY, Visitor
from gnr_ui.views.data.checklist import ask_or_refuse
from gnr_ui.views.results import show_section
from gnr_ui.views.run import TICK_SECONDS, show_progress, stop_button
from gnr_ui.widgets.controls import words_for
from gnr_ui.widgets.display import bullets, plain, show_problem

_METHODS = ("presets", "rivals", "filters", "filters_alone", "classifiers")


def choose_contest(visitor: Visitor, data: Dataset) -> None:
    """Draw the controls, and start the comparison when asked, or say why not."""
    study = visitor.study_choices()
    kind, covariates = visitor.study.kind, "covariates" in study
    methods, terms = st.columns([3, 2], gap="large")
    with methods:
        values = _choose_methods(data, {name: offered(name, kind, covariates) for name in _METHODS})
    with terms:
        values |= _choose_terms(serving("fitness", kind, covariates))
    try:
        contest = Contest(data, Lineup(**values | study))
        if st.button("Compare", type="primary", icon=":material/play_arrow:"):
            REGISTRY.compare(visitor, contest)
            st.rerun()
    except InputError as problem:
        ask_or_refuse(visitor, problem)
    else:
        st.caption(
            f"{len(contest.methods)} method(s) and {contest.n_searches:,} searches, each "
            f"of up to {contest.lineup.evaluations:,} evaluations."
        )


def _choose_methods(data: Dataset, lists: dict[str, dict[str, str]]) -> dict[str, Any]:
    default, values = Lineup(), dict[str, Any]()
    for name, names in lists.items():
        if not names:
            continue
        label, hint = words_for(name)
        values[name] = remembered_several(
            label,
            f"compare.{name}",
            getattr(default, name),
            list(names),
            format_func=names.get,
            help=hint,
        )
        if name == "filters_alone" and values[name]:
            sizes = [size for size in (5, 10, 20, *FILTER_SIZES) if size <= data.n_genes]
            usual = tuple(size for size in sizes if size in FILTER_SIZES)
            values["filter_sizes"] = remembered_several(
                "Their sizes", "compare.filter_sizes", usual, sizes
            )
    values["random"] = remembered(st.checkbox, "Random search", "compare.random", default.random)
    return values


def _choose_terms(fitnesses: dict[str, str]) -> dict[str, Any]:
    default = Lineup()

    def number(name: str, label: str, low: float, high: float, **more: Any) -> Any:
        key, value = f"compare.{name}", getattr(default, name) or 0
        return remembered(st.number_input, label, key, value, min_value=low, max_value=high, **more)

    fitnesses = {"": "Each preset's own"} | fitnesses
    shown = {"options": list(fitnesses), "format_func": fitnesses.get}
    budget = "Evaluations a search (0: the dearest preset's)"
    return {
        "budget": number("budget", budget, 0, BUDGETS[1], step=1000) or None,
        "runs": number("runs", "Runs of each method", *RANGES["runs"]),
        "size": number("size", "Genes in the panel (0: each preset's)", 0, RANGES["size"][1])
        or None,
        "fitness": (
            remembered(st.selectbox, "Fitness", "compare.fitness", "", **shown) or None
            if len(fitnesses) > 2
            else None
        ),
        "seed": number("seed", "Seed", *RANGES["seed"]),
        "validate": remembered(st.checkbox, "Test on held-out samples", "compare.validate", True),
    }


def follow_contest(job: Background[Comparison]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        stop_button(job)
        st.caption("Stop keeps the methods that have ended. You may refresh or leave this page.")
    _live(job)


@st.fragment(run_every=TICK_SECONDS)
def _live(job: Background[Comparison]) -> None:
    if not job.running:
        st.rerun()
    show_progress(job.progress.snapshot(), job.progress.stopping)


def show_outcome(job: Background[Comparison], data: Dataset) -> None:
    if isinstance(job.error, InputError):
        show_problem(job.error)
    elif job.error:
        show_problem("The comparison failed. The details are in the app's terminal.")
    elif job.result is None:
        st.info("The comparison was stopped before its first method had ended.")
    else:
        if job.result.data_hash != data.fingerprint:
            st.info(f"This comparison is of {plain(job.result.source)} as it was read earlier.")
        _show_comparison(job.result)


def _show_comparison(comparison: Comparison) -> None:
    st.caption(plain(subject(comparison)))
    if comparison.notes:
        st.warning(bullets(comparison.notes))
    with st.container(horizontal=True):
        for name, content in FILES.items():
            st.download_button(
                name,
                partial(content, comparison),
                name,
                on_click="ignore",
                type="primary" if name.endswith(".html") else "secondary",
                icon=":material/download:",
            )
    for section in sections(comparison):
        show_section(section)
