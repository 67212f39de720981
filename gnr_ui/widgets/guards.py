"""What a page needs. Where it is missing, the page says so, links there and ends."""

from typing import NoReturn

import streamlit as st

from gnr_core.analysis import HELD_OUT
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.execution.background import Job
from gnr_core.outcomes.training import Training
from gnr_core.result import Result
from gnr_ui.server.inputs import Study
from gnr_ui.server.session import current_job, run_in_tab
from gnr_ui.server.visitors import Visitor
from gnr_ui.widgets.controls import where_to_change
from gnr_ui.widgets.display import plain, show_problem
from gnr_ui.widgets.links import link_to


def has_outcome(study: Study, data: Dataset) -> bool:
    """Whether it is clear what to predict. If not, the page says why."""
    if study.kind == "continuous" and not study.columns:
        st.info(f"Choose the number to predict. {where_to_change(['measurement'])}")
        return False
    try:
        if study.kind == "classes":
            Training.of(data)
        elif not (study.columns or study.offer.endpoints):
            raise InputError(
                f"No pair of time and event columns was recognised in {data.source}. Choose them, "
                "or give a sample sheet that has them.",
                "time",
                "event",
            )
    except InputError as problem:
        show_problem(problem)
        return False
    return True


def need_data(visitor: Visitor) -> Dataset:
    with st.spinner("Reading the data"):
        visitor.study.read()
    data = visitor.study.data
    if data is None:
        _send_to("data", "There is no data yet. Upload a matrix or pick an example first.")
    if not has_outcome(visitor.study, data):
        link_to("data")
        st.stop()
    return data


def need_job(visitor: Visitor) -> Job:
    job = current_job(visitor)
    if job is None:
        if run_in_tab():
            _send_to("history", "This run was deleted, or has no result to show. See History.")
        if visitor.study.matrix is None and visitor.workspace.runs():
            _send_to("history", "No run is open. Open or resume one from History.")
        need_data(visitor)
        _send_to("setup", "No analysis has been started yet. Start one from Setup.")
    if (data := visitor.study.data) and data.fingerprint != job.analysis.data.fingerprint:
        st.info(
            f"This analysis is of {plain(job.analysis.data.source)} as it was read earlier. Start "
            "a new one from Setup to use what is on the Data page now."
        )
    return job


def need_result(job: Job) -> Result:
    """The result so far. While stages are `pending`, the page is redrawn as each one ends."""
    if job.running:
        result = job.progress.interim
        _wait_for_more(job, result)
        if result is None or HELD_OUT in result.pending:
            _send_to("run", "The analysis is still running. This page will fill in by itself.")
        return result
    if isinstance(job.error, InputError | OSError):
        show_problem(job.error)
    elif job.error:
        st.error("The analysis failed. The details are in the app's terminal.")
    if job.result:
        return job.result
    if job.error:
        link_to("history" if isinstance(job.error, OSError) else "setup")
        st.stop()
    _send_to("setup", "The analysis was stopped before it had found a panel.")


@st.fragment(run_every=1)
def _wait_for_more(job: Job, shown: Result | None) -> None:
    if not job.running or job.progress.interim is not shown:
        st.rerun()


def _send_to(page: str, reason: str) -> NoReturn:
    st.info(reason, icon=":material/info:")
    link_to(page)
    st.stop()
