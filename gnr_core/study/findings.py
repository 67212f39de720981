"""What the study check tells the user. Pages, the command and the reports show the same list."""

from typing import Literal

import msgspec

Topic = Literal[
    "outcome",
    "studies",
    "assay",
    "level",
    "patients",
    "batches",
    "covariates",
    "columns",
    "samples",
    "cells",
]
TOPICS: dict[Topic, str] = {
    "outcome": "Outcome",
    "studies": "Studies",
    "assay": "Assay",
    "level": "Depth and level",
    "patients": "Patients",
    "batches": "Batches",
    "covariates": "Other columns",
    "columns": "Columns that are no genes",
    "samples": "Samples left out",
    "cells": "Odd values",
}


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    text, action
        A sentence on what was seen, and one on what was done about it, which may be empty.
    option
        The field of `Settings` or `ReadOptions` that changes it.
    notable
        Something was found that could have misled the analysis. False for an all-clear.
    names
        The samples or columns that it concerns.
    """

    topic: Topic
    text: str
    action: str = ""
    option: str | None = None
    notable: bool = False
    names: tuple[str, ...] = ()
