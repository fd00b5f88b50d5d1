"""What every family stands on: input conversion, tasks, seeds, result types and the choice of build."""

from statkern._core.cpu import show_config
from statkern._core.errors import InputError
from statkern._core.results import ConfidenceInterval, TestResult

__all__ = ["ConfidenceInterval", "InputError", "TestResult", "show_config"]
