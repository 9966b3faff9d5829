"""Seeded problems: freshly trained networks under varied prices, water demands and strengths."""

import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from common import ROOT, Array, Json, mixwright, yeh
from networks import average, train

NAMES = ["cement", "slag", "fly_ash", "water", "reducer", "coarse", "fine"]
CEMENT, SLAG, ASH, WATER, REDUCER, COARSE, FINE = range(7)
PLAIN = [CEMENT, WATER, FINE, COARSE]
LITRES = 1 / np.array([3.1, 2.9, 2.2, 1.0, 1.1, 2.65, 2.65])
PRICES = np.array([150, 90, 45, 2, 1500, 20, 12]) / 1000
UNIT = np.eye(7)
BINDER = UNIT[CEMENT] + UNIT[SLAG] + UNIT[ASH]
CLASSES = ["C20/25", "C25/30", "C30/37", "C35/45", "C40/50", "C45/55", "C50/60"]
MIXES, STRENGTHS = (part[yeh()[0][:, 7] == 28] for part in yeh())

# A network input: its coefficients on the seven ingredients, and those of its denominator.
Input = tuple[Array, Array | None]


def values(inputs: Sequence[Input]) -> Array:
    masses = MIXES[:, :7]
    return np.array([masses @ a / (1 if over is None else masses @ over) for a, over in inputs]).T


def rows(random: np.random.Generator, blended: bool) -> list[tuple[str, Array, float | None, float | None]]:
    wetness = random.uniform(0.85, 1.1)
    indices = np.array([0.3, 0.3, 0.3, 0, -6, 0.027, 0.088]) * wetness - UNIT[WATER]
    aggregate = UNIT[COARSE] + UNIT[FINE]
    limits: list[tuple[str, Array, float | None, float | None]] = [
        ("volume", LITRES, 980, 980),
        ("water demand", indices, 0, 0),
        ("most sand", UNIT[FINE] - 0.48 * aggregate, None, 0),
        ("least sand", UNIT[FINE] - 0.3 * aggregate, 0, None),
        ("most water/binder", UNIT[WATER] - 0.85 * BINDER, None, 0),
        ("least water/binder", UNIT[WATER] - 0.27 * BINDER, 0, None),
    ]
    if blended:
        limits += [
            ("dose", UNIT[REDUCER] - 0.015 * BINDER, None, 0),
            ("binder", BINDER, 200, 640),
            ("slag share", UNIT[SLAG] - 0.61 * BINDER, None, 0),
            ("ash share", UNIT[ASH] - 0.55 * BINDER, None, 0),
            ("cement share", UNIT[CEMENT] - 0.27 * BINDER, 0, None),
        ]
    return limits


def problem(
    name: str,
    ingredients: Sequence[int],
    inputs: Sequence[Input],
    layers: list[Json],
    least: float,
    random: np.random.Generator,
) -> Json:
    """A variable for each entry of ingredients. One that is listed twice has two suppliers."""
    chosen = np.array(ingredients)
    suppliers = np.array([ingredients.count(each) for each in ingredients])
    lowest, highest = MIXES[:, :7].min(0), MIXES[:, :7].max(0)
    limits = rows(random, blended=SLAG in ingredients)
    shared = sorted(set(chosen[suppliers > 1]))
    limits += [(NAMES[each], UNIT[each], lowest[each], highest[each]) for each in shared]
    quality = np.where((suppliers > 1) & (chosen != WATER), random.uniform(0.85, 1.15, len(chosen)), 1)

    def row(name: str, a: Array, low: float | None, high: float | None) -> Json:
        bounds = {key: float(end) for key, end in (("min", low), ("max", high)) if end is not None}
        return {"name": name, "a": (a[chosen] * (quality if name == "water demand" else 1)).tolist(), **bounds}

    def network_input(a: Array, over: Array | None) -> Json:
        return {"a": a[chosen].tolist()} | ({} if over is None else {"over": over[chosen].tolist()})

    return {
        "format": "mixwright-problem/1",
        "name": name,
        "variables": [
            {"name": f"{NAMES[each]}_{index}", "min": lowest[each] * (count == 1), "max": highest[each]}
            for index, (each, count) in enumerate(zip(chosen, suppliers, strict=True))
        ],
        "objective": (PRICES[chosen] * random.uniform(0.65, 1.35, len(chosen))).tolist(),
        "rows": [row(*limit) for limit in limits],
        "networks": [
            {"name": "strength", "min": least, "inputs": [network_input(*each) for each in inputs], "layers": layers}
        ],
    }


