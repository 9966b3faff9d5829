"""Small networks trained on Yeh's 28-day results, as the layers of a problem file."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from common import Array, Json
from scipy.optimize import minimize


def forward(layers: Sequence[Json], inputs: Array) -> Array:
    """The output for each row of inputs."""
    values = inputs
    for layer in layers:
        values = values @ np.array(layer["weights"]).T + np.array(layer["bias"])
        if layer["activation"] == "tanh":
            values = np.tanh(values)
    return values[..., 0]


def train(
    inputs: Array,
    targets: Array,
    hidden: Sequence[int],
    random: np.random.Generator,
    trends: Sequence[int] | None = None,
    decay: float = 1e-3,
) -> list[Json]:
    """Least squares with weight decay. With trends, the network rises (1) or falls (-1) with them."""
    signs = np.where(np.array(trends or [0] * inputs.shape[1]) < 0, -1.0, 1.0)
    centre, scale = inputs.mean(0), inputs.std(0) * signs
    x, y = (inputs - centre) / scale, (targets - targets.mean()) / targets.std()
    shapes = [(after, before + 1) for before, after in pairwise([x.shape[1], *hidden, 1])]
    floors = [np.full(shape, -np.inf) for shape in shapes]
    if trends:
        floors[0][:, :-1][:, np.array(trends) != 0] = 0
        for floor in floors[1:]:
            floor[:, :-1] = 0

    def unpack(flat: Array) -> list[Array]:
        parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def loss(flat: Array) -> tuple[float, Array]:
        matrices, values = unpack(flat), [x]
        for matrix in matrices:
            sums = values[-1] @ matrix[:, :-1].T + matrix[:, -1]
            values.append(sums if matrix is matrices[-1] else np.tanh(sums))
        error = values[-1] - y[:, None]
        pull, gradients = 2 * error / len(y), []
        for matrix, entering in zip(matrices[::-1], values[-2::-1], strict=True):
            gradients.append(np.c_[pull.T @ entering, pull.sum(0)].ravel())
            pull = pull @ matrix[:, :-1] * (1 - entering**2)
        penalty = decay * float(flat @ flat)
        return float(np.mean(error**2)) + penalty, np.concatenate(gradients[::-1]) + 2 * decay * flat

    lowest = np.concatenate([floor.ravel() for floor in floors])
    guess = np.concatenate([random.normal(0, shape[1] ** -0.5, shape).ravel() for shape in shapes])
    bounds = [(floor, np.inf) for floor in lowest]
    guess = np.where(lowest == 0, abs(guess), guess)
    fitted = minimize(loss, guess, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 300})

    matrices = unpack(fitted.x)
    matrices[0][:, :-1] /= scale
    matrices[0][:, -1] -= matrices[0][:, :-1] @ centre
    matrices[-1] *= targets.std()
    matrices[-1][0, -1] += targets.mean()
    return [
        {
            "weights": matrix[:, :-1].tolist(),
            "bias": matrix[:, -1].tolist(),
            "activation": "linear" if matrix is matrices[-1] else "tanh",
        }
        for matrix in matrices
    ]


def average(members: Sequence[Sequence[Json]]) -> list[Json]:
    """The mean of one-layer networks, which is one wider layer."""
    hidden = {key: [row for member in members for row in member[0][key]] for key in ("weights", "bias")}
    weights = [weight / len(members) for member in members for weight in member[1]["weights"][0]]
    bias = float(np.mean([member[1]["bias"][0] for member in members]))
    return [
        {**hidden, "activation": "tanh"},
        {"weights": [weights], "bias": [bias], "activation": "linear"},
    ]
