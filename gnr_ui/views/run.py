"""An analysis as it happens, and its searches afterwards."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gnr_core.config.settings import Settings
from gnr_core.execution.background import Background, Job
from gnr_core.execution.progress import Snapshot
from gnr_core.reports.convergence import convergence_figure, replay_figure, score_name
from gnr_core.result import Result
from gnr_core.tasks import FINAL, SearchId
from gnr_ui.widgets.display import duration, gene_list, show_chart
from gnr_ui.widgets.links import button_to

TICK_SECONDS = 1.0  # Each tick redraws the charts, so faster ones would flicker.
_STOP_SECONDS = 1.0


def follow(job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        stop_button(job)
        paused = st.toggle("Hold the charts still", help="To zoom in. The search goes on.")
        st.caption("Stop keeps what has been found. You may refresh or leave this page.")
    if ready := _headline_is_ready(job):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(
                "**The panel and its held-out test are ready.** More checks follow.",
                width="stretch",
            )
            button_to("results", "See the results")
    # Drawing is most of a tick's cost, so charts that will not change are left out of the ticks.
    _live(job, ready, with_charts=not (paused or ready))
    if paused or ready:
        show_searches(_searches_so_far(job), job.analysis.settings)


def _headline_is_ready(job: Job) -> bool:
    return bool((result := job.progress.interim) and result.held_out)


def _searches_so_far(job: Job) -> Snapshot:
    result = job.progress.interim
    return finished_searches(job, result) if result else job.progress.snapshot()


def finished_searches(job: Job, result: Result) -> Snapshot:
    """The result has all the panel's searches, even those made before a restart."""
    snapshot = job.progress.snapshot()
    folds = {search: curve for search, curve in snapshot.curves.items() if search.scope != FINAL}
    final = {
        SearchId(FINAL, run.size, number): run.history for number, run in enumerate(result.runs)
    }
    best = next(run for run in result.runs if run.panel == result.panel).history[-1]
    return replace(snapshot, curves=final | folds, best=best)


def show_searches(snapshot: Snapshot, settings: Settings) -> None:
    final = [curve for search, curve in sorted(snapshot.curves.items()) if search.scope == FINAL]
    folds = [curve for search, curve in sorted(snapshot.curves.items()) if search.scope != FINAL]
    with_folds = bool(folds) or (settings.validate and snapshot.done < snapshot.total)
    columns = st.columns(1 + with_folds)
    with columns[0]:
        st.subheader("Searches for the panel", anchor=False)
        planned = max(len(settings.sizes), 1) * settings.runs
        st.caption(f"On all samples: {len(final):,} of {planned:,} begun.")
        show_chart(convergence_figure(final, settings), "final_curves")
    if with_folds:
        with columns[1]:
            st.subheader("Searches in the validation folds", anchor=False)
            st.caption(f"Redone with some samples held out: {len(folds):,} begun.")
            show_chart(convergence_figure(folds, settings), "fold_curves")
    st.caption(
        "Each thin line is one search. "
        f"{score_name(settings)} is measured on the samples that the search sees, so it is "
        "not what to expect on new ones."
    )


def show_replay(snapshot: Snapshot, settings: Settings) -> None:
    final = [curve for search, curve in sorted(snapshot.curves.items()) if search.scope == FINAL]
    show_chart(replay_figure(final, settings), "replay")


def stop_button(job: Background[Any]) -> None:
    st.button(
        "Stop",
        on_click=_stop,
        args=(job,),
        disabled=job.progress.stopping,
        icon=":material/stop_circle:",
        type="primary",
    )


def show_progress(snapshot: Snapshot, stopping: bool) -> None:
    st.progress(snapshot.done / max(snapshot.total, 1), _status(snapshot, stopping))


def _stop(job: Background[Any]) -> None:
    job.stop()
    job.wait(_STOP_SECONDS)  # So that the very next draw shows the result.


@st.fragment(run_every=TICK_SECONDS)
def _live(job: Job, ready: bool, *, with_charts: bool) -> None:
    if not job.running or _headline_is_ready(job) != ready:
        st.rerun()
    snapshot, settings = _searches_so_far(job), job.analysis.settings
    show_progress(snapshot, job.progress.stopping)
    with st.container(border=True):
        if best := snapshot.best:
            score = f"{score_name(settings).lower()} {1 - best.fitness:.3f}"
            count = "" if len(settings.sizes) == 1 else f", {len(best.panel)} genes"
            st.markdown(f"**Best panel so far** ({score}{count}): {gene_list(best.panel)}")
        else:
            st.markdown("**Best panel so far:** none yet")
    if with_charts and snapshot.total:
        show_searches(snapshot, settings)


def _status(snapshot: Snapshot, stopping: bool) -> str:
    if stopping:
        return "Stopping"
    if not snapshot.total:
        return f"{snapshot.stage} · {duration(snapshot.seconds)} so far"
    left = snapshot.seconds_left
    return " · ".join(
        [
            snapshot.stage,
            f"{snapshot.done:,} of {snapshot.total:,} searches",
            f"{duration(snapshot.seconds)} so far",
            "estimating the time left" if left is None else f"about {duration(left)} left",
        ]
    )
