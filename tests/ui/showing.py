"""Pages that show a result which was computed beforehand."""

from gnr_core.analysis import Analysis
from gnr_core.execution.background import Job
from gnr_ui.widgets.frame import OFFLINE
from tests.synthetic import planted, quick
from tests.ui.driving import Tab


def showing(result, page):
    tab = Tab()
    tab.visitor.show(None, Job(Analysis(planted(), quick()), result))
    tab.visitor.choices[OFFLINE] = True
    return tab.open(page)


def all_text(tab):
    kinds = ("header", "subheader", "markdown", "caption", "success", "info", "warning", "error")
    return "\n".join([*(text for kind in kinds for text in tab.texts(kind)), *tab.metrics()])


def downloads(tab):
    built_on_click = [each for each in tab.app.button if (each.key or "").startswith("download_")]
    return [each.proto.label for each in (*tab.app.get("download_button"), *built_on_click)]
