"""Calibrates on a few batches of a laboratory, and predicts the slumps of its other mixes."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import Array, Json, designs, mixwright, rmse
from laboratories import records

MATERIALS: dict[str, Json] = {
    "cement": {"kind": "cement", "density": 3.15},
    "slag": {"kind": "slag", "density": 2.9},
    "fly_ash": {"kind": "fly_ash", "density": 2.3},
    "water": {"kind": "water", "density": 1},
    "superplasticizer": {"kind": "water_reducer", "density": 1.08, "max_dose": 1.5, "water_reduction": 30},
    "coarse_aggregate": {"kind": "coarse", "density": 2.65, "size": [4, 20]},
    "fine_aggregate": {"kind": "sand", "density": 2.65},
    "recycled_aggregate": {"kind": "coarse", "density": 2.4, "size": [4, 20], "recycled": "A"},
}
STOCK = {name: keys | {"price": 1} for name, keys in MATERIALS.items()}
BOXCRETE = ("Cement", "Slag", "Fly Ash", "Water", "HRWR", "Coarse Aggregates", "Fine Aggregate")


def of_papers(path: Path) -> list[Array]:
    """Each row has the masses of `MATERIALS`, and then the slump in mm."""
    papers = defaultdict(list)
    for row in records(path):
        papers[row["source"]].append([float(row[name]) for name in (*MATERIALS, "slump")])
    return [np.array(rows) for rows in papers.values() if len(rows) >= 7]


def of_yeh(path: Path) -> list[Array]:
    table = np.loadtxt(path)
    return [np.c_[table[:, :7], np.zeros(len(table)), 10 * table[:, 7]]]


def of_boxcrete(path: Path) -> list[Array]:
    sources: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for row in records(path):
        masses = [float(row[f"{name} (kg/m3)"]) for name in BOXCRETE]
        if row["Slump (in)"] and masses[5] > 0:
            sources[row["Material Source"]][row["Mix Name"]] = [*masses, 0, 25.4 * float(row["Slump (in)"])]
    return [np.array(list(mixes.values())) for mixes in sources.values() if len(mixes) > 16]


def predicted(seen: Array, unseen: Array, folder: Path) -> Array:
    """For each unseen row its slump and the ends of its interval, or NaN where it is refused."""
    table, model = folder / "batches.csv", folder / "model.json"
    np.savetxt(table, seen, fmt="%.2f", delimiter=",", header=",".join([*MATERIALS, "slump (mm)"]), comments="")
    try:
        mixwright("calibrate", table, "--keep", "all", "--moisture", 0, "-o", model)
    except SystemExit:
        return np.full((len(unseen), 3), np.nan)
    spec = {"brief": True, "model": str(model), "concrete": {"mean_strength": 1}, "materials": STOCK}
    checks = designs([spec | {"command": "check", "recipe": dict(zip(MATERIALS, row, strict=False))} for row in unseen])
    slumps = [(each.get("fresh") or {}).get("slump") for each in checks]
    return np.array([[each["predicted"], *each["interval"]] if each else [np.nan] * 3 for each in slumps])


def measure(name: str, laboratories: list[Array], count: int, draws: int) -> None:
    random, by_draw, refused = np.random.default_rng(1), [], 0
    with tempfile.TemporaryDirectory() as folder:
        for rows in laboratories * draws:
            seen, unseen = np.split(random.permutation(rows), [count])
            slump, low, high = predicted(seen, unseen, Path(folder)).T
            truth, read = unseen[:, -1], ~np.isnan(slump)
            refused += int(np.sum(~read))
            if read.any():
                by_draw.append(np.c_[slump - truth, seen[:, -1].mean() - truth, (low <= truth) & (truth <= high)][read])
    ours, theirs = (np.mean([rmse(each[:, column]) for each in by_draw]) for column in (0, 1))
    pooled = np.vstack(by_draw)
    print(
        f"{name}, {len(laboratories)} sets after {count} batches: off by {ours:.1f} mm "
        f"(pooled {rmse(pooled[:, 0]):.1f}), "
        f"their mean by {theirs:.1f} (pooled {rmse(pooled[:, 1]):.1f}); {pooled[:, 2].mean():.0%} inside the interval; "
        f"{refused} of {refused + len(pooled)} refused"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path, help="a CSV of source, the masses and slump")
    parser.add_argument("--yeh", type=Path, help="Yeh's slump tests, as numbers alone")
    parser.add_argument("--boxcrete", type=Path)
    arguments = parser.parse_args()
    measure("Papers", of_papers(arguments.papers), 4, 4)
    if arguments.yeh:
        measure("Yeh", of_yeh(arguments.yeh), 12, 12)
    if arguments.boxcrete:
        measure("BOxCrete", of_boxcrete(arguments.boxcrete), 12, 12)


if __name__ == "__main__":
    main()
