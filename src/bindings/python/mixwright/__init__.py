"""The provably cheapest concrete recipe for a target class.

>>> import mixwright
>>> mixwright.design({"concrete": {"class": "C30/37", "exposure": ["XC4"]}}).status
'optimal'

A spec is a path or a dict with the keys of a spec file. Every call releases the GIL.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from . import _core
from ._errors import Error, FileError, InputError
from ._inputs import PathLike, Spec, Table, TableSource, as_json, spec_source, table_source
from ._results import Answer, Design, Model, Study, Trials

__all__ = [
    "Answer",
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
    "run",
    "study",
    "train",
    "trials",
]
__version__ = _core.VERSION

Overrides = Mapping[str, Any] | None
ModelChoice = Model | PathLike | None
_PREDICTION = ["line", "age", "measured", "predicted", "low", "high", "in_domain", "reason"]
_TRAINING = ("training", ("name", "data", "credit", "cement_class", "method", "seed"))
_CONTROL = ("control", ("standard", "class", "class_age", "production", "std_dev", "overlapping", "from", "until"))
# A command's options that are not about reading its table, with their group in a request.
_OWN_OPTIONS = {"train": _TRAINING, "calibrate": _TRAINING, "control": _CONTROL}


def _native(model: Model | PathLike) -> _core.Model:
    return (model if isinstance(model, Model) else Model(model))._native


class Engine:
    """A base spec, such as a plant, and a model, loaded once. Requests' keys go over the base's."""

    def __init__(self, base: Spec | None = None, model: ModelChoice = None) -> None:
        source = spec_source(base or {})
        self._base = source if isinstance(source, str) else source.absolute()
        self._model = None if model is None else _native(model)
        self._native = _core.Engine(self._base)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._base, self._model

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._base, self._model = state
        self._native = _core.Engine(self._base)

    def _ask(
        self, keys: Spec, overrides: Overrides, model: ModelChoice, table: TableSource | None = None, **own: str | None
    ) -> _core.Answer:
        """`own` may have the request's `command` and `format`."""
        chosen = self._model if model is None else _native(model)
        given = {key: value for key, value in own.items() if value is not None}
        return self._native.run(spec_source(keys), as_json({**(overrides or {}), **given}), chosen, table)

    def run(
        self,
        request: Spec,
        command: str | None = None,
        format: str | None = None,
        *,
        set: Overrides = None,
        model: ModelChoice = None,
    ) -> Answer:
        """Any request in any format of the command line. The defaults are its own keys, or a design as JSON."""
        return Answer(*self._ask(request, set, model, command=command, format=format).render(None))

    def _design(self, command: str, spec: Spec, overrides: Overrides, model: ModelChoice) -> Design:
        content, succeeded, _ = self._ask(spec, overrides, model, command=command).render("json")
        return Design(content.decode(), succeeded)

    def design(self, spec: Spec, *, set: Overrides = None, model: ModelChoice = None) -> Design:
        """The cheapest recipe. `set` overrides dotted keys: {"materials.sand.price": 14}."""
        return self._design("design", spec, set, model)

    def check(self, spec: Spec, *, set: Overrides = None, model: ModelChoice = None) -> Design:
        """Judges the spec's `recipe`, and finds what the optimum would save."""
        return self._design("check", spec, set, model)

    def adjust(self, spec: Spec, *, set: Overrides = None, model: ModelChoice = None) -> Design:
        """The spec's `recipe`, corrected for what its table `measured` says of a batch."""
        return self._design("adjust", spec, set, model)

    def mix_sheet(self, spec: Spec, *, set: Overrides = None, model: ModelChoice = None) -> str:
        """The design as a page of HTML."""
        return self.run(spec, "design", "html", set=set, model=model).text

    def submittal(self, spec: Spec, *, set: Overrides = None, model: ModelChoice = None) -> str:
        """The design as a page for the client, with no price in it."""
        return self.run(spec, "design", "submittal", set=set, model=model).text


_PLAIN = Engine()
run = _PLAIN.run
design = _PLAIN.design
check = _PLAIN.check
adjust = _PLAIN.adjust


def _json(answer: _core.Answer) -> dict[str, Any]:
    return dict(json.loads(answer.render("json")[0]))


def study(spec: Spec, *, set: Overrides = None, model: ModelChoice = None) -> Study:
    """Runs the spec's `study` on all cores."""
    return Study(**_json(_PLAIN._ask(spec, set, model, command="study")))


def trials(spec: Spec, *, set: Overrides = None, model: ModelChoice = None, **options: Any) -> Trials:
    """The batches that most lower the cost of the spec's recipes.

    The options are the command line's: count, litres, yearly_volume, batch_cost and curve.
    """
    keys = {**(set or {}), **{f"trials.{name}": value for name, value in options.items()}}
    answer = _PLAIN._ask(spec, keys, model, command="trials")
    sheet = b""
    # Without a batch to cast there is no sheet.
    with suppress(InputError):
        sheet = answer.render("csv")[0]
    return Trials(_json(answer), sheet.decode())


def _on_table(command: str, table: Table, options: dict[str, Any], model: ModelChoice = None) -> _core.Answer:
    if "class_" in options:
        options["class"] = options.pop("class_")
    group, names = _OWN_OPTIONS.get(command, ("", ()))
    keys = {f"{group}.{name}": options.pop(name) for name in names if name in options}
    return _PLAIN._ask({}, keys, model, table_source(table, options), command=command)


def predict(table: Table, model: Model | PathLike = "builtin", **options: Any) -> Any:
    """Each row's `predicted`, `low` and `high` strength in MPa, `in_domain`, and the `reason` if not.

    Returns a data frame for a data frame, and otherwise a list of dicts. The options are the command
    line's: column, columns, units, sheet, where, specimen, age, dates, keep, plant and recipes.
    """
    rows = _on_table("predict", table, options, model).predictions()
    if not hasattr(table, "to_csv"):
        return [dict(zip(_PREDICTION, row, strict=False)) for row in rows]
    import pandas

    frame: Any = table
    # The header is the first line of the text that the frame became.
    return pandas.DataFrame(rows, frame.index[[row[0] - 2 for row in rows]], _PREDICTION).drop(columns="line")


def _fitted(answer: _core.Answer) -> Model:
    return Model(answer.model(), {key: value for key, value in _json(answer).items() if key != "model_file"})


def train(table: Table, **options: Any) -> Model:
    """Fits a strength model. Takes `predict`'s options, and name, data, credit, cement_class, method and seed."""
    return _fitted(_on_table("train", table, options))


def calibrate(table: Table, model: Model | PathLike = "builtin", **options: Any) -> Model:
    """Adapts a model to local results. Takes `train`'s options."""
    return _fitted(_on_table("calibrate", table, options, model))


def evaluate(table: Table, model: Model | PathLike = "builtin", **options: Any) -> dict[str, Any]:
    """A model's errors on a table of results, as the command line's JSON. Takes `predict`'s options."""
    return _json(_on_table("evaluate", table, options, model))


def read_table(table: Table, **options: Any) -> dict[str, Any]:
    """How a table is read: its `columns`, its open `questions`, and the rows that would be `left_out`."""
    return _json(_on_table("table", table, options))


def control(table: Table, **options: Any) -> dict[str, Any]:
    """The conformity and drift of a register, as the command line's JSON.

    Takes `predict`'s options, and standard, class_, class_age, production, std_dev and overlapping.
    """
    return _json(_on_table("control", table, options))


def control_page(table: Table, **options: Any) -> str:
    """The same as a page of HTML, with the charts."""
    return _on_table("control", table, options).render("html")[0].decode()
