"""An independent XGBoost against the built-in model: on the same folds, and as a judge of its recipes."""

import argparse
import tempfile
import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import xgboost
from common import ROOT, YEH, Array, Json, mixwright_json, rmse, yeh

CLASSES = ["C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50"]
CYLINDER_STRENGTHS = [8, 12, 16, 20, 25, 30, 35, 40, 45, 50]
COLUMNS = {"cement": 0, "slag": 1, "fly_ash": 2, "water": 3, "water_reducer": 4, "coarse": 5, "sand": 6}
# Factors on the price of each kind of material.
MARKETS: dict[str, dict[str, float]] = {
    "as given": {},
    "dear cement": {"cement": 1.5},
    "cheap slag": {"slag": 0.5},
    "dear additions": {"fly_ash": 4, "slag": 2},
    "dear reducer": {"water_reducer": 3},
    "cheap reducer, dear gravel": {"water_reducer": 0.3, "coarse": 2},
}


def features(mixes: Array) -> xgboost.DMatrix:
    binder = mixes[:, :3].sum(1)
    return xgboost.DMatrix(np.c_[mixes, mixes[:, 3] / binder, binder])


def boosted(mixes: Array, strengths: Array, seed: int) -> xgboost.Booster:
    data = features(mixes)
    data.set_label(strengths)
    settings = {"eta": 0.03, "max_depth": 4, "subsample": 0.8, "colsample_bytree": 0.8, "seed": seed}
    return xgboost.train(settings, data, 700)


def required_mean(characteristic: int) -> float:
    return float(
        mixwright_json("design", f"{characteristic} MPa", "--standard", "EN 206", "--brief")["strength"]["required"]
    )


def cross_validate() -> None:
    mixes, strengths = yeh()
    mature = mixes[:, 7] == 28
    required = {strength: required_mean(strength) for strength in CYLINDER_STRENGTHS}
    ours, theirs, reached = [], [], []
    for seed in (1, 2, 3):
        with tempfile.TemporaryDirectory() as folder:
            trained = mixwright_json("train", YEH, "--seed", seed, "-o", Path(folder) / "model.json")
        folds, held_out, rival = np.array(trained["folds"]), np.array(trained["held_out"]), np.zeros(len(strengths))
        for fold in set(folds):
            out = folds == fold
            rival[out] = boosted(mixes[~out], strengths[~out], seed).predict(features(mixes[out]))
        ours.append(rmse((held_out - strengths)[mature]))
        theirs.append(rmse((rival - strengths)[mature]))
        for characteristic, mean in required.items():
            reached += list(strengths[mature & (held_out >= mean) & (held_out <= mean + 5)] >= characteristic)
    print(f"28-day RMSE by mix, seeds 1 to 3: ours {np.round(ours, 2)}, mean {np.mean(ours):.2f} MPa")
    print(f"XGBoost on the same folds: {np.round(theirs, 2)}, mean {np.mean(theirs):.2f} MPa")
    print(f"Back-test: {np.mean(reached):.1%} of {len(reached)} borderline results reach their class")


def as_row(design: Json) -> Array:
    row = np.array([0.0] * 7 + [28.0])
    for line in design["recipe"]:
        row[COLUMNS[line["kind"]]] += line["kg"]
    return row


def judge(plant: Path) -> None:
    materials = tomllib.loads(plant.read_text())["materials"]
    judges = [boosted(*yeh(), seed) for seed in range(5)]
    for market, factors in MARKETS.items():
        prices = [
            f"--set=materials.{name}.price={each['price'] * factors.get(each['kind'], 1)}"
            for name, each in materials.items()
        ]
        designs = [
            mixwright_json("design", name, "--consistency", consistency, "--materials", plant, "--brief", *prices)
            for name, consistency in product(CLASSES, ["S1", "S2", "S3"])
        ]
        optimal = [design for design in designs if design["status"] == "optimal"]
        verdicts = np.mean(
            [each.predict(features(np.array([as_row(design) for design in optimal]))) for each in judges], 0
        )
        # Yeh's cement is of class 42.5. The judge loses for a weaker one what the model does.
        weak = [materials[design["recipe"][0]["id"]].get("strength_class", 42.5) < 42.5 for design in optimal]
        verdicts *= np.where(weak, 18 / 21, 1)
        promised, characteristic = (
            np.array([design["strength"][key] for design in optimal]) for key in ("predicted", "characteristic")
        )
        print(
            f"{market}: {len(optimal)} of {len(designs)} optimal; "
            f"the judge gives {np.mean(verdicts / promised):.1%} of our prediction "
            f"(least {np.min(verdicts / promised):.0%}); {np.sum(verdicts < characteristic)} under their class "
            f"(least margin {np.min(verdicts - characteristic):.1f} MPa)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plant", nargs="?", type=Path, default=ROOT / "specs" / "sample-plant.toml")
    plant = parser.parse_args().plant
    cross_validate()
    judge(plant)


if __name__ == "__main__":
    main()
