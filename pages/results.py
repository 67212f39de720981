"""What to expect on new samples, and the evidence for it."""

from functools import partial

import streamlit as st

from gnr_core.reports import planning
from gnr_core.reports.evidence_sections import PANEL_SIZE, evidence_topics
from gnr_core.reports.headline import headline, search_score
from gnr_ui.server.session import current_visitor
from gnr_ui.views.cutoffs import offer_cutoff, show_locked_cutoff
from gnr_ui.views.external import show_kept, with_validations
from gnr_ui.views.planning import choose_precision, offer_sizes
from gnr_ui.views.results import (
    offer_covariates,
    offer_resume,
    show_evidence,
    show_scores,
    show_settings,
    show_sizes,
    show_study_check,
    show_subject,
    show_verdict,
)
from gnr_ui.widgets.display import bullets, gene_list
from gnr_ui.widgets.guards import need_job, need_result
from gnr_ui.widgets.links import button_to

st.title("Results", anchor=False)
visitor = current_visitor()
job = need_job(visitor)
result = need_result(job)
show_subject(result)
show_kept(with_validations(result))
show_verdict(result)
offer_resume(result)
show_locked_cutoff(result)
show_scores([headline(result), search_score(result)], widths=(3, 2))
with st.container(border=True, horizontal=True, vertical_alignment="center"):
    st.markdown(f"**Panel:** {gene_list(result.panel)}", width="stretch")
    button_to("panel", "See the genes")
offer_covariates(visitor, job, result)

show_study_check(result)
controls = {
    PANEL_SIZE: partial(offer_sizes, visitor, job, result),
    planning.TITLE: partial(choose_precision, result),
}
show_evidence(result, list(evidence_topics(result)), controls)
offer_cutoff(job, result)
show_sizes(result)

if result.notes:
    st.subheader("Notes", anchor=False)
    st.markdown(bullets(result.notes))
show_settings(result)
