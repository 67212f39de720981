"""A saved run in the History page's list."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gnr_core.config.catalogue import PRESETS
from gnr_core.errors import InputError
from gnr_core.storage.workspace import Card, SavedRun
from gnr_ui.server.visitors import REGISTRY, Visitor
from gnr_ui.widgets.display import gene_list, plain, show_problem
from gnr_ui.widgets.links import go_to


def show_run(visitor: Visitor, run: SavedRun) -> None:
    card, key = run.card(), run.folder.name
    running = visitor.saved == run and visitor.job is not None and visitor.job.running
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(card.name)}**", width="content")
            _show_state(card, running)
        if card.state != "damaged":
            title = PRESETS[card.preset].title if card.preset in PRESETS else card.preset
            when = f"{card.created.astimezone():%d %b %Y, %H:%M}"
            st.caption(plain(f"{when} · {card.source} · {title}"))
        if card.panel:
            accuracy = card.balanced_accuracy
            figure = "no held-out estimate" if accuracy is None else f"{accuracy:.0%} held out"
            st.markdown(f"{gene_list(card.panel, 10)} · {figure}")
        actions, problems = st.container(horizontal=True), st.container()

    def attempt(action: Callable[[], None], then: str | None = None) -> None:
        try:
            with problems, st.spinner("Working"):
                action()
        except (InputError, OSError) as problem:
            st.session_state["unopened"] = key
            with problems:
                show_problem(problem)
        else:
            go_to(then) if then else st.rerun()

    with actions:
        if running:
            if st.button("Watch", key=f"watch_{key}", type="primary"):
                go_to("run")
            return
        finished = card.state == "finished"
        if card.panel and st.button(
            "Open", key=f"open_{key}", type="primary" if finished else "secondary"
        ):
            attempt(partial(REGISTRY.reopen, visitor, run), "results")
        # A result that will not open can be made again from the finished tasks.
        resumable = not finished or st.session_state.get("unopened") == key
        if resumable and st.button("Resume", key=f"resume_{key}", type="primary"):
            attempt(partial(REGISTRY.resume, visitor, run), "run")
        with st.popover("Rename"), st.form(f"name_{key}", border=False):
            name = st.text_input("Name", card.name, max_chars=100, key=f"new_name_{key}")
            if st.form_submit_button("Save", key=f"rename_{key}"):
                attempt(partial(run.rename, name))
        hint = "The result, the model, the settings and the data, as a zip."
        st.download_button(
            "Download",
            run.archive,
            f"run-{key}.zip",
            on_click="ignore",
            key=f"zip_{key}",
            help=hint,
        )
        with st.popover("Delete"):
            st.markdown("This removes the run and its copy of your data for good.")
            if st.button("Delete for good", key=f"delete_{key}", type="primary"):
                attempt(partial(REGISTRY.delete, visitor, run))


def _show_state(card: Card, running: bool) -> None:
    if running:
        st.badge("Running", color="blue")
    elif card.state == "finished":
        st.badge("Finished", color="green")
    else:
        st.badge(card.state.capitalize(), color="red" if card.state == "damaged" else "orange")
