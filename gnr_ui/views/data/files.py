"""Uploads, examples, and the controls for how files are read."""

from collections.abc import Callable, Sequence
from typing import Protocol

import streamlit as st

from gnr_core.data.dataset import ASSAYS
from gnr_core.reading import AmbiguityError, Decision, Upload
from gnr_core.reading.examples import EXAMPLES, TEMPLATE, Example
from gnr_core.reading.options import CHOICES
from gnr_ui.server.inputs import Study
from gnr_ui.server.visitors import Visitor
from gnr_ui.widgets.controls import words_for
from gnr_ui.widgets.display import plain, sentence, show_problem

_WORDS = {
    "assay": {"auto": "Judged from the values", **ASSAYS},
    "orientation": {
        "samples-in-rows": "Each row is a sample",
        "genes-in-rows": "Each row is a gene",
    },
    "decimal": {"point": "Point, as in 1,234.5", "comma": "Comma, as in 1.234,5"},
    "header": {"yes": "The first row holds names", "no": "The first row holds values"},
    "labels_from": {
        "column": "A column or row",
        "barcodes": "TCGA barcodes (tumour or normal)",
        "names": "The samples' names",
        "none": "No classes",
    },
}
_ANY_TABLE = ("orientation", "header", "decimal")
_NAMED = ("label_column", "name_column", "sample_column", "measure", "part", "labels_part")
GENES_OFFERED = 30  # From each end, where a column that is no gene would be. Others are typed.


class HasStudy(Protocol):
    """A visitor, or the new samples of the Predict page."""

    study: Study


def upload_files(visitor: HasStudy) -> None:
    matrix, sheet = st.columns(2)
    with matrix:
        _uploader(visitor, "Expression matrix", "matrix", Study.with_matrix)
        st.caption(
            "CSV, TSV, Excel, GEO series matrix, GCT, ARFF, Parquet or h5ad, zipped or not, with "
            "samples in rows or genes in rows."
        )
        _show_upload(visitor.study.matrix)
    with sheet:
        _uploader(visitor, "Sample sheet (optional)", "sheet", Study.with_sheet)
        st.caption(
            "Sample names with their classes, survival or clinical data: a table, a GEO series "
            "matrix or a CLS file."
        )
        if _show_upload(visitor.study.sheet):
            st.button(
                "Remove the sheet", on_click=_set, args=(visitor, visitor.study.with_sheet(None))
            )
        elif isinstance(book := visitor.study.matrix, Upload) and _has_parts(visitor.study):
            both = visitor.study.with_sheet(book)
            st.button("The sheet is in the same file", on_click=_set, args=(visitor, both))


def choose_files(visitor: Visitor) -> None:
    study = visitor.study
    for number, files in enumerate(study.others, 1):
        names = " with ".join(each.name for each in files if isinstance(each, Upload))
        st.markdown(f"**Study {number}:** {plain(names)}")
    if study.others:
        st.markdown(f"**Study {len(study.others) + 1}:**")
    upload_files(visitor)
    with st.container(horizontal=True):
        if study.reading and isinstance(study.matrix, Upload):
            hint = "Each study is put on its own scale, and tested by a panel found without it."
            more = study.with_another()
            st.button("Add another study", on_click=_set, args=(visitor, more), help=hint)
        if study.others:
            st.button("Remove the last study", on_click=_set, args=(visitor, study.without_last()))
    st.download_button(
        "Download a template that shows the layout",
        TEMPLATE.read_bytes(),
        TEMPLATE.name,
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def choose_example(visitor: Visitor) -> None:
    st.subheader("Or try an example", anchor=False)
    for column, example in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES, strict=True):
        with column:
            _example_card(visitor, example)


