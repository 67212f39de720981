"""Telling a censored outcome from classes."""

import re

from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.study.sheet import SheetColumn

_ENDPOINT = r"os|pfs|pfi|dfs|dfi|dss|rfs|efs|dmfs|surv\w*"
_EVENT = re.compile(
    rf"(?<![a-z])({_ENDPOINT}|event|vital|death|dead|deceased|censor\w*)(?![a-z])", re.I
)
_TIME = re.compile(r"(?<![a-z])(time|futime|days|months|years|follow[\W_]?up)(?![a-z])", re.I)


def refuse_censored_classes(data: Dataset) -> None:
    if len(data.classes) != 2 or not any(
        map(_EVENT.search, [data.label_column or "", *data.classes])
    ):
        return
    for name, cells in data.sheet.items():
        if _TIME.search(name) and SheetColumn.of(name, cells).order is not None:
            raise InputError(
                f"In {data.source}, '{data.label_column}' is a survival outcome, with its times in "
                f"'{name}'. As classes it would count patients who were followed only briefly as "
                "survivors. Choose another class column.",
                "label_column",
            )
