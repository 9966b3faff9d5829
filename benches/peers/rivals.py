"""A problem file's problem, solved by MAiNGO and by SciPy's SLSQP."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import maingopy
import numpy as np
from common import Array, Json
from networks import forward
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, minimize


@dataclass
class Answer:
    status: str
    objective: float | None
    seconds: float


def weighted(weights: Sequence[float], values: Sequence[Any], constant: float = 0.0) -> Any:
    terms = (weight * value for weight, value in zip(weights, values, strict=False) if weight)
    return sum(terms, maingopy.FFVar(constant))


class Model(maingopy.MAiNGOmodel):  # type: ignore[misc]
    """The reduced-space form, which suits MAiNGO best: neurons are expressions, not variables."""

    def __init__(self, problem: Json) -> None:
        super().__init__()
        self.problem = problem

    def get_variables(self) -> list[Any]:
        return [
            maingopy.OptimizationVariable(
                maingopy.Bounds(each["min"], each["max"]), maingopy.VT_CONTINUOUS, f"x{index}"
            )
            for index, each in enumerate(self.problem["variables"])
        ]

    def evaluate(self, x: Sequence[Any]) -> Any:
        result = maingopy.EvaluationContainer()
        result.objective = weighted(self.problem["objective"], x)
        equalities, inequalities = [], []
        for row in self.problem["rows"]:
            if "min" in row and row["min"] == row.get("max"):
                equalities.append(weighted(row["a"], x, -row["min"]))
                continue
            if "min" in row:
                inequalities.append(row["min"] - weighted(row["a"], x))
            if "max" in row:
                inequalities.append(weighted(row["a"], x, -row["max"]))
        for norm in self.problem.get("norms", []):
            entries = [(weighted(row["a"], x, row.get("constant", 0)), row.get("below", 1)) for row in norm["rows"]]
            lengths = [value if below == 1 else maingopy.max(value, -below * value) for value, below in entries]
            inequalities.append(sum(map(maingopy.sqr, lengths), maingopy.FFVar(-(norm["max"] ** 2))))
        for network in self.problem["networks"]:
            inputs = [
                weighted(each["a"], x) / weighted(each["over"], x) if "over" in each else weighted(each["a"], x)
                for each in network["inputs"]
            ]
            values = inputs
            for layer in network["layers"]:
                values = [
                    weighted(row, values, bias) for row, bias in zip(layer["weights"], layer["bias"], strict=True)
                ]
                if layer["activation"] == "tanh":
                    values = [maingopy.tanh(value) for value in values]
            output = values[0] + weighted(network.get("skip", []), inputs)
            if network.get("doubt"):
                squares = (maingopy.sqr(weighted(row, inputs, row[-1])) for row in network["doubt"])
                output -= maingopy.sqrt(sum(squares, maingopy.FFVar(0.0)))
            inequalities.append(network["min"] - output)
        result.eq, result.ineq = equalities, inequalities
        return result


def maingo(problem: Json, gap: float) -> Answer:
    """Default settings, apart from the gap and the logging. Only solve() is timed, in CPU time."""
    if problem.get("groups") or any("least" in variable for variable in problem["variables"]):
        raise SystemExit(f"{problem['name']}: the peers are not set up for `least` and `groups`")
    model = Model(problem)
    solver = maingopy.MAiNGO(model)
    solver.set_option("epsilonR", gap)
    # Its default absolute gap of 0.01 would end the search before the relative gap is reached.
    solver.set_option("epsilonA", 1e-9)
    solver.set_option("loggingDestination", maingopy.LOGGING_NONE)
    for report in ("writeResultFile", "writeCsv", "writeJson"):
        solver.set_option(report, False)
    start = time.process_time()
    status = solver.solve()
    seconds = time.process_time() - start
    if status == maingopy.GLOBALLY_OPTIMAL:
        return Answer("optimal", solver.get_objective_value(), seconds)
    return Answer("infeasible" if status == maingopy.INFEASIBLE else "unknown", None, seconds)


def surplus(network: Json, x: Array) -> float:
    inputs = np.array([x @ each["a"] / (x @ each["over"] if "over" in each else 1) for each in network["inputs"]])
    skip = inputs @ network["skip"] if network.get("skip") else 0
    doubt = np.linalg.norm(network["doubt"] @ np.append(inputs, 1)) if network.get("doubt") else 0
    return float(forward(network["layers"], inputs) + skip - doubt - network["min"])


def room(norm: Json, x: Array) -> float:
    entries = [(x @ row["a"] + row.get("constant", 0), row.get("below", 1)) for row in norm["rows"]]
    return float(norm["max"] - np.linalg.norm([max(value, -below * value) for value, below in entries]))


def slsqp(problem: Json) -> Answer:
    """A local search from the middle of the bounds, on variables scaled to 0 to 1."""
    low, high = (np.array([each[key] for each in problem["variables"]], float) for key in ("min", "max"))
    span, cost = high - low, np.array(problem["objective"])
    constraints: list[Any] = [
        LinearConstraint(
            row["a"] * span, row.get("min", -np.inf) - low @ row["a"], row.get("max", np.inf) - low @ row["a"]
        )
        for row in problem["rows"]
    ]

    def surpluses(t: Array) -> list[float]:
        x = low + t * span
        return [surplus(each, x) for each in problem["networks"]] + [room(each, x) for each in problem.get("norms", [])]

    constraints.append(NonlinearConstraint(surpluses, 0, np.inf))
    start = time.process_time()
    found = minimize(
        lambda t: cost @ (low + t * span),
        np.full(len(low), 0.5),
        method="SLSQP",
        bounds=Bounds(0, 1),
        constraints=constraints,
    )
    seconds = time.process_time() - start
    return Answer("feasible", float(found.fun), seconds) if found.success else Answer("unknown", None, seconds)
