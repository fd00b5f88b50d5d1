"""Does a predicted 0.8 come true 80% of the time? Measure it, and recalibrate a model for which it does not."""

from statkern.calibration.diagnosis import Reliability, ece, reliability
from statkern.calibration.isotonic import IsotonicCalibrator, fit_isotonic
from statkern.calibration.platt import PlattCalibrator, fit_platt
from statkern.calibration.temperature import TemperatureCalibrator, fit_temperature

__all__ = [
    "IsotonicCalibrator",
    "PlattCalibrator",
    "Reliability",
    "TemperatureCalibrator",
    "ece",
    "fit_isotonic",
    "fit_platt",
    "fit_temperature",
    "reliability",
]
