"""Exceptions and warnings that carry the service's codes."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

_OF_OPTIONS = {"unknown_option", "invalid_option", "invalid_formula"}


class Error(Exception):
    """`code` is the service's. `row` counts from 1."""

    def __init__(
        self, code: str, detail: str, row: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(code, detail, row, column)
        self.code, self.detail, self.row, self.column = code, detail, row, column

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class OptionError(Error, ValueError):
    """The options cannot be used."""


class DataError(Error, ValueError):
    """The table cannot be used, or has no such fit."""


class ServiceError(Error):
    """The server refused for a reason of its own, such as a missing model or overload."""


class ModelWarning(UserWarning):
    """Something was dropped, assumed or replaced. The message ends with the service's code."""


def of_code(code: str, detail: str, row: int | None = None, column: str | None = None) -> Error:
    return (OptionError if code in _OF_OPTIONS else DataError)(code, detail, row, column)


def pass_on(raised: Iterable[Mapping[str, Any]]) -> None:
    """Shows an answer's warnings at the line that called the public function."""
    for warning in raised:
        warnings.warn(f"{warning['message']} ({warning['code']})", ModelWarning, stacklevel=3)
