"""An upload or an example, shown as it was read."""

import streamlit as st

from gnr_ui.server.session import current_visitor
from gnr_ui.views.data import overview
from gnr_ui.views.data.checklist import ask_or_refuse, show_checklist
from gnr_ui.views.data.files import ask_about_problem, choose_example, choose_files
from gnr_ui.views.data.outcome import choose_kind, choose_outcome
from gnr_ui.widgets.display import plain
from gnr_ui.widgets.guards import has_outcome
from gnr_ui.widgets.links import button_to
from gnr_ui.widgets.starting import start_analysis

visitor = current_visitor()
study = visitor.study

st.title("Data", anchor=False)
st.markdown("Find a few genes that predict a class, survival or a measurement, and how well.")
with st.container(), st.spinner("Reading the data", show_time=True):
    study.read()
data = study.data
with st.container():  # Always there, or the uploaders would move and drop an upload under way.
    usable = data is not None and study.kind == "classes" and has_outcome(study, data)
    if study.problem:
        if study.asked_kind or "measurement" in study.problem.options:
            choose_kind(visitor)
        ask_about_problem(visitor)
labelled = bool(data and (data.classes or study.kind != "classes"))
with st.expander(
    "Change the files" if labelled else "Your files", expanded=not labelled or bool(study.others)
):
    choose_files(visitor)
    choose_example(visitor)
if data is None or study.reading is None:
    st.stop()

st.header(plain(study.example.title if study.example else data.source), anchor=False)
if study.example:
    st.caption(plain(study.example.credit))
counts = st.container()
with st.container():
    choose_outcome(visitor, study.reading)
with st.container():
    overview.choose_transform_and_samples(visitor, data)
transform = st.container(height=24, border=False)  # Or the buttons would move as it fills.

with st.container():
    if usable or (study.kind != "classes" and has_outcome(study, data)):
        st.subheader("Study check", anchor=False)
        with st.container(), st.spinner("Checking the study", show_time=True):
            settings, checked, problem = visitor.check(data)
        with st.container():
            overview.warn_of_small_classes(visitor, data)
            if problem:
                ask_or_refuse(visitor, problem)
        with st.container(gap="xsmall"):
            show_checklist(visitor, data, checked.findings if checked else ())
        if checked:
            with st.container(horizontal=True):
                button_to("setup", "Continue to Setup")
                quick = st.button("Find a panel with the defaults", disabled=visitor.busy)
            if quick:
                start_analysis(visitor, data, settings)

with st.container(), st.spinner("Looking at the values"):
    view = study.overview(data)
if study.checked and study.checked.study:
    transform.caption(plain(view.transform.describe()))
with counts:
    overview.show_counts(data, view)
samples = st.container()
if study.kind == "classes" or (study.checked and study.checked.study):
    outcome, samples = samples.columns([2, 3], gap="large")
    with outcome:
        overview.show_outcome(visitor, view)
with samples:
    overview.show_pca(visitor, view.data, view)
overview.show_reading(visitor, study.reading)
overview.show_values(view.data, view)
