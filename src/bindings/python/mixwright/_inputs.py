"""Paths, dicts and data frames, as the text that the native half reads."""

import csv
import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ._errors import InputError


@runtime_checkable
class Frame(Protocol):
    """A pandas data frame."""

    def to_csv(self, *, index: bool) -> str: ...


PathLike = str | os.PathLike[str]
Spec = PathLike | Mapping[str, Any]
Table = PathLike | Frame | Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Any]]
TableFile = tuple[str, bytes | None]
TableSource = tuple[TableFile, str, str | Path | None, TableFile | None]


def _plain(value: Any) -> Any:
    """Paths, and NumPy's numbers and arrays."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a spec")


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)


def as_json(value: Mapping[str, Any]) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError as cause:
        raise InputError(f"expected finite numbers: {cause}") from cause


def spec_source(spec: Spec) -> str | Path:
    return as_json(spec) if isinstance(spec, Mapping) else Path(spec)


def _row_to_a_line(text: str) -> bytes:
    """CSV without the line breaks inside its cells, so that a line's number tells its row."""
    return re.sub(r'"[^"]*"', lambda cell: re.sub(r"[\r\n]+", " ", cell[0]), text).encode()


def _table_file(table: Table) -> TableFile:
    if isinstance(table, str | os.PathLike):
        return os.fspath(table), None
    if isinstance(table, Frame):
        return "the data frame", _row_to_a_line(table.to_csv(index=False))
    if isinstance(table, Mapping):
        if len({len(column) for column in table.values()}) > 1:
            raise InputError("the table: expected columns of one length")
        table = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in table for key in row}))
    writer.writeheader()
    writer.writerows(table)
    return "the table", _row_to_a_line(text.getvalue())


def table_source(table: Table, options: Mapping[str, Any]) -> TableSource:
    """A table with its options, its plant and its recipes. `column` may be a dict of header to name."""
    rest = dict(options)
    plant, recipes = rest.pop("plant", None), rest.pop("recipes", None)
    if isinstance(rest.get("column"), Mapping):
        rest["column"] = [f"{header}={name}" for header, name in rest["column"].items()]
    return (
        _table_file(table),
        as_json(rest),
        None if plant is None else spec_source(plant),
        None if recipes is None else _table_file(recipes),
    )
