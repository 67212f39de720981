"""A workbook in which one sample's values are typed and its call is read.

Its formulas retrace `predict`, one step to a row. Users' names are only ever cells that formulas
refer to, never part of one.
"""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from gnr_core.config.catalogue import SOFT_LIMIT
from gnr_core.data.dataset import UNDETERMINED
from gnr_core.models.model import PanelModel, profile_of
from gnr_core.models.regression import FARTHEST, Regression
from gnr_core.outcomes.survival import span
from gnr_core.prediction import shift_checks
from gnr_core.prediction.assays import takes_ct
from gnr_core.prediction.covariates import expected_cells, familiar_range
from gnr_core.prediction.prevalence import at_prevalence
from gnr_core.prediction.screening import MOST_REFERENCE_GAPS
from gnr_core.reports.formula import Score, hazard_of, score_of, typed_genes, workbook_obstacle
from gnr_core.reports.spreadsheets import write_text
from gnr_core.reports.wording import RESEARCH_ONLY
from gnr_core.study.cells import LAST_CYCLE

_ENTRY = {"locked": False, "bg_color": "#FFF8DC", "border": 1, "align": "right"}


def _n(number: float) -> str:
    return f"({float(number)!r})".upper()


class _Sheet:
    """Rows of a label and a cell. Each method gives the address of what it wrote."""

    def __init__(self, book: Any, name: str, widths: tuple[int, ...]) -> None:
        self.book, self.sheet, self.row = book, book.add_worksheet(name), 0
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width)
        self.sheet.fit_to_pages(1, 0)
        self.sheet.protect()  # Against slips: there is no password.

    def label(self, text: str, **look: Any) -> str:
        write_text(self.sheet, self.row, 0, text, self.book.add_format(look))
        self.row += 1
        return f"{self.sheet.name}!B{self.row}"

    def paragraph(self, text: str) -> None:
        self.sheet.merge_range(self.row, 0, self.row, 2, "", self.book.add_format())
        self.sheet.set_row(self.row, 15 * (1 + len(text) // 95) + 4)
        self.label(text, text_wrap=True, valign="top")

    def step(self, label: str, expression: str, **look: Any) -> str:
        # An empty result, unlike the default of 0, has LibreOffice work it out on opening.
        self.sheet.write_formula(self.row, 1, f"={expression}", self.book.add_format(look), "")
        return self.label(label)

    def steps(self, what: str, names: Iterable[str], expressions: Iterable[str]) -> list[str]:
        return [self.step(f"{name}: {what}", e) for name, e in zip(names, expressions, strict=True)]

    def text(self, label: str, text: str) -> str:
        write_text(self.sheet, self.row, 1, text)
        return self.label(label)

    def entry(self, label: str, hint: str) -> str:
        self.sheet.write_blank(self.row, 1, None, self.book.add_format(_ENTRY))
        write_text(self.sheet, self.row, 2, hint, self.book.add_format({"indent": 1}))
        return self.label(label)


def _span(cells: list[str]) -> str:
    return f"{cells[0]}:{cells[-1].partition('!')[2]}"


class _Calculator:
    """`refusals` are the conditions under which there is no call, with what the sheet then says."""

    def __init__(self, book: Any, model: PanelModel, front: _Sheet) -> None:
        self.model, self.front, self.work = model, front, _Sheet(book, "Working", (48, 24))
        self.refusals: list[tuple[str, str]] = []

    def measured(self) -> dict[str, str]:
        """Each gene's expression, as `Cleaning` has it."""
        model, cleaning, genes = self.model, self.model.cleaning, typed_genes(self.model)
        counts = model.transform.kind == "log-cpm"
        unit = "Ct, or Undetermined" if takes_ct(model) else "Count" if counts else "Value"
        hints = (unit if gene in model.genes else f"{unit} (reference gene)" for gene in genes)
        cells = list(map(self.front.entry, genes, hints))
        silent = 'IF(UPPER(LEFT(TRIM({0}),5))="UNDET",{1},"")' if takes_ct(model) else '""'
        numbers = (f"IF(ISNUMBER({c}),{c},{silent.format(c, UNDETERMINED)})" for c in cells)
        cells = self.work.steps("as typed", genes, numbers)
        self.refusals.append((f"COUNT({_span(cells)})<{len(cells)}", "give every gene a number"))
        odd = [_n(code) for code in cleaning.codes] if cleaning else []
        odd += ['"<0"'] * (counts or takes_ct(model))
        if odd:
            found = "+".join(f"COUNTIF({_span(cells)},{each})" for each in odd)
            self.refusals.append((f"{found}>0", "a value is no measurement"))
        floor, pattern = cleaning.floor if cleaning else None, "{0}"
        if cleaning and takes_ct(model):
            undetected = f"OR({{0}}>={LAST_CYCLE}{',{0}=0' * cleaning.zeros_are_low})"
            pattern = f"IF({undetected},{_n(floor or 0)},{LAST_CYCLE}-{{0}})"
        if floor is not None:
            pattern = f"MAX({pattern},{_n(floor)})"
        values = (f"IF(ISNUMBER({cell}),{pattern.format(cell)},0)" for cell in cells)
        return dict(zip(genes, self.work.steps("expression", genes, values), strict=True))

    def correction(self, x: dict[str, str]) -> str:
        """What follows a value to bring it to the training samples' level."""
        transform, work = self.model.transform, self.work
        if transform.needs_library:
            reads = self.front.entry("Total reads", "In all of the training data's genes")
            total = work.step("Total reads", f"IF(ISNUMBER({reads}),{reads},0)")
            short = f"{total}<=SUM({_span(list(x.values()))})"
            self.refusals.append((short, "give the total reads of all genes"))
            return f"*1000000/MAX({total},1)"
        if not (normaliser := transform.normaliser):
            return ""
        least = normaliser.floor if normaliser.logged else max(normaliser.floor or 0, 0)
        shortfalls = []
        for gene, level in zip(normaliser.genes, normaliser.levels, strict=True):
            short = f"{_n(level)}-{x[gene] if normaliser.logged else f'LN({x[gene]})'}"
            shortfalls.append(short if least is None else f'IF({x[gene]}>{_n(least)},{short},"")')
        cells = _span(work.steps("below its level", normaliser.genes, shortfalls))
        if not normaliser.own:
            lost = f"COUNT({cells})<{(1 - MOST_REFERENCE_GAPS) * len(shortfalls)}"
            self.refusals.append((lost, "too few reference genes were detected"))
        typical = "MEDIAN" if transform.levelling else "AVERAGE"
        shift = work.step("Correction for loading", f"IF(COUNT({cells})>0,{typical}({cells}),0)")
        return f"+{shift}" if normaliser.logged else f"*EXP({shift})"

    def transformed(self, x: dict[str, str]) -> list[str]:
        transform, genes, correction = self.model.transform, self.model.genes, self.correction(x)
        values = self.work.steps("corrected", genes, (x[gene] + correction for gene in genes))
        if transform.censoring:
            floor, limit = map(_n, transform.censoring)
            values = [
                f"IF(OR({x[gene]}<={floor},{value}<{limit}),{floor},{value})"
                for gene, value in zip(genes, values, strict=True)
            ]
        pattern = {"none": "{}", "arcsinh": "ASINH({})", "log-cpm": "LOG(MAX({},0)+1,2)"}
        values = [pattern[transform.kind].format(f"{v}/{_n(transform.scale)}") for v in values]
        return self.work.steps("transformed", genes, values)

    def screen(self, x: dict[str, str], values: list[str]) -> str:
        """Refuse another scale, as `predict` does. Returns whether the sample is unlike all."""
        model, profile, work = self.model, profile_of(self.model), self.work
        transform, k, middles, distances = model.transform, len(values), [], []
        for group, shape in enumerate(zip(profile.centres, profile.spreads, strict=True), 1):
            sizes = (f"ABS({v}-{_n(c)})/{_n(s)}" for v, c, s in zip(values, *shape, strict=True))
            cells = _span(work.steps(f"distance from training group {group}", model.genes, sizes))
            middles.append(f"SMALL({cells},{(k + 1) // 2})")
            distances.append(f"SQRT(SUMSQ({cells})/{k})")
        unlike = work.step("Unlike every group", f"MIN({','.join(distances)})>{_n(profile.far)}")
        signs = [f"MIN({','.join(middles)})>{shift_checks.STRAY_DEVIATIONS}"]
        if not (profile.library or transform.normaliser) and k >= 3:
            size, factor = (
                f"({'+'.join(f'ABS({c})' for c in x.values())})/{k}",
                shift_checks.SIZE_FACTOR,
            )
            least, most = profile.sizes
            signs += [f"{size}<{_n(least / factor)}", f"{size}>{_n(most * factor)}"]
        if transform.references and not transform.references.logged:
            small = f"MAX({_span(list(x.values()))})<{shift_checks.LARGEST_LOGARITHM}"
            signs.append(f"AND({unlike},{small})")
        self.refusals.append((f"OR({','.join(signs)})", "the values are on another scale"))
        return unlike

    def covariates(self) -> Iterator[str]:
        """The value of each term."""
        model, work, unfit = self.model, self.work, []
        for each, limits in zip(model.covariates, profile_of(model).ranges, strict=True):
            cell = self.front.entry(each.name, expected_cells(each, limits))
            number = f"IF(ISNUMBER({cell}),{cell},0)"
            number = f"ASINH({number}/{_n(each.unit)})" if each.unit else number
            levels = [work.text(f"{each.name}: a value", level) for level in each.levels]
            tests = [f'IF(UPPER(TRIM({cell}&""))=UPPER({level}),1,0)' for level in levels]
            yield from [number] * each.numeric + tests
            low, high = map(_n, familiar_range(each, limits))
            beyond = f"OR(NOT(ISNUMBER({cell})),{number}<{low},{number}>{high})"
            unfit.append(f"{'+'.join(tests)}=0" if tests else beyond)
        if unfit:
            problem = "a clinical value is missing, or unlike any in training"
            self.refusals.append((f"OR({','.join(unfit)})", problem))

    def scores(self, values: list[str], score: Score) -> list[str]:
        model, scaling = self.model, self.model.scaling
        pattern = f"TANH({{}}/{_n(SOFT_LIMIT)})" if score.softened else "{}"
        parts = zip(values, scaling.means, scaling.deviations, strict=True)
        terms = [pattern.format(f"({v}-{_n(mean)})/{_n(sd)}") for v, mean, sd in parts]
        terms = self.work.steps("term", model.genes, terms)
        if isinstance(model.classifier, Regression):
            scaling = model.classifier.covariate_scaling
            for v, mean, sd in zip(
                self.covariates(), scaling.means, scaling.deviations, strict=True
            ):
                kept = f"MAX(-{FARTHEST},MIN({FARTHEST},({v}-{_n(mean)})/{_n(sd)}))"
                terms.append(self.work.step("Clinical term", kept))
        sums = (
            "+".join([_n(start), *(f"{_n(w)}*{t}" for w, t in zip(weights, terms, strict=True))])
            for start, weights in zip(score.intercepts, score.weights, strict=True)
        )
        return [self.work.step("Score", each) for each in sums]

    def answers(self, scores: list[str], positive: int | None) -> Iterator[tuple[str, str, str]]:
        """The call and what goes with it: each one's label, formula and number format."""
        model, score = self.model, scores[0]
        names = [self.work.text("A call", name) for name in model.call_names]
        if hazard := hazard_of(model):
            risk = f"{score}/{_n(hazard.deviation)}"
            group = "".join(f"+IF({risk}>{_n(cut)},1,0)" for cut in hazard.cuts)
            yield "Call", f"INDEX({_span(names)},1{group})", "General"
            yield "Risk (0 is the training average)", risk, "+0.00;-0.00"
            label = f"Event-free at {span(hazard.horizon, model.outcome.unit)}"
            yield label, f"EXP(-{_n(hazard.baseline)}*EXP({score}))", "0.0%"
        elif not names:
            yield f"Predicted {model.outcome.title}", score, "General"
        elif positive is None:
            best = f"MAX({_span(scores)})"
            yield "Call", f"INDEX({_span(names)},MATCH({best},{_span(scores)},0))", "General"
            total = "+".join(f"EXP({each}-{best})" for each in scores)
            for name, each in zip(model.classes, scores, strict=True):
                yield f"Probability of {name}", f"EXP({each}-{best})/({total})", "0.0%"
        else:
            low, high = (model.cutoff.low, model.cutoff.high) if model.cutoff else (0, 0)
            between = np.array([[0.5, 0.5]])
            between[0, positive] *= np.exp((low + high) / 2)
            inside = names[int(model.decide(between / between.sum())[0])]
            rest = f"IF({score}<{_n(low)},{names[1 - positive]},{inside})"
            yield "Call", f"IF({score}>{_n(high)},{names[positive]},{rest})", "General"
            yield f"Probability of {model.classes[positive]}", f"1/(1+EXP(-{score}))", "0.0%"
            yield "Score", score, "0.00"

    def write(self, score: Score) -> None:
        front, x = self.front, self.measured()
        values = self.transformed(x)
        unlike = self.screen(x, values)
        scores = self.scores(values, score)
        refusal = '""'
        for condition, words in reversed(self.refusals):
            refusal = self.work.step("Check", f'IF({condition},"No call: {words}",{refusal})')
        front.row += 1
        for label, answer, style in self.answers(scores, score.positive):
            front.step(
                label, f'IF({refusal}="",{answer},"")', num_format=style, bold=True, align="right"
            )
        doubt = f'IF({unlike},"Unlike the training samples, so the call may be wrong","")'
        front.step("Caution", f'IF({refusal}="",{doubt},{refusal})', font_color="#B42318")


def calculator_xlsx(model: PanelModel, positive: str | None = None) -> bytes:
    """Where no sheet can make the model's calls, the workbook says why and what to do."""
    file, profile = io.BytesIO(), profile_of(model)
    with Workbook(file, {"in_memory": True}) as book:
        front = _Sheet(book, "Sample", (34, 24, 44))
        front.label("Call one sample", bold=True, font_size=15)
        score, obstacle = score_of(model, positive), workbook_obstacle(model)
        if obstacle or isinstance(score, str):
            front.paragraph(str(obstacle))
        else:
            front.paragraph(
                f"Fill in the yellow cells with values measured as those of {profile.source} were. "
                f"{RESEARCH_ONLY}"
            )
            front.entry("Sample", "Its name, for your records")
            _Calculator(book, model, front).write(score)
            front.row += 1
            if model.outcome.kind == "classes":
                assumed = at_prevalence(np.empty((0, len(model.classes))), model, None)[1]
                front.paragraph(f"The probabilities assume {assumed}.")
            front.paragraph(model.verdict)
    return file.getvalue()
