"""The built-in model on another laboratory's results, untouched and after calibration.

Takes the data file of Meta's BOxCrete (MIT licence), which is not part of this repository.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from common import YEH, mixwright, mixwright_json

Row = dict[str, str]

DRAWS = 200


def concretes(table: Path, source: int) -> list[Row]:
    """One 28-day result for each concrete of a source, cured at 22 °C."""
    wanted = {"Mortar or Concrete": "Concrete", "Material Source": str(source), "Temp (C)": "22", "Time": "28"}
    with table.open(newline="") as file:
        rows = csv.DictReader(file)
        return [
            row for row in rows if row["Strength (Mean)"] and all(row[key] == value for key, value in wanted.items())
        ]


def saved(rows: list[Row], path: Path) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def untouched(rows: list[Row], folder: Path) -> None:
    table, model, errors = saved(rows, folder / "all.csv"), folder / "model.json", []
    for seed in (1, 2, 3):
        mixwright("train", YEH, "--seed", seed, "-o", model)
        errors.append(mixwright_json("evaluate", table, "--model", model)["rmse"])
    print(f"Source 1, {len(rows)} mixes, seeds 1 to 3: RMSE {np.round(errors, 2)}, mean {np.mean(errors):.2f} MPa")


def calibrated(source: int, rows: list[Row], folder: Path) -> None:
    random, model = np.random.default_rng(1), folder / "model.json"
    before = mixwright_json("evaluate", saved(rows, folder / "all.csv"))["rmse"]
    print(f"Source {source}, uncalibrated: RMSE {before:.1f} MPa")
    for count in (3, 6, 20):
        scores = []
        for _ in range(DRAWS):
            order = [rows[index] for index in random.permutation(len(rows))]
            fit = mixwright_json("calibrate", saved(order[:count], folder / "seen.csv"), "-o", model)
            unseen = mixwright_json("evaluate", saved(order[count:], folder / "unseen.csv"), "--model", model)
            scores.append([unseen["rmse"], unseen["coverage"], fit["relative_error"]])
        error, coverage, stated = np.mean(scores, 0)
        print(
            f"  after {count} results: RMSE {error:.1f} MPa on the others, "
            f"{coverage:.1%} in their 90 % intervals, stated error {stated:.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = parser.parse_args().table
    with tempfile.TemporaryDirectory() as folder:
        untouched(concretes(table, 1), Path(folder))
        for source in (0, 1):
            calibrated(source, concretes(table, source), Path(folder))


if __name__ == "__main__":
    main()