def ask_about_problem(visitor: HasStudy) -> None:
    """Say why the files were not read, and offer what may settle it."""
    study = visitor.study
    if isinstance(study.problem, AmbiguityError):
        st.warning(sentence(study.problem.problem), icon=":material/help:")
        option_box(visitor, study.problem.option, None, study.problem.choices)
    else:
        show_problem(study.problem)
        for option in study.problem.options if study.problem else ():
            if option in _NAMED:
                option_box(visitor, option, None, ())
        with st.expander("Read it another way"):
            with st.container(horizontal=True):
                for option in _ANY_TABLE:
                    option_box(visitor, option, getattr(study.options, option), CHOICES[option])
            choose_ignored(visitor)
    undo_choices(visitor)


def undo_choices(visitor: HasStudy) -> None:
    fresh = visitor.study.without_options()
    if visitor.study.options != fresh.options:
        st.button("Undo my choices", on_click=_set, args=(visitor, fresh), icon=":material/undo:")


def choose_ignored(visitor: HasStudy) -> None:
    study, data = visitor.study, visitor.study.data
    names = list(study.options.ignore)
    if data:
        names += [*data.samples, *data.sheet, *data.genes[:GENES_OFFERED]]
        names += data.genes[-GENES_OFFERED:]
    key = f"read_ignore_{study.edition}"
    st.multiselect(
        words_for("ignore")[0],
        list(dict.fromkeys(names)),
        study.options.ignore,
        key=key,
        on_change=lambda: _set(visitor, study.with_option("ignore", tuple(st.session_state[key]))),
        placeholder="Choose or type a name",
        accept_new_options=True,
    )


def change_decisions(visitor: HasStudy, decisions: Sequence[Decision]) -> None:
    """A control for each decision of the reader that could have gone another way."""
    for decision in decisions:
        if set(decision.choices) - {decision.chosen}:
            option_box(visitor, decision.option, decision.chosen, decision.choices)


def _set(visitor: HasStudy, study: Study) -> None:
    visitor.study = study


def _has_parts(study: Study) -> bool:
    reading = study.reading
    if reading is None or reading.classes:
        return False
    return any(each.option == "part" and len(each.choices) > 1 for each in reading.decisions)


def _example_card(visitor: Visitor, example: Example) -> None:
    st.button(
        example.title,
        key=f"example_{example.key}",
        on_click=_set,
        args=(visitor, Study.of(example)),
        width="stretch",
        wrap=True,
    )
    st.caption(plain(example.description))


def _uploader(
    visitor: HasStudy, label: str, role: str, change: Callable[[Study, Upload], Study]
) -> None:
    take_upload(label, role, lambda upload: _set(visitor, change(visitor.study, upload)))


def take_upload(label: str, role: str, keep: Callable[[Upload], None]) -> None:
    # Streamlit's uploader forgets its file on a page switch, so `keep` takes the file over and
    # a new key empties the uploader. What it shows then never disagrees with what is in use.
    count = st.session_state.setdefault(f"{role}_uploads", 0)
    # Not in a callback, which runs once: if that draw were cut short, the file would never be read.
    if file := st.file_uploader(label, key=f"{role}_{count}"):
        keep(Upload(file.name, file.getvalue()))
        st.session_state[f"{role}_uploads"] += 1
        st.rerun()


def _show_upload(source: object) -> bool:
    if isinstance(source, Upload):
        st.markdown(f":material/description: {plain(source.name)}")
    return isinstance(source, Upload)


def option_box(visitor: HasStudy, option: str, chosen: str | None, choices: Sequence[str]) -> None:
    key = f"read_{option}_{visitor.study.edition}"  # Each study starts from its own decisions.

    def change() -> None:
        if (value := st.session_state[key]) is not None:
            visitor.study = visitor.study.with_option(option, value)

    index = choices.index(chosen) if chosen in choices else None
    words = _WORDS.get(option, {})
    st.selectbox(
        words_for(option)[0],
        choices,
        index,
        lambda choice: words.get(choice, choice),
        key=key,
        on_change=change,
        accept_new_options=not choices,
        width=260,
    )
