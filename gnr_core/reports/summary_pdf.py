"""The clinician's summary as one A4 page."""

import io
import re
from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import count, groupby
from typing import Any

import pandas as pd
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    Flowable,
    Frame,
    Image,
    KeepTogether,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from gnr_core.annotation import Annotations
from gnr_core.reports.clinical import clinical_summary
from gnr_core.reports.fonts import dejavu, spelled
from gnr_core.reports.scenario import Scenario
from gnr_core.reports.sections import Block, Summary
from gnr_core.reports.verdicts import PRINTED
from gnr_core.reports.wording import Score
from gnr_core.result import Result

_MARGIN = 44
_WIDTH, _HEIGHT = (side - 2 * _MARGIN for side in A4)
_FIGURE_HEIGHT = 215
_INK, _GREY, _RULE, _TEAL = "#1c2128", "#565d67", "#d9dce1", "#0b6e8a"
# PDF viewers bring these fonts themselves: Hangul, and then kana and Chinese characters.
_EAST_ASIAN = {
    "HYGothic-Medium": re.compile("[\uac00-\ud7a3]"),
    "STSong-Light": re.compile("[\u3001-\u30f6\u4e00-\u9fa5\uff01-\uff5e]"),
    "HeiseiKakuGo-W5": re.compile("[\u30f7-\u30fe]"),
}


def summary_pdf(
    result: Result, annotations: Annotations, scenario: Scenario | None = None
) -> bytes:
    summary, file = clinical_summary(result, annotations, scenario), io.BytesIO()
    canvas = Canvas(file, A4, invariant=True)
    canvas.setTitle(summary.question)
    canvas.setAuthor("GNR Panels")
    pictures = [_picture(block) for block in summary.blocks]
    version = result.versions["gnr-panels"]
    footer = f"GNR Panels {version} · seed {result.seed} · data {result.data_hash[:12]}"
    # Shrinking keeps it to one page. Tables keep their first width, so each try has a new story.
    for scale in (0.97**step for step in count()):
        story = [each for part in _story(summary, footer, pictures) for each in part]
        width, height = _WIDTH / scale, _HEIGHT / scale
        if sum(each.wrap(width, height)[1] + each.getSpaceAfter() for each in story) <= height:
            break
    canvas.translate(_MARGIN, _MARGIN)
    canvas.scale(scale, scale)
    Frame(0, 0, width, height, 0, 0, 0, 0).addFromList(story, canvas)
    canvas.save()
    return file.getvalue()


def pages_pdf(summary: Summary, footer: str) -> bytes:
    """On as many pages as it takes."""
    file, side = io.BytesIO(), _MARGIN - 6  # The template's frame has a padding of its own.
    margins: dict[str, Any] = {f"{edge}Margin": side for edge in ("left", "right", "top", "bottom")}
    document = SimpleDocTemplate(
        file, pagesize=A4, title=summary.question, author="GNR Panels", invariant=True, **margins
    )
    parts = _story(summary, footer, [_picture(block) for block in summary.blocks])
    document.build([KeepTogether(part) for part in parts])
    return file.getvalue()


def _story(summary: Summary, footer: str, pictures: list[bytes]) -> Iterator[list[Flowable]]:
    """In parts that belong on one page."""
    yield list(_heading(summary))
    for block, picture in zip(summary.blocks, pictures, strict=True):
        yield list(_block(block, picture))
    yield [
        Spacer(0, 12),
        _text(summary.disclaimer, 10, bold=True, after=2),
        _text(footer, 8, _GREY),
    ]


def _heading(summary: Summary) -> Iterator[Flowable]:
    yield _text(summary.question, 19, bold=True, after=5)
    yield _text(summary.cohort, 10, _GREY, after=8)
    ink, paper = PRINTED[summary.look.colour]
    style: list[Any] = [
        ("BACKGROUND", (0, 0), (0, 0), paper),
        ("LINEBEFORE", (0, 0), (0, 0), 3, ink),
        *((f"{side}PADDING", (0, 0), (0, 0), 8) for side in ("TOP", "BOTTOM", "LEFT", "RIGHT")),
    ]
    box = [_text(summary.look.title, 12, ink, bold=True), _text(summary.verdict, 10.5, ink)]
    yield Table([[box]], ["100%"], style=style, hAlign="LEFT")


def _picture(block: Block) -> bytes:
    if block.figure is None:
        return b""
    from gnr_core.reports.static_figures import still_images  # matplotlib is slow to load.

    return still_images(block.figure, ("png",))["png"]


def _block(block: Block, picture: bytes) -> Iterator[Flowable]:
    yield Spacer(0, 14)
    yield _text(block.title, 13, _TEAL, bold=True, after=3)
    if block.text:
        yield _text(block.text, 10, after=3)
    if block.scores:
        style: list[Any] = [("VALIGN", (0, 0), (-1, 0), "TOP"), ("LEFTPADDING", (0, 0), (-1, 0), 0)]
        widths = [f"{100 / len(block.scores)}%"] * len(block.scores)
        yield Table([[_score(score) for score in block.scores]], widths, style=style, hAlign="LEFT")
    if block.table is not None:
        yield _table(block.table)
    if picture:
        yield Spacer(0, 6)
        png = io.BytesIO(picture)
        yield Image(png, _WIDTH, _FIGURE_HEIGHT, kind="proportional")
    if block.note:
        yield Spacer(0, 3)
        yield _text(block.note, 8.5, _GREY)


def _score(score: Score) -> list[Flowable]:
    return [
        _text(score.title, 10, bold=True),
        _text(score.value, 24),
        _text(score.detail, 10),
        _text(score.meaning, 9, _GREY),
    ]


def _table(table: pd.DataFrame) -> Table:
    rows = [[_text(heading, 9, _GREY, bold=True) for heading in table.columns]]
    rows += [[_text(cell, 9.5) for cell in row] for row in table.itertuples(index=False)]
    lengths = [6 + min(max(map(len, [heading, *table[heading]])), 70) for heading in table.columns]
    style: list[Any] = [
        ("LINEBELOW", (0, 0), (-1, -1), 0.5, _RULE),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), 0),
        ("TOPPADDING", (0, 0), (-1, -1), 1.5),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2),
    ]
    return Table(
        rows, [f"{100 * length / sum(lengths)}%" for length in lengths], style=style, hAlign="LEFT"
    )


def _text(
    text: str, size: float, colour: str = _INK, *, bold: bool = False, after: float = 0
) -> Paragraph:
    """Paragraphs parse markup, so every text comes through here."""
    font = _font("-Bold" if bold else "")

    def face(letter: str) -> str:
        if ord(letter) in font.face.charToGlyph:
            return str(font.fontName)
        return next((_viewers(name) for name, has in _EAST_ASIAN.items() if has.match(letter)), "")

    runs = groupby(spelled(text, lambda letter: bool(face(letter))), face)
    markup = "".join(f'<font face="{name}">{escape("".join(run))}</font>' for name, run in runs)
    style = ParagraphStyle(
        "text",
        fontName=font.fontName,
        fontSize=size,
        leading=1.28 * size,
        textColor=HexColor(colour),
        spaceAfter=after,
    )
    return Paragraph(markup, style)


@cache
def _font(style: str) -> Any:
    font = TTFont(f"DejaVuSans{style}", str(dejavu(style)))
    registerFont(font)
    return font


@cache
def _viewers(name: str) -> str:
    registerFont(UnicodeCIDFont(name))
    return name
