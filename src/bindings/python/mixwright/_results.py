"""What the package's functions return. All of it pickles."""

import json
import os
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import PathLike


@dataclass(frozen=True)
class Answer:
    """The answer to any request, in the format that was asked for. It is true if it succeeded."""

    content: bytes = field(repr=False)
    succeeded: bool
    """False where the command line exits with 1."""
    remarks: list[str]
    """What the format has no room for, such as the warnings beside a bill of materials."""

    @property
    def text(self) -> str:
        return self.content.decode()

    def __bool__(self) -> bool:
        return self.succeeded


class Design:
    """A designed or checked recipe, or the reasons why there is none. SI, for one cubic metre."""

    ok: bool
    """Whether there is a recipe that meets the rules."""

    def __init__(self, text: str, ok: bool) -> None:
        self._text, self.ok = text, ok

    def to_json(self) -> str:
        return self._text

    def to_dict(self) -> dict[str, Any]:
        """The same as the command line's JSON."""
        return dict(json.loads(self._text))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    @property
    def status(self) -> str:
        """optimal, feasible, infeasible or unknown; for a check, pass, unproven or fail."""
        return str(self["status"])

    @property
    def recipe(self) -> dict[str, float]:
        """Kilograms by material id."""
        return {line["id"]: line["kg"] for line in self["recipe"]}

    @property
    def cost(self) -> float | None:
        return None if self["cost"] is None else float(self["cost"])

    @property
    def co2(self) -> float | None:
        return None if self["co2"] is None else float(self["co2"])

    def __bool__(self) -> bool:
        return self.ok

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and self._text == other._text

    def __repr__(self) -> str:
        return f"<Design {self.status}, cost {self.cost}: {self.recipe}>"


@dataclass(frozen=True)
class Study:
    """A row for each case, and what the study found as a whole."""

    format: str
    kind: str
    columns: list[str]
    rows: list[dict[str, Any]] = field(repr=False)
    summary: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def to_frame(self) -> Any:
        """The rows as a pandas data frame."""
        import pandas

        return pandas.DataFrame(self.rows, columns=self.columns)


@dataclass(frozen=True)
class Trials:
    """The batches to cast next."""

    report: dict[str, Any]
    """The same as the command line's JSON."""
    sheet: str = field(repr=False)
    """A row of CSV for each batch. Filled in with the results, it goes into `calibrate`."""


class Model:
    """A strength model: builtin, bolomey, feret, ziolkowski-2019, or the path of a model file."""

    report: dict[str, Any] | None
    """What training or calibration found, for a model that comes from either."""

    def __init__(self, source: PathLike | _core.Model = "builtin", report: dict[str, Any] | None = None) -> None:
        self._native = source if isinstance(source, _core.Model) else _core.Model.load(Path(source))
        self.report = report

    @property
    def name(self) -> str:
        return self._native.label()[0]

    @property
    def hash(self) -> str:
        return self._native.label()[1]

    def save(self, path: PathLike) -> None:
        """Writes its model file, whole or not at all."""
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder) / target.name
            draft.write_text(self._native.to_json(), encoding="utf-8")
            os.replace(draft, target)

    def __repr__(self) -> str:
        return f"<Model {self.name} {self.hash}>"
