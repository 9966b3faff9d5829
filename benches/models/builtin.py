"""Makes the built-in model from Yeh's results and two published compilations.

log strength = g(mix, age) + features · β, with a β for each laboratory. So g learns what the
laboratories share, and the spread of β is the doubt about a new one. The marginal likelihood is
raised in turns: generalised least squares for g, and an EM step for the variances.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import laboratories
import numpy as np
from common import ROOT, Array, Json, rmse
from laboratories import AGE, ASH, CEMENT, FUME, RECYCLED, REDUCER, SLAG, WATER, Laboratory
from scipy.linalg import solve_triangular
from scipy.optimize import least_squares

ADDITIONS = {"slag": SLAG, "fly_ash": ASH, "silica_fume": FUME}
FOLDS = 5
ROUNDS = 12
# As in src/model/formula/curve.rs.
REDUCER_WATER, ALL_AGGREGATE, MIDDLE = 0.7, 1800.0, 0.5

# Each neuron's centre and width, in water over effective binder.
NEURONS = np.array([[0.1, 0.15], [0.5, 0.3]])
# Each parameter of g, with its prior's mean and deviation. None but the first may be negative.
PARAMETERS: dict[str, tuple[float | list[float], float | list[float]]] = {
    "bias": (4.8, 1.0),
    "skip": (2.0, 1.0),
    "neurons": ([0.2, 0.1], 0.5),
    "k": ([0.7, 0.4, 2.0], [0.1, 0.01, 0.1]),
    "k_early": ([0.3, 0.3, 0.2], 0.02),
    "k_late": ([0.4, 1.0, 0.1], 0.2),
    "early": ([0.1, 0.35], [0.05, 0.1]),
    "late": ([0.1, 0.35], [0.05, 0.1]),
    "recycled": (0.25, 0.2),
    "dilution": (0.1, 0.1),
}
# Noise in the literature flattens a curve, which is unsafe at its lean end. So the slope is held
# near that of Bolomey's formula, at these ratios and this closely.
HELD_AT, HELD_WITHIN = np.linspace(0.22, 1.1, 12), 0.06

# The deviation of each part of β before measuring, and the laboratories that this is worth.
SPREADS = {
    "level": 0.22,
    "slope": 0.6,
    "slag": 0.3,
    "fly_ash": 0.4,
    "silica_fume": 0.7,
    "recycled": 0.2,
    "dilution": 0.25,
    "early": 0.08,
    "late": 0.17,
}
WORTH_OF_SPREADS = 40.0
# The same for what β leaves over in a laboratory, and the share of its variance that a mix's ages share.
LEFTOVER, WORTH_OF_LEFTOVER, SHARED_BY_AGES = 0.07, 4.0, 0.6
# These compilations name no cements, so they cannot split the level. These parts are what German
# reports of declared cements show; the rest is put down to a cement of no stated class.
OF_PLANT, OF_CEMENT = 0.11, 0.12
# The parts of a plant's own level that are its aggregates'. These are judgements.
OF_STONE, OF_SAND = 0.07, 0.035

# The most kg and share of the binder of the additions that these results do not hold.
OTHERS = {"pozzolan": (220, 0.4), "calcined_clay": (220, 0.4), "metakaolin": (110, 0.2)}
BINDERS = ["cement", *ADDITIONS, *OTHERS]
DOMAIN = [
    ("cement", ["cement"], [], 80, 650),
    ("slag", ["slag"], [], 0, 400),
    ("fly_ash", ["fly_ash"], [], 0, 300),
    ("silica_fume", ["silica_fume"], [], 0, 90),
    ("filler", ["filler"], [], 0, 350),
    ("water", ["water"], [], 110, 250),
    ("superplasticizer", ["superplasticizer"], [], 0, 33),
    ("aggregate", ["coarse_aggregate", "fine_aggregate", "recycled_aggregate"], [], 1250, 2200),
    ("recycled_aggregate", ["recycled_aggregate"], [], 0, 1400),
    ("binder", BINDERS, [], 140, 720),
    ("water_binder", ["water"], BINDERS, 0.2, 1.1),
    ("cement_share", ["cement"], BINDERS, 0.25, 1),
    ("slag_share", ["slag"], BINDERS, 0, 0.7),
    ("fly_ash_share", ["fly_ash"], BINDERS, 0, 0.56),
    ("silica_fume_share", ["silica_fume"], BINDERS, 0, 0.15),
    ("dose", ["superplasticizer"], BINDERS, 0, 0.057),
]
for other, (most, share) in OTHERS.items():
    DOMAIN += [(other, [other], [], 0, most), (f"{other}_share", [other], BINDERS, 0, share)]
CREDIT = (
    "Data copyright Prof. I-Cheng Yeh: Cement and Concrete Research 28(12), 1797-1808, 1998. "
    "The Global SCM database, Mendeley Data npwgdyy4np, CC BY 4.0. Recycled-aggregate mixes from "
    "Rahataah/Hybrid-Machine-Learning-Prediction-of-Concrete-Properties-including-SHAP-PDP-analysis, CC0"
)

PRIOR_MEAN = np.concatenate([np.atleast_1d(mean) for mean, _ in PARAMETERS.values()])
PRIOR_DEVIATION = np.concatenate([np.broadcast_to(by, np.size(mean)) for mean, by in PARAMETERS.values()])


class Curve:
    """g, from a vector of its parameters."""

    def __init__(self, vector: Array) -> None:
        ends = np.cumsum([np.size(mean) for mean, _ in PARAMETERS.values()])
        self.vector = vector
        self.part = dict(zip(PARAMETERS, np.split(vector, ends[:-1]), strict=True))

    def at_28_days(self, ratio: Array) -> Array:
        hidden = np.tanh((ratio[:, None] - NEURONS[:, 0]) / NEURONS[:, 1])
        return np.asarray(self.part["bias"] - self.part["skip"] * ratio - hidden @ self.part["neurons"])

    def apply(self, rows: Array) -> tuple[Array, Array]:
        """The logarithm of each row's strength, and its features in the order of `SPREADS`."""
        part, time = self.part, 1 - np.sqrt(28 / rows[:, AGE])
        early, late = np.minimum(time, 0), np.maximum(time, 0)
        additions = rows[:, list(ADDITIONS.values())]
        k = part["k"] * np.exp(np.outer(early, part["k_early"]) + np.outer(late, part["k_late"]))
        effective = rows[:, CEMENT] + (k * additions).sum(axis=1)
        ratio = (rows[:, WATER] + REDUCER_WATER * rows[:, REDUCER]) / effective
        recycled = rows[:, RECYCLED] / ALL_AGGREGATE
        gain = early * np.polyval(part["early"][::-1], ratio) + late * np.polyval(part["late"][::-1], ratio)
        replaced = 1 - rows[:, CEMENT] / effective
        dilution, shares = replaced**2 / (1 - replaced), additions / effective[:, None]
        features = [np.ones_like(ratio), ratio - MIDDLE, shares, recycled, dilution, early, late]
        losses = part["recycled"] * recycled + part["dilution"] * dilution
        return self.at_28_days(ratio) + gain - losses, np.column_stack(features)

    def penalties(self) -> Array:
        slope = (self.at_28_days(HELD_AT - 1e-4) - self.at_28_days(HELD_AT + 1e-4)) / 2e-4
        bolomeys = 1 / (HELD_AT * np.where(HELD_AT > 0.4, 1 - HELD_AT / 2, 1 + HELD_AT / 2))
        held = np.log(slope / bolomeys) / HELD_WITHIN
        return np.concatenate([(self.vector - PRIOR_MEAN) / PRIOR_DEVIATION, held])


