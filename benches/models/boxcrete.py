"""Calibrates on some of BOxCrete's concretes and predicts the rest, beside a Gaussian process."""

import argparse
import csv
import io
import tempfile
from pathlib import Path

import numpy as np
from common import Array, mixwright, rmse
from laboratories import records
from scipy.optimize import minimize

COLUMNS = ("Cement", "Slag", "Fly Ash", "Water", "HRWR", "Coarse Aggregates", "Fine Aggregate")
HEADER = "cement,slag,fly_ash,water,superplasticizer,coarse_aggregate,fine_aggregate,cylinder strength (MPa)"
COUNTS, DRAWS = (6, 12, 24, 46), 20


def gaussian_process(seen: Array, unseen: Array) -> Array:
    """Of ln strength: a radial kernel plus a linear one, with the scales of greatest marginal likelihood."""
    both = np.vstack([seen, unseen])[:, :-1]
    both = np.c_[both, both[:, 3] / both[:, :3].sum(1)]
    inputs, count = (both - both.mean(0)) / both.std(0).clip(1e-9), len(seen)
    logs = np.log(seen[:, -1])
    distances = ((inputs[:, None] - inputs[None]) ** 2).sum(2)

    def kernel(scales: Array) -> Array:
        radial, length, linear, noise = np.exp(scales)
        return np.asarray(
            radial * np.exp(-distances / length) + linear * inputs @ inputs.T + noise * np.eye(len(inputs))
        )

    def surprise(scales: Array) -> float:
        own = kernel(scales)[:count, :count]
        return float((logs - logs.mean()) @ np.linalg.solve(own, logs - logs.mean()) + np.linalg.slogdet(own)[1])

    best = kernel(minimize(surprise, np.log([0.05, 20, 0.005, 0.005]), bounds=[(-9, 6)] * 4).x)
    return np.asarray(logs.mean() + best[count:, :count] @ np.linalg.solve(best[:count, :count], logs - logs.mean()))


def ours(seen: Array, unseen: Array, folder: Path) -> Array:
    for name, rows in (("seen", seen), ("unseen", unseen)):
        np.savetxt(folder / f"{name}.csv", rows, fmt="%.2f", delimiter=",", header=HEADER, comments="")
    mixwright("calibrate", folder / "seen.csv", "--moisture", 0, "-o", folder / "model.json")
    text = mixwright("predict", folder / "unseen.csv", "--model", folder / "model.json", "--format", "csv")
    return np.array([[float(row[key]) for key in ("predicted", "low")] for row in csv.DictReader(io.StringIO(text))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    chosen = [
        [*(float(row[f"{name} (kg/m3)"]) for name in COLUMNS), float(row["Strength (Mean)"]) / 145.038]
        for row in records(parser.parse_args().table)
        if (row["Material Source"], row["Temp (C)"], row["Time"]) == ("1", "22", "28") and row["Strength (Mean)"]
    ]
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        for count in COUNTS:
            scores = []
            for _ in range(DRAWS):
                seen, unseen = np.split(random.permutation(chosen), [count])
                (mean, low), truth = ours(seen, unseen, Path(folder)).T, unseen[:, -1]
                scores.append(
                    [
                        rmse(np.log(mean / truth)),
                        rmse(gaussian_process(seen, unseen) - np.log(truth)),
                        np.mean(truth < low),
                    ]
                )
            error, rival, under = np.mean(scores, axis=0)
            print(
                f"After {count} of {len(chosen)} mixes: error {error:.1%}, the process's {rival:.1%}; "
                f"{under:.1%} under the interval"
            )


if __name__ == "__main__":
    main()
