"""What format 1 saved, as today's code reads it.

A migrated result keeps its `format_version`, since that says which method made its figures.
"""

from typing import Any

import msgspec
from msgspec.structs import replace

from gnr_core.config.settings import Settings
from gnr_core.evidence.verdict import judge
from gnr_core.outcomes.classes import accuracy_metric
from gnr_core.result import Result


def migrate_settings(saved: dict[str, Any], kind: type[msgspec.Struct]) -> dict[str, Any]:
    """Without the settings that no longer exist."""
    return {name: value for name, value in saved.items() if name in kind.__struct_fields__}


def migrate_result(saved: dict[str, Any]) -> Result:
    saved["settings"] = migrate_settings(saved["settings"], Settings)
    for estimate in filter(None, (saved["held_out"], saved["not_held_out"])):
        figures = estimate["balanced_accuracy"], estimate["interval"], len(estimate["classes"])
        estimate |= {"outcome": "classes", "metric": msgspec.to_builtins(accuracy_metric(*figures))}
    n_classes = len(saved["cohort"]["classes"])
    for each in (*saved["baselines"], *(saved["size_curve"] or {"points": ()})["points"]):
        metric = accuracy_metric(each["balanced_accuracy"], each["interval"], n_classes)
        each["metric"] = msgspec.to_builtins(metric)
    result = msgspec.convert(saved, Result, str_keys=True)
    level, text = result.verdict_level, result.verdict
    if result.stopped and result.held_out:
        by_batch = result.settings.split == "batches"
        level, text = judge(result.held_out, by_batch=by_batch, stopped=True)
    estimate = result.held_out.metric if result.held_out else None
    model = replace(result.model, verdict_level=level, verdict=text, held_out=estimate)
    return replace(result, model=model, verdict_level=level, verdict=text)
