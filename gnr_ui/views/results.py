"""The parts of a result that pages show."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import pandas as pd
import streamlit as st
from msgspec.structs import replace

from gnr_core.config.catalogue import PRESETS
from gnr_core.errors import InputError
from gnr_core.execution.background import Job
from gnr_core.phrases import first_few, listed
from gnr_core.reports import wording
from gnr_core.reports.evidence_sections import Topic
from gnr_core.reports.protocol import CAVEAT, has_sizes, readable_sizes, sizes_figure, sizes_table
from gnr_core.reports.repeat import changed_settings
from gnr_core.reports.sections import Block, Section
from gnr_core.reports.spreadsheets import table_csv
from gnr_core.reports.study_check import known_beforehand, study_checks, unticked_columns
from gnr_core.reports.verdicts import LOOKS, Look
from gnr_core.result import Result
from gnr_core.storage.workspace import SavedRun
from gnr_ui.server.session import current_visitor, run_in_tab
from gnr_ui.server.visitors import REGISTRY, Visitor
from gnr_ui.widgets.display import plain, show_chart, show_problem
from gnr_ui.widgets.links import go_to
from gnr_ui.widgets.starting import start_analysis

_BOXES = {"green": "success", "orange": "warning", "red": "error", "blue": "info"}
_MOST_CLASSES_ABREAST = 5  # With more, a figure needs the page's whole width.


def show_subject(result: Result) -> None:
    """With the run's own name, if it was given one."""
    run = saved_run()
    name = run.card().name if run else result.cohort.source
    named = f"**{plain(name)}** · " if name != result.cohort.source else ""
    st.caption(named + plain(wording.subject(result)))


def saved_run() -> SavedRun | None:
    """This tab's run, unless another tab has deleted it."""
    with suppress(InputError):
        return current_visitor().workspace.run(run_in_tab() or "")
    return None


def offer_resume(result: Result) -> None:
    if not (result.stopped and (run := saved_run())):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Resume", type="primary", icon=":material/play_arrow:")
        st.caption(plain(" ".join(run.resume_notes()) or "What has been finished is kept."))
    if clicked:
        try:
            REGISTRY.resume(current_visitor(), run)
        except (InputError, OSError) as problem:
            show_problem(problem)
        else:
            go_to("run")


