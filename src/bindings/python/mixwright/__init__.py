"""The provably cheapest concrete recipe for a target class.

>>> import mixwright
>>> mixwright.design({"concrete": {"class": "C30/37", "exposure": ["XC4"]}}).status
'optimal'

A spec is a path or a dict with the keys of a spec file. Every call releases the GIL.
"""

import json
from collections.abc import Mapping
from typing import Any

from . import _core
from ._errors import Error, FileError, InputError
from ._inputs import PathLike, Spec, Table, as_json, spec_source, table_source
from ._results import Design, Model, Study, Trials

__all__ = [
    "Design",
    "Engine",
    "Error",
    "FileError",
    "InputError",
    "Model",
    "Study",
    "Trials",
    "adjust",
    "calibrate",
    "check",
    "control",
    "control_page",
    "design",
    "evaluate",
    "predict",
    "read_table",
    "study",
    "train",
    "trials",
]
__version__ = _core.VERSION

Overrides = Mapping[str, Any] | None
_PREDICTION = ["line", "age", "measured", "predicted", "low", "high", "in_domain", "reason"]
_OF_TRAINING = ("name", "data", "credit", "cement_class", "method", "seed")
_OF_CONTROL = ("standard", "class", "class_age", "production", "std_dev", "overlapping")


def _native(model: Model | PathLike) -> _core.Model:
    return (model if isinstance(model, Model) else Model(model))._native


class Engine:
    """A base spec, such as a plant, and a model, loaded once. Requests' keys go over the base's."""

    def __init__(self, base: Spec | None = None, model: Model | PathLike | None = None) -> None:
        source = spec_source(base or {})
        self._base = source if isinstance(source, str) else source.absolute()
        self._model = None if model is None else _native(model)
        self._native = _core.Engine(self._base)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._base, self._model

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._base, self._model = state
        self._native = _core.Engine(self._base)

    def _answer(
        self, spec: Spec, overrides: Overrides, model: Model | PathLike | None, command: str, render: str | None = None
    ) -> str:
        chosen = self._model if model is None else _native(model)
        return self._native.answer(
            spec_source(spec), as_json(overrides) if overrides else None, chosen, command, render
        )

    def design(self, spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None) -> Design:
        """The cheapest recipe. `set` overrides dotted keys: {"materials.sand.price": 14}."""
        return Design(self._answer(spec, set, model, "design"))

    def check(self, spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None) -> Design:
        """Judges the spec's `recipe`, and finds what the optimum would save."""
        return Design(self._answer(spec, set, model, "check"))

    def mix_sheet(self, spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None) -> str:
        """The design as a page of HTML."""
        return self._answer(spec, set, model, "design", render="html")

    def submittal(self, spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None) -> str:
        """The design as a page for the client, with no price in it."""
        return self._answer(spec, set, model, "design", render="submittal")

    def adjust(self, spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None) -> Design:
        """The spec's `recipe`, corrected for what its table `measured` says of a batch."""
        return Design(self._answer(spec, set, model, "adjust"))


_PLAIN = Engine()
design = _PLAIN.design
check = _PLAIN.check
adjust = _PLAIN.adjust


def study(spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None) -> Study:
    """Runs the spec's `study` on all cores."""
    text = _core.study(spec_source(spec), as_json(set) if set else None, None if model is None else _native(model))
    return Study(**json.loads(text))


def trials(spec: Spec, *, set: Overrides = None, model: Model | PathLike | None = None, **options: Any) -> Trials:
    """The batches that most lower the cost of the spec's recipes.

    The options are the command line's: count, litres, yearly_volume, batch_cost and curve.
    """
    native = None if model is None else _native(model)
    report, sheet = _core.trials(spec_source(spec), as_json(set) if set else None, native, as_json(options))
    return Trials(json.loads(report), sheet.decode())


def predict(table: Table, model: Model | PathLike = "builtin", **options: Any) -> Any:
    """Each row's `predicted`, `low` and `high` strength in MPa, `in_domain`, and the `reason` if not.

    Returns a data frame for a data frame, and otherwise a list of dicts. The options are the command
    line's: column, columns, units, sheet, where, specimen, age, dates, keep, plant and recipes.
    """
    rows = _native(model).predict(table_source(table, options))
    if not hasattr(table, "to_csv"):
        return [dict(zip(_PREDICTION, row, strict=False)) for row in rows]
    import pandas

    frame: Any = table
    # The header is the first line of the text that the frame became.
    return pandas.DataFrame(rows, frame.index[[row[0] - 2 for row in rows]], _PREDICTION).drop(columns="line")


def _taken(options: dict[str, Any], keys: tuple[str, ...]) -> str:
    """Removes some of the options, and returns them as JSON."""
    return as_json({key: options.pop(key) for key in keys if key in options})


def train(table: Table, **options: Any) -> Model:
    """Fits a strength model. Takes `predict`'s options, and name, data, credit, cement_class, method and seed."""
    training = _taken(options, _OF_TRAINING)
    return Model(*_core.train(table_source(table, options), training))


def calibrate(table: Table, model: Model | PathLike = "builtin", **options: Any) -> Model:
    """Adapts a model to local results. Takes `train`'s options."""
    training = _taken(options, _OF_TRAINING)
    return Model(*_native(model).calibrate(table_source(table, options), training))


def evaluate(table: Table, model: Model | PathLike = "builtin", **options: Any) -> dict[str, Any]:
    """A model's errors on a table of results, as the command line's JSON. Takes `predict`'s options."""
    return dict(json.loads(_native(model).evaluate(table_source(table, options))))


def read_table(table: Table, **options: Any) -> dict[str, Any]:
    """How a table is read: its `columns`, its open `questions`, and the rows that would be `left_out`."""
    return dict(json.loads(_core.read_table(table_source(table, options))))


def _control(table: Table, options: dict[str, Any], as_page: bool) -> str:
    if "class_" in options:
        options["class"] = options.pop("class_")
    judging = _taken(options, _OF_CONTROL)
    return _core.control(table_source(table, options), judging, as_page)


def control(table: Table, **options: Any) -> dict[str, Any]:
    """The conformity and drift of a register, as the command line's JSON.

    Takes `predict`'s options, and standard, class_, class_age, production, std_dev and overlapping.
    """
    return dict(json.loads(_control(table, options, as_page=False)))


def control_page(table: Table, **options: Any) -> str:
    """The same as a page of HTML, with the charts."""
    return _control(table, options, as_page=True)
