"""Which outcome a result or a model is about."""

import msgspec

from gnr_core.config.catalogue import OutcomeKind


class OutcomeRecord(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """
    Attributes
    ----------
    title
        Such as "Overall survival", or the heading of a measurement.
    time, event, event_value, measurement
        The sheet's columns, and the cell that means an event.
    unit, horizon
        "days", "months", "years" or "" if the sheet does not say; the time that chances are for.
    """

    kind: OutcomeKind
    title: str = ""
    time: str | None = None
    event: str | None = None
    event_value: str | None = None
    measurement: str | None = None
    unit: str = ""
    horizon: float | None = None


CLASSES = OutcomeRecord(kind="classes")
