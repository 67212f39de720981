"""Methods side by side at equal cost."""

import streamlit as st

from gnr_ui.server.session import current_visitor
from gnr_ui.views.compare import choose_contest, follow_contest, show_outcome
from gnr_ui.widgets.guards import need_data

visitor = current_visitor()

st.title("Compare", anchor=False)
job = visitor.comparison
if job and job.running:
    follow_contest(job)
    st.stop()

data = need_data(visitor)
st.caption("Every search gets the same number of evaluations, and every method the same folds.")
with st.expander("Change the comparison") if job else st.container(border=True):
    choose_contest(visitor, data)
if job:
    show_outcome(job, data)
