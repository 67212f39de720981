"""The panel's genes: what they are, their pictures, the clinician's summary and the downloads."""

import streamlit as st

from gnr_core.annotation import SPECIES
from gnr_core.reports.gene_table import bench_section
from gnr_core.reports.kinds import reporter
from gnr_core.reports.scenario import Scenario
from gnr_ui.server.session import current_visitor, remembered
from gnr_ui.views import panel
from gnr_ui.views.external import with_validations
from gnr_ui.views.results import show_section, show_subject
from gnr_ui.widgets.display import bullets
from gnr_ui.widgets.guards import need_job, need_result

visitor = current_visitor()
presenting = st.session_state.get(panel.PRESENTING, False)

if not presenting:
    st.title("Panel", anchor=False)
job = need_job(visitor)
result = with_validations(need_result(job))

with st.container():  # Always there, so that the tabs below keep their place and their choice.
    annotations = panel.look_up(visitor, result, job.analysis.data.genes)

if presenting:
    panel.show_summary(result, annotations)
    st.stop()

show_subject(result)
genes, pictures, summary, formula, downloads = st.tabs(
    ["Genes", "Heatmap and samples", "Clinician's summary", "Formula", "Downloads"]
)
effects, *others = reporter(result).pictures(annotations)
with genes:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        remembered(st.selectbox, "Species", "species", "human", options=SPECIES, width=180)
        with st.popover("Platform file", icon=":material/upload_file:"):
            panel.choose_platform(visitor)
        label = "Download the panel (CSV)"
        panel.offer("panel.csv", result, annotations, Scenario(), key="genes", label=label)
    if visitor.workspace.offline:
        st.caption("You are working offline, so nothing is sent to MyGene.info.")
    else:
        st.caption(
            "Only these genes' identifiers go to MyGene.info, never values or sample names. "
            "To send nothing, turn on “Work offline” in the sidebar."
        )
    if annotations.missing:
        st.warning(bullets(annotations.missing))
    if annotations.can_retry:
        st.button("Try again", on_click=visitor.annotations.clear, icon=":material/refresh:")
    show_section(bench_section(result, annotations))
    show_section(effects)
    panel.show_genes(result, annotations)
with pictures:
    for section in others:
        show_section(section)
with summary:
    scenario = panel.show_summary(result, annotations)
with formula:
    panel.show_formula(result, annotations)
with downloads:
    panel.show_downloads(result, annotations, scenario)
