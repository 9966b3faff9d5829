"""Calibrates on a few mixes of a real laboratory that no model has seen, and predicts its other mixes.

The built-in model is fitted again without each fifth of its laboratories. XGBoost learns from the
same laboratories, and is shifted by its mean miss on the same few mixes.
"""

import argparse
import csv
import io
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import builtin
import laboratories
import numpy as np
import xgboost
from common import BINARY, Array, rmse
from laboratories import AGE, COLUMNS, WATER, Laboratory

FEWEST_MIXES = 10
COUNTS = (0, 3, 6)


def features(rows: Array) -> xgboost.DMatrix:
    binder = rows[:, :WATER].sum(axis=1)
    return xgboost.DMatrix(np.column_stack([rows, binder, rows[:, WATER] / binder]))


def boosted(labs: list[Laboratory]) -> xgboost.Booster:
    data = features(np.vstack([lab.rows for lab in labs]))
    data.set_label(np.log(np.concatenate([lab.strengths for lab in labs])))
    return xgboost.train({"eta": 0.05, "max_depth": 4, "subsample": 0.8, "colsample_bytree": 0.8}, data, 400)


def saved(lab: Laboratory, path: Path) -> Path:
    used = [index for index in range(len(COLUMNS)) if lab.rows[:, index].any() or "aggregate" in COLUMNS[index]]
    used = [index for index in used if lab.rows[:, index].any() or index != laboratories.RECYCLED]
    named = any(lab.cements)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*(COLUMNS[index] for index in used), "cylinder strength", *["cement type"] * named])
        for row, strength, cement in zip(lab.rows, lab.strengths, lab.cements, strict=True):
            writer.writerow([*np.round(row[used], 2), round(strength, 2), *[cement] * named])
    return path


def predicted(binary: Path, base: Path | str, seen: Laboratory, unseen: Laboratory, folder: Path) -> Array | None:
    """The prediction and its interval for each unseen row, or nothing if a table is refused."""
    model = folder / "plant.json" if len(seen.rows) else base
    commands = [["predict", saved(unseen, folder / "unseen.csv"), "--model", model, "--format", "csv"]]
    if len(seen.rows):
        commands.insert(0, ["calibrate", saved(seen, folder / "seen.csv"), "--model", base, "-o", model])
    for command in commands:
        done = subprocess.run([binary, *map(str, command)], capture_output=True, text=True, check=False)
        if done.returncode:
            return None
    rows = csv.DictReader(io.StringIO(done.stdout))
    return np.array([[float(row[key] or "nan") for key in ("predicted", "low", "high")] for row in rows])


def scores(answers: Array, strengths: Array) -> list[float]:
    """The error of the logarithm, the share under the interval, and its half-width."""
    mean, low, high = answers.T
    return [rmse(np.log(strengths / mean)), float(np.mean(strengths < low)), float(np.mean((high - low) / 2 / mean))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("global_database", type=Path)
    parser.add_argument("recycled", type=Path)
    parser.add_argument("--german", type=Path, help="reports with declared cements, which nothing is trained on")
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--beside", type=Path, help="another mixwright, with its own built-in model")
    parser.add_argument("--draws", type=int, default=8)
    arguments = parser.parse_args()
    labs = builtin.training_laboratories(arguments.global_database, arguments.recycled)
    others = laboratories.of_german_reports(arguments.german) if arguments.german else []
    random, found, tested, refused = np.random.default_rng(1), defaultdict(list), 0, 0
    with tempfile.TemporaryDirectory() as name:
        folder, base = Path(name), Path(name) / "base.json"
        for fold in range(builtin.FOLDS):
            base.write_text(builtin.model_file(builtin.without_fold(labs, fold), "a fold", None, []))
            rival = boosted([lab for index, lab in enumerate(labs) if index % builtin.FOLDS != fold])
            # Yeh's results come from many laboratories, which they do not tell apart.
            for whole in (labs + others)[fold or builtin.FOLDS :: builtin.FOLDS]:
                lab = builtin.within_domain(whole.part(map(int, np.flatnonzero(whole.rows[:, AGE] == 28))))
                mixes = np.array(lab.mixes())
                if len(set(mixes)) < FEWEST_MIXES:
                    continue
                tested += 1
                for count in [0, *COUNTS[1:] * arguments.draws]:
                    is_seen = np.isin(mixes, random.permutation(mixes.max() + 1)[:count])
                    seen, unseen = (lab.part(map(int, np.flatnonzero(each))) for each in (is_seen, ~is_seen))
                    misses = np.log(lab.strengths) - rival.predict(features(lab.rows))
                    misses -= misses[is_seen].mean() if count else 0.0
                    answers = {"ours": predicted(arguments.binary, base, seen, unseen, folder)}
                    if arguments.beside:
                        answers["beside"] = predicted(arguments.beside, "builtin", seen, unseen, folder)
                    given = {who: each for who, each in answers.items() if each is not None}
                    if "ours" not in given:
                        refused += 1
                        continue
                    read = ~np.isnan(given["ours"][:, 0])
                    found[count, "XGBoost"].append([rmse(misses[~is_seen][read]), np.nan, np.nan])
                    for who, each in given.items():
                        usable = read & ~np.isnan(each[:, 0])
                        found[count, who].append(scores(each[usable], unseen.strengths[usable]))
    print(f"{tested} laboratories of {FEWEST_MIXES} mixes or more; {refused} draws refused")
    for (count, who), rows in sorted(found.items()):
        errors, under, widths = np.array(rows).T
        interval = "" if who == "XGBoost" else f", {under.mean():.1%} under the 90 % interval of ±{widths.mean():.1%}"
        print(f"After {count} mixes, {who}: error {errors.mean():.1%} (pooled {rmse(errors):.1%}){interval}")


if __name__ == "__main__":
    main()