def offer_covariates(visitor: Visitor, job: Job, result: Result) -> None:
    """A new run, in which the genes must add to the sheet's columns that go with the outcome."""
    if result.pending or not (columns := unticked_columns(result)):
        return
    with st.container(border=True):
        st.markdown(
            "**Do the genes add to what the clinic already knows?** The outcome also goes with "
            f"{plain(listed(columns))}, which this run did not use."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.multiselect(
                "Columns that are known when the sample is taken",
                columns,
                known_beforehand(columns),
                key=f"compare_with.{run_in_tab()}",
            )
            clicked = st.button(
                "Compare with these", disabled=not chosen, icon=":material/balance:"
            )
        st.caption("This starts a new run with the same data and settings. This one is kept.")
    if clicked:
        settings = job.analysis.settings
        settings = replace(settings, covariates=(*settings.covariates, *chosen))
        start_analysis(visitor, job.analysis.data, settings)


def show_verdict(result: Result) -> None:
    look, text, more = LOOKS[result.verdict_level], result.verdict, ""
    if result.pending:
        look = LOOKS["provisional"]
        if result.verdict_level == "untested":
            text = "The panel has been found."
        stages = plain("; ".join(stage[0].lower() + stage[1:] for stage in result.pending))
        more = f"\n\n**On its way:** {stages}."
    show_banner(look, text, more)


def show_banner(look: Look, text: str, markdown: str = "") -> None:
    getattr(st, _BOXES[look.colour])(
        plain(text) + markdown, title=look.title, icon=f":material/{look.icon}:"
    )


def show_study_check(result: Result) -> None:
    if checks := study_checks(result):
        st.header("The study check", anchor=False)
        marks = {True: ":orange[:material/error:]", False: ":gray[:material/check:]"}
        lines = (f"{marks[c.notable]} **{c.topic}:** {plain(c.text)}" for c in checks)
        st.markdown("\n\n".join(lines))


def show_settings(result: Result) -> None:
    settings, changed = (
        result.settings,
        changed_settings(result.settings, result.model.outcome.kind),
    )
    rows = [("Method", settings.title), ("Seed", str(result.seed))]
    for name, value in changed.items():
        words = first_few(list(map(str, value)), 25) if isinstance(value, tuple) else str(value)
        words = {"True": "on", "False": "off"}.get(words, words)
        rows.append((name.replace("_", " ").capitalize(), words or "None"))
    with st.expander("Settings of this run"):
        show_table(pd.DataFrame(rows, columns=["Setting", "Value"]))
        st.caption(f"All others are those of “{PRESETS[settings.preset].title}”.")


def show_scores(scores: Sequence[wording.Score], widths: Sequence[int] = (1, 1)) -> None:
    for column, score in zip(st.columns(widths, border=True), scores, strict=True):
        with column.container(gap="xsmall"):
            st.metric(f"**{score.title}**", score.value)
            if score.detail:
                st.markdown(plain(score.detail))
            st.caption(plain(score.meaning))


def show_table(table: pd.DataFrame) -> None:
    """Unlike a data frame, a table wraps long text; it also reads Markdown, hence `plain`."""
    st.table(table.map(plain).rename(columns=plain), hide_index=True, border="horizontal")


def show_section(section: Section) -> None:
    st.subheader(plain(section.title), anchor=False)
    if section.finding:
        st.markdown(plain(section.finding))
    st.caption(plain(section.caption))
    if section.figure is not None:
        show_chart(section.figure, section.key)
    if section.table is not None:
        show_table(section.table)


def show_block(block: Block) -> None:
    st.subheader(plain(block.title), anchor=False)
    if block.text:
        st.markdown(plain(block.text))
    if block.scores:
        show_scores(block.scores)
    if block.table is not None:
        show_table(block.table)
    if block.figure is not None:
        show_chart(block.figure, f"block_{block.title}")
    if block.note:
        st.caption(plain(block.note))


def show_evidence(
    result: Result, topics: Sequence[Topic], controls: Mapping[str, Callable[[], None]]
) -> None:
    """Each question with its answer, then a tab for each with what shows it and any controls."""
    if not topics:
        return
    answers = (topic.sections[0] for topic in topics)
    st.header("The evidence", anchor=False)
    st.markdown("\n".join(f"- **{plain(each.title)}** {plain(each.finding)}" for each in answers))
    abreast = 2 if len(result.cohort.classes) <= _MOST_CLASSES_ABREAST else 1
    for tab, topic in zip(st.tabs([topic.title for topic in topics]), topics, strict=True):
        with tab:
            first, *others = topic.sections
            show_section(first)
            for start in range(0, len(others), abreast):
                row = others[start : start + abreast]
                for column, section in zip(st.columns(len(row), gap="large"), row, strict=True):
                    with column:
                        show_section(section)
            if topic.title in controls:
                controls[topic.title]()


def show_sizes(result: Result) -> None:
    """The GNR paper's plot and table, if several sizes were searched."""
    if not has_sizes(result):
        return
    table = sizes_table(result)
    st.subheader("Search score by panel size", anchor=False)
    st.caption(CAVEAT)
    show_chart(sizes_figure(table), "protocol")
    st.dataframe(readable_sizes(table), hide_index=True, height="content")
    generation = " “Worst generation” is what the GNR authors' script reports as worst."
    if "f1" in table:
        st.caption(
            "Precision, recall and F1 are those of the row's panel, weighted by class size."
            + (generation if "worst_generation" in table else "")
        )
    st.download_button(
        "Download the table (CSV)",
        table_csv(table),
        "sizes.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