@dataclass
class Fit:
    curve: Curve
    spreads: Array


def within_domain(lab: Laboratory) -> Laboratory:
    """Its rows whose shares of the binder the model is to serve."""
    shares = lab.rows[:, :WATER] / lab.rows[:, :WATER].sum(axis=1, keepdims=True)
    inside = (shares[:, CEMENT] >= 0.25) & (shares[:, ASH] <= 0.56) & (shares[:, FUME] <= 0.15)
    return lab.part(map(int, np.flatnonzero(inside)))


def fit(labs: list[Laboratory]) -> Fit:
    prior = np.array(list(SPREADS.values()))
    curve, spreads, leftovers = Curve(PRIOR_MEAN), prior, [LEFTOVER] * len(labs)
    same = [np.equal.outer(lab.mixes(), lab.mixes()) for lab in labs]
    noises = [SHARED_BY_AGES * each + (1 - SHARED_BY_AGES) * np.eye(len(each)) for each in same]
    rows, logs = np.vstack([lab.rows for lab in labs]), np.log(np.concatenate([lab.strengths for lab in labs]))
    cuts = np.cumsum([len(lab.rows) for lab in labs])[:-1]
    for _ in range(ROUNDS):
        predicted, all_features = curve.apply(rows)
        whiteners, squares, counts = [], WORTH_OF_SPREADS * prior**2, np.full(len(prior), WORTH_OF_SPREADS)
        parts = zip(np.split(logs - predicted, cuts), np.split(all_features, cuts), noises, strict=True)
        for index, (misses, features, shape) in enumerate(parts):
            loadings, noise = features * spreads, leftovers[index] ** 2 * shape
            root = np.linalg.cholesky(loadings @ loadings.T + noise)
            whiteners.append(solve_triangular(root, np.eye(len(root)), lower=True))
            pulls = whiteners[-1].T @ (whiteners[-1] @ misses)
            # MacKay's update: squared effects, over the number of them that the results determine.
            determined = np.square(whiteners[-1] @ loadings).sum(axis=0)
            squares, counts = squares + np.square(spreads * (loadings.T @ pulls)), counts + determined
            left = leftovers[index] ** 2 * pulls @ noise @ pulls + WORTH_OF_LEFTOVER * LEFTOVER**2
            leftovers[index] = np.sqrt(left / (len(misses) - determined.sum() + WORTH_OF_LEFTOVER))
        spreads = np.sqrt(squares / counts)

        def residuals(vector: Array, whiteners: list[Array] = whiteners) -> Array:
            misses = np.split(logs - Curve(vector).apply(rows)[0], cuts)
            return np.concatenate([*map(np.matmul, whiteners, misses), Curve(vector).penalties()])

        least = np.where(np.arange(len(PRIOR_MEAN)) == 0, -np.inf, 0.0)
        curve = Curve(least_squares(residuals, curve.vector, bounds=(least, np.inf), max_nfev=4).x)
    return Fit(curve, spreads)


