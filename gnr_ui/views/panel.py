"""The parts of the Panel page."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import streamlit as st

from gnr_core.annotation import Annotations, GeneAnnotation, annotate, read_platform
from gnr_core.errors import InputError
from gnr_core.reading import Upload
from gnr_core.reports import wording
from gnr_core.reports.clinical import clinical_summary, has_predictive_values
from gnr_core.reports.downloads import DOWNLOADS, build_report
from gnr_core.reports.formula import formula, workbook_obstacle
from gnr_core.reports.kinds import reporter
from gnr_core.reports.scenario import Scenario
from gnr_core.result import Result
from gnr_ui.server.session import remembered
from gnr_ui.server.visitors import Visitor
from gnr_ui.views.results import show_banner, show_block, show_table, show_verdict
from gnr_ui.widgets.display import plain, show_problem
from gnr_ui.widgets.downloads import download_button

PLATFORM = "platform"  # Among the visitor's choices.
PRESENTING = "presenting"
_MOST_CARDS = 100
_PRESENTING_STYLE = """<style>
[data-testid="stSidebar"], [data-testid="stHeader"] { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: 1.5rem !important; }
</style>"""


def look_up(visitor: Visitor, result: Result, all_genes: Sequence[str]) -> Annotations:
    species, offline = visitor.choices.get("species", "human"), visitor.workspace.offline
    key = (result.data_hash, result.panel, species, offline)
    if (annotations := visitor.annotations.get(key)) is None:
        # Under the lock, so that no reply reaches the cache after a deletion has emptied it.
        with st.spinner("Looking up the genes"), visitor.lock:
            annotations = visitor.annotations[key] = annotate(
                result.panel,
                all_genes=all_genes,
                species=species,
                offline=offline,
                platform=visitor.choices.get(PLATFORM),
                cache=visitor.workspace.folder,
            )
    return annotations


def choose_platform(visitor: Visitor) -> None:
    def use(platform: object) -> None:
        visitor.choices[PLATFORM] = platform
        visitor.annotations.clear()
        st.rerun()

    if platform := visitor.choices.get(PLATFORM):
        st.markdown(f"Probes are mapped to genes by {plain(platform.source)}.")
        if st.button("Remove the platform file"):
            use(None)
    elif file := st.file_uploader("Platform annotation file"):
        try:
            platform = read_platform(Upload(file.name, file.getvalue()))
        except InputError as problem:
            show_problem(problem)
        else:
            use(platform)
    st.caption(
        "A table of probes and their genes, such as a GEO platform (GPL) table or the maker's "
        "annotation file. It is needed for Illumina and Agilent probes."
    )


def show_genes(result: Result, annotations: Annotations) -> None:
    st.subheader("What the genes are", anchor=False)
    for gene, effect in zip(
        annotations.genes[:_MOST_CARDS], reporter(result).effects(), strict=False
    ):
        _show_gene(gene, str(effect))
    if len(result.panel) > _MOST_CARDS:
        st.caption(f"These are the first {_MOST_CARDS} genes. The CSV has them all.")


def _show_gene(gene: GeneAnnotation, direction: str) -> None:
    title = f"**{plain(gene.symbol or gene.gene)}**"
    if gene.name:
        title += f" · {plain(gene.name)}"
    if gene.match in wording.UNSURE_MATCHES:
        title += f" :orange-badge[{wording.UNSURE_MATCHES[gene.match]}]"
    facts = [plain(fact) for fact in wording.gene_facts(gene, direction)]
    facts += [f"[{site}]({url})" for site, url in wording.gene_links(gene).items()]
    with st.container(border=True, gap="xsmall"):
        st.markdown(title)
        st.caption(" · ".join(facts))
        if gene.summary:
            st.markdown(plain(gene.summary))
        for heading, terms in wording.gene_terms(gene).items():
            st.caption(f"**{heading}:** {plain(terms)}")
        if gene.note:
            st.caption(plain(gene.note))


def show_summary(result: Result, annotations: Annotations) -> Scenario:
    """The clinician's summary, under the controls that it follows. Returns what they say."""
    presenting = st.session_state.get(PRESENTING, False)
    if presenting:
        st.html(_PRESENTING_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scenario = _choose_scenario(result) if has_predictive_values(result) else Scenario()
        st.space("stretch")
        offer("summary.pdf", result, annotations, scenario, key="summary_pdf")
        st.button(
            "Stop presenting" if presenting else "Present",
            icon=":material/close:" if presenting else ":material/present_to_all:",
            on_click=st.session_state.update,
            args=({PRESENTING: not presenting},),
        )
    summary = clinical_summary(result, annotations, scenario)
    st.header(plain(summary.question), anchor=False)
    st.caption(plain(summary.cohort))
    if result.external:
        show_banner(summary.look, summary.verdict)
    else:
        show_verdict(result)
    *figures, genes = summary.blocks
    for start in range(0, len(figures), 2):
        row = figures[start : start + 2]
        for column, block in zip(st.columns(len(row), gap="large"), row, strict=True):
            with column:
                show_block(block)
    show_block(genes)
    st.markdown(f"**{summary.disclaimer}**")
    return scenario


def _choose_scenario(result: Result) -> Scenario:
    """Choices belong to the data and the class that they were made for."""
    condition = Scenario().settled(result)[1]
    if len(classes := list(result.cohort.classes)) > 2:
        condition = remembered(
            st.selectbox, "Class to test for", "condition", condition, options=classes, width=220
        )
    own = round(100 * Scenario(condition=condition).settled(result)[0], 2)
    percent = remembered(
        st.number_input,
        "Prevalence among those tested (%)",
        f"prevalence.{result.data_hash}.{condition}",
        own,
        min_value=0.001,
        max_value=99.999,
        step=1.0,
        format="%g",
        width=240,
    )
    return Scenario(None if percent == own else percent / 100, condition)


def show_formula(result: Result, annotations: Annotations) -> None:
    if obstacle := workbook_obstacle(result.model):
        st.info(plain(obstacle))
    else:
        st.markdown("In the workbook, a technician types one sample's values and reads its call.")
        offer("calculator.xlsx", result, annotations, Scenario(), key="formula")
    steps, table = formula(result.model, result.cohort.positive)
    if table is not None:
        st.subheader("Scoring formula", anchor=False)
        st.markdown("\n".join(f"{n}. {plain(step)}" for n, step in enumerate(steps, 1)))
        show_table(table)


def show_downloads(result: Result, annotations: Annotations, scenario: Scenario) -> None:
    if result.pending:
        st.info("The files can be built once all the evidence is in.")
        return
    prevalence = " Reports use the summary's prevalence." * has_predictive_values(result)
    st.caption(f"Each file is built when you click.{prevalence}")
    for name, download in DOWNLOADS.items():
        button, purpose = st.columns([1, 3], vertical_alignment="center")
        with button:
            offer(name, result, annotations, scenario, key=name, stretch=True)
        purpose.markdown(download.purpose)


def offer(
    name: str,
    result: Result,
    annotations: Annotations,
    scenario: Scenario,
    *,
    key: str,
    label: str = "",
    stretch: bool = False,
) -> None:
    """A button that builds a file on click, unless evidence is still to come."""
    if result.pending:
        return
    download_button(
        label or DOWNLOADS[name].title,
        partial(build_report, name, result, annotations, **asdict(scenario)),
        name,
        DOWNLOADS[name].mime,
        key=key,
        width="stretch" if stretch else "content",
    )
