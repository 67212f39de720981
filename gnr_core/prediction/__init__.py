"""Applying a saved panel to new samples. Nothing here needs numba or scikit-learn."""

from gnr_core.prediction.calls import Prediction, predict
from gnr_core.prediction.record import record_validation
from gnr_core.prediction.samples import read_samples
from gnr_core.prediction.saving import load_model, model_json, save_model
from gnr_core.prediction.screening import expected_values

__all__ = [
    "Prediction",
    "expected_values",
    "load_model",
    "model_json",
    "predict",
    "read_samples",
    "record_validation",
    "save_model",
]