def training_laboratories(global_database: Path, recycled: Path) -> list[Laboratory]:
    """Yeh's comes first."""
    labs = [laboratories.of_yeh(), *laboratories.of_global_database(global_database)]
    labs = [within_domain(lab) for lab in labs + laboratories.of_recycled(recycled)]
    return [lab for lab in labs if len(lab.rows)]


def without_fold(labs: list[Laboratory], fold: int) -> Fit:
    return fit([lab for index, lab in enumerate(labs) if index % FOLDS != fold])


def numbers(values: Array) -> list[float]:
    return [round(float(value), 5) for value in values]


def formula(curve: Curve) -> Json:
    part = {name: numbers(values) for name, values in curve.part.items()}
    worths = zip(ADDITIONS, part["k"], part["k_early"], part["k_late"], strict=True)
    hidden = {"weights": [[w] for w in numbers(1 / NEURONS[:, 1])], "bias": numbers(-NEURONS[:, 0] / NEURONS[:, 1])}
    output = {"weights": [[-weight for weight in part["neurons"]]], "bias": part["bias"]}
    return {
        "additions": [dict(zip(("ingredient", "k", "early", "late"), each, strict=True)) for each in worths],
        "layers": [{**hidden, "activation": "tanh"}, {**output, "activation": "linear"}],
        "skip": -part["skip"][0],
        "early": part["early"],
        "late": part["late"],
        "recycled": -part["recycled"][0],
        "dilution": -part["dilution"][0],
    }


def model_file(found: Fit, data: str, error: Json | None, records: list[list[object]]) -> str:
    priors = {name: round(float(spread), 3) for name, spread in zip(SPREADS, found.spreads, strict=True)}
    undeclared = round(float(np.sqrt(priors["level"] ** 2 - OF_PLANT**2 - OF_CEMENT**2)), 3)
    level = round(float(np.sqrt(OF_PLANT**2 - OF_STONE**2 - OF_SAND**2)), 3)
    priors |= {"level": level, "cement": OF_CEMENT, "undeclared": undeclared, "stone": OF_STONE, "sand": OF_SAND}
    bounds = [
        {"quantity": {"name": name, "of": of} | ({"over": over} if over else {}), "min": low, "max": high}
        for name, of, over, low, high in DOMAIN
    ]
    method = "k-values and a monotone tanh network, fitted with a correction for each laboratory"
    file = {
        "format": "mixwright-model/3",
        "name": "builtin",
        "provenance": {"data": data, "method": method, "credit": CREDIT},
        "specimen": "cylinder",
        "cement_class": 42.5,
        "error": error,
        "domain": {"age": [0.4, 365], "bounds": bounds},
        "formula": {"curve": formula(found.curve)},
        "layer": {"priors": priors, "residual": 0.06, "scatter": 2.8},
        "records": records,
    }
    lines = (f'  "{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in file.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("global_database", type=Path, help="the Global SCM database, as a workbook")
    parser.add_argument("recycled", type=Path, help="the recycled-aggregate mixes, as CSV")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "src" / "model" / "data" / "builtin.json")
    arguments = parser.parse_args()
    labs = training_laboratories(arguments.global_database, arguments.recycled)
    found, folds = fit(labs), [without_fold(labs, fold) for fold in range(FOLDS)]

    held_out = [np.exp(folds[index % FOLDS].curve.apply(lab.rows)[0]) for index, lab in enumerate(labs)]
    misses = np.concatenate(held_out) - np.concatenate([lab.strengths for lab in labs])
    mature = np.concatenate([lab.rows[:, AGE] == 28 for lab in labs])
    error = {
        "method": "each laboratory left out, uncalibrated",
        "rmse_28": round(rmse(misses[mature]), 2),
        "rmse": round(rmse(misses), 2),
    }
    yeh = laboratories.of_yeh()
    predicted = np.round(np.exp(folds[0].curve.apply(yeh.rows)[0]), 2)
    mixes = np.insert(yeh.rows[:, :RECYCLED], WATER, 0.0, axis=1)
    columns = (mixes, yeh.rows[:, AGE], yeh.strengths, predicted)
    records = [list(record) for record in zip(*(column.tolist() for column in columns), strict=True)]
    data = f"{len(misses)} results of {len(labs)} laboratories"
    arguments.output.write_text(model_file(found, data, error, records))
    levels = [np.log(lab.strengths / each).mean() for lab, each in zip(labs, held_out, strict=True)]
    print(f"{data}. Left out, their levels differ by {np.std(levels):.1%}, and the RMSE is {error['rmse']} MPa.")


if __name__ == "__main__":
    main()