def deep(name: str, strength: float, random: np.random.Generator, hidden: Sequence[int] = (8, 8, 8)) -> Json:
    """The 2023 paper's inputs and shape."""
    inputs: list[Input] = [(UNIT[CEMENT], None), (UNIT[WATER], UNIT[CEMENT]), (UNIT[FINE], None), (UNIT[COARSE], None)]
    return problem(name, PLAIN, inputs, train(values(inputs), STRENGTHS, hidden, random), strength, random)


def ratios(name: str, strength: float, random: np.random.Generator) -> Json:
    inputs: list[Input] = [(UNIT[each], UNIT[WATER]) for each in (CEMENT, SLAG, ASH)]
    inputs.append((UNIT[REDUCER], None))
    members = [train(values(inputs), np.sqrt(STRENGTHS), [6], random, [1, 1, 1, 0], 3e-4) for _ in range(2)]
    return problem(name, list(range(7)), inputs, average(members), strength**0.5, random)


def wide(name: str, strength: float, random: np.random.Generator, neurons: int = 32, materials: int = 7) -> Json:
    """A committee of monotone networks on the masses."""
    kinds = PLAIN + [SLAG, ASH, REDUCER]
    ingredients = (kinds + [each for each in kinds if each != WATER] * 5)[:materials]
    present = sorted(set(ingredients))
    inputs: list[Input] = [(UNIT[each], None) for each in present]
    trends = [[1, 1, 1, -1, 0, 0, 0][each] for each in present]
    members = [train(values(inputs), np.sqrt(STRENGTHS), [8], random, trends, 3e-4) for _ in range(neurons // 8)]
    return problem(name, ingredients, inputs, average(members), strength**0.5, random)


def doubted(name: str, strength: float, random: np.random.Generator, materials: int) -> Json:
    """Each material has a doubt of its own, so that the optimum spreads over the suppliers."""
    made = wide(name, strength, random, neurons=8, materials=materials)
    network = made["networks"][0]
    weighed = len(network["inputs"])
    network["inputs"] += [
        {"a": (unit / each["max"]).tolist()} for unit, each in zip(np.eye(materials), made["variables"], strict=True)
    ]
    for weights in network["layers"][0]["weights"]:
        weights += [0] * materials
    network["doubt"] = (0.4 * np.eye(materials, weighed + materials + 1, weighed)).tolist()
    return made


def emitted(name: str, *arguments: object) -> Json:
    """The first problem of a design: that of the sample plant's CEM I."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "problems.jsonl"
        mixwright("design", *arguments, "--brief", "--emit-problem", file)
        return {**json.loads(file.read_text().splitlines()[0]), "name": name}


def published(name: str, strength: float, random: np.random.Generator) -> Json:
    """The 2019 paper's network within its own bounds."""
    layers = emitted(name, "C20/25", "--model", "ziolkowski-2019")["networks"][0]["layers"]
    made = problem(name, PLAIN, [(UNIT[each], None) for each in PLAIN], layers, 0.7 * strength, random)
    for variable, bounds in zip(made["variables"], [(86, 540), (121.8, 247), (372, 1329), (597, 1490)], strict=True):
        variable["min"], variable["max"] = bounds
    return made


def designs(name: str, strength: float, random: np.random.Generator, *arguments: object) -> Json:
    """The built-in model with its doubt, under every default limit but the discrete ones, which the peers lack."""
    grade = CLASSES[round(np.interp(strength, [22, 72], [0, len(CLASSES) - 1]))]
    made = emitted(name, grade, "--consistency", random.choice(["S1", "S2", "S3"]), *arguments)
    made["objective"] = (made["objective"] * random.uniform(0.65, 1.35, len(made["objective"]))).tolist()
    made.pop("groups", None)
    for variable in made["variables"]:
        variable.pop("least", None)
    return made


def calibrated(name: str, strength: float, random: np.random.Generator) -> Json:
    """The same with the doubt that the example's trial batches leave."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.json"
        mixwright("calibrate", ROOT / "examples" / "trial-batches.csv", "-o", model)
        return designs(name, strength, random, "--model", model)


def generate(seed: int, count: int) -> dict[str, list[Json]]:
    """Each family's problems, from weak concrete to some that is out of reach."""
    random = np.random.default_rng(seed)
    makers: dict[str, Callable[[str, float, np.random.Generator], Json]] = {
        "published": published,
        "deep": deep,
        "ratios": ratios,
        "wide": wide,
        "designs": designs,
        "calibrated": calibrated,
    }
    strengths = np.linspace(22, 72, count)
    return {
        family: [
            make(f"{family}-{index + 1}", strength + random.uniform(-2, 2), random)
            for index, strength in enumerate(strengths)
        ]
        for family, make in makers.items()
    }
