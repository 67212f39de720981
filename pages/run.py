"""The searches as they happen, and their replay."""

import streamlit as st

from gnr_ui.server.session import current_visitor
from gnr_ui.views.results import offer_resume, show_verdict
from gnr_ui.views.run import finished_searches, follow, show_replay, show_searches
from gnr_ui.widgets.display import duration, gene_list
from gnr_ui.widgets.guards import need_job, need_result
from gnr_ui.widgets.links import button_to

st.title("Run", anchor=False)
job = need_job(current_visitor())
if job.running:
    follow(job)
    st.stop()

result = need_result(job)
snapshot = finished_searches(job, result)
seconds = result.timing.search_seconds + result.timing.evidence_seconds
st.caption(f"{'Stopped' if result.stopped else 'Finished'} after {duration(seconds)}.")
show_verdict(result)
offer_resume(result)
with st.container(border=True, horizontal=True, vertical_alignment="center"):
    st.markdown(f"**Best panel:** {gene_list(result.panel)}", width="stretch")
    button_to("results", "See the results")
if st.toggle("Replay generation by generation"):
    show_replay(snapshot, result.settings)
else:
    show_searches(snapshot, result.settings)
