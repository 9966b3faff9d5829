"""Sets our sand, middle size and water beside the mean of four handbooks, and sweeps the price of sand.

The table has the columns plant, D, sand, stone, slump, wc, sand_pct, middle_pct, water and source.
"""

import argparse
import csv
import itertools
import tomllib
from pathlib import Path

import numpy as np
from common import ROOT, Json, designs, rmse

SANDS = {
    "0/4 coarse": {0.125: 2, 0.25: 9, 0.5: 28, 1: 52, 2: 76, 4: 95, 6.3: 100},
    "0/4": {0.125: 3, 0.25: 14, 0.5: 45, 1: 68, 2: 84, 4: 97, 6.3: 100},
    "0/4 fine": {0.125: 4, 0.25: 22, 0.5: 64, 1: 85, 2: 94, 4: 99, 6.3: 100},
    "dusty": {0.063: 9, 0.125: 14, 0.25: 22, 0.5: 35, 1: 53, 2: 76, 4: 97, 6.3: 100},
}
STONES = {
    10: {2: 1, 4: 8, 6.3: 40, 10: 92, 14: 100},
    20: {4: 1, 10: 8, 14: 45, 20: 93, 31.5: 100},
    40: {10: 1, 20: 8, 31.5: 65, 40: 95, 63: 100},
}
# Sand, and then stones by d and D. The advice was not fitted to these.
OTHER_STOCKS = (
    ([0, 2], [2, 8], [8, 16]),
    ([0, 2], [2, 8], [8, 16], [16, 32]),
    ([0, 4], [4, 8], [8, 16], [16, 22]),
    ([0, 4.75], [4.75, 12.5], [12.5, 25]),
    ([0, 4.75], [4.75, 10], [10, 20]),
)
PASTE = {
    "cement": {"kind": "cement", "density": 3.15, "price": 150},
    "water": {"kind": "water", "density": 1, "price": 2},
}


def job(sand: Json, stones: list[Json], slump: float, ratio: float) -> Json:
    """The largest stone is the cheapest, as it usually is."""
    materials = PASTE | {"sand": {"kind": "sand", "density": 2.65, "price": 14} | sand}
    for place, stone in enumerate(stones):
        materials[f"stone{place}"] = {"kind": "coarse", "density": 2.65, "price": 21 - 2 * place} | stone
    limits = {"water_binder": {"min": ratio - 0.002, "max": ratio + 0.002}}
    return {"brief": True, "concrete": {"mean_strength": 5, "slump": slump}, "limits": limits, "materials": materials}


def of_row(row: dict[str, str]) -> Json:
    sand = {"passing": SANDS[row["sand"]], "shape": "crushed" if row["sand"] == "dusty" else "rounded"}
    stones = [{"passing": each, "shape": row["stone"]} for size, each in STONES.items() if size <= float(row["D"])]
    return job(sand, stones, float(row["slump"]), float(row["wc"]))


def masses(design: Json) -> dict[str, float]:
    return {line["id"]: line["kg"] for line in design["recipe"]}


def sand_share(design: Json) -> float:
    aggregates = [line for line in design["recipe"] if line["kind"] in ("sand", "coarse")]
    return float(
        100 * sum(line["kg"] for line in aggregates if line["kind"] == "sand") / sum(line["kg"] for line in aggregates)
    )


def summary(specs: list[Json], answers: list[Json]) -> str:
    graded = [masses(each) for spec, each in zip(specs, answers, strict=True) if "stone1" in spec["materials"]]
    refused = sum(not each["recipe"] for each in answers)
    dropped = sum("stone0" not in kg for kg in graded)
    return f"{refused} of {len(specs)} refused; the smallest stone dropped in {dropped} of {len(graded)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    with parser.parse_args().table.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["source"] == "mean"]
    specs = [of_row(row) for row in rows]
    answers = designs(specs)
    pairs = [(row, each) for row, each in zip(rows, answers, strict=True) if each["recipe"]]
    sand = np.array([sand_share(each) - float(row["sand_pct"]) for row, each in pairs])
    water = np.array([masses(each)["water"] - float(row["water"]) for row, each in pairs])
    for name, off, unit in (("Sand", sand, "points"), ("Water", water, "L")):
        print(
            f"{name}: off by {np.abs(off).mean():.1f} {unit} "
            f"(RMS {rmse(off):.1f}, worst {np.abs(off).max():.1f}, bias {off.mean():+.1f})"
        )
    print(summary(specs, answers))

    grid = itertools.product(OTHER_STOCKS, (40, 90, 150), (0.45, 0.55, 0.7))
    specs = [
        job({"size": stock[0]}, [{"size": each} for each in stock[1:]], slump, ratio) for stock, slump, ratio in grid
    ]
    print("Other stocks:", summary(specs, designs(specs)))

    plant = tomllib.loads((ROOT / "specs" / "sample-plant.toml").read_text())["materials"]
    for strength_class in ("C25/30", "C35/45"):
        sweep = [
            {
                "brief": True,
                "concrete": {"class": strength_class},
                "materials": plant | {"sand": plant["sand"] | {"price": price}},
            }
            for price in range(6, 31)
        ]
        shares = np.array([sand_share(each) for each in designs(sweep)])
        print(
            f"{strength_class}, sand at 6 to 30 a tonne: {np.ptp(shares):.1f} points in all, "
            f"{np.abs(np.diff(shares)).max():.1f} in one step"
        )


if __name__ == "__main__":
    main()
