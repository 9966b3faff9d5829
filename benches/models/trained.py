"""An independent XGBoost against a network trained on Yeh's results, on the same folds."""

import tempfile
from pathlib import Path

import numpy as np
import xgboost
from common import YEH, Array, mixwright_json, rmse, yeh


def features(mixes: Array) -> xgboost.DMatrix:
    binder = mixes[:, :3].sum(1)
    return xgboost.DMatrix(np.c_[mixes, mixes[:, 3] / binder, binder])


def boosted(mixes: Array, strengths: Array, seed: int) -> xgboost.Booster:
    data = features(mixes)
    data.set_label(strengths)
    settings = {"eta": 0.03, "max_depth": 4, "subsample": 0.8, "colsample_bytree": 0.8, "seed": seed}
    return xgboost.train(settings, data, 700)


def main() -> None:
    ours, theirs = [], []
    for seed in (1, 2, 3):
        with tempfile.TemporaryDirectory() as folder:
            trained = mixwright_json("train", YEH, "--seed", seed, "-o", Path(folder) / "model.json")
        left_out = [row["line"] - 2 for row in trained["table"]["left_out"]]
        mixes, strengths = (np.delete(each, left_out, axis=0) for each in yeh())
        mature = mixes[:, 7] == 28
        folds, held_out, rival = np.array(trained["folds"]), np.array(trained["held_out"]), np.zeros(len(strengths))
        for fold in set(folds):
            out = folds == fold
            rival[out] = boosted(mixes[~out], strengths[~out], seed).predict(features(mixes[out]))
        ours.append(rmse((held_out - strengths)[mature]))
        theirs.append(rmse((rival - strengths)[mature]))
    print(f"28-day RMSE by mix, seeds 1 to 3: ours {np.round(ours, 2)}, mean {np.mean(ours):.2f} MPa")
    print(f"XGBoost on the same folds: {np.round(theirs, 2)}, mean {np.mean(theirs):.2f} MPa")


if __name__ == "__main__":
    main()
