"""A method and a panel size."""

import streamlit as st

from gnr_core.errors import InputError
from gnr_core.study.source import question_of
from gnr_ui.server.session import current_visitor
from gnr_ui.views.data.checklist import ask_or_refuse
from gnr_ui.views.setup.method import Form, choose_preset
from gnr_ui.views.setup.study import choose_design, choose_genes
from gnr_ui.widgets.display import plain
from gnr_ui.widgets.guards import need_data
from gnr_ui.widgets.links import link_to
from gnr_ui.widgets.starting import plan_analysis, show_estimate, start_analysis

visitor = current_visitor()

st.title("Setup", anchor=False)
data = need_data(visitor)
subject = f"{data.n_samples:,} samples"
if data.classes:
    subject = f"{sum(data.classes.values()):,} samples in {len(data.classes)} classes"
settings, checked, _ = visitor.check(data)
if checked and (question := question_of(checked.outcome, settings.covariates)):
    subject = f"{question} · {subject}"
st.caption(
    plain(f"{data.source} · {subject} · {data.n_genes:,} genes. The defaults suit most studies.")
)

action = st.container(horizontal=True, vertical_alignment="center", gap="medium")

method, panel = st.columns(2, border=True)
with method:
    form = Form(visitor, choose_preset(visitor))
with panel:
    form.draw_basics()
    form.draw_method()
with st.container():
    study = choose_design(visitor, data)
with st.expander("Genes of your own"):
    study |= choose_genes(visitor)
with st.expander("Advanced"):
    form.draw_advanced()

with action:
    try:
        settings = form.settings_with(study)
        estimate = plan_analysis(visitor, data, settings)
    except InputError as problem:
        ask_or_refuse(visitor, problem)
        st.stop()
    if visitor.busy:
        st.info("An analysis is running. Wait for it, or stop it, before you start another.")
        link_to("compare" if visitor.comparing else "run", visitor.running)
    elif st.button("Find a panel", type="primary", icon=":material/play_arrow:"):
        start_analysis(visitor, data, settings)
    else:
        show_estimate(estimate)
