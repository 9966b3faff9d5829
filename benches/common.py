"""What the Python benchmarks share: the release binary, and Yeh's data."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("MIXWRIGHT", ROOT / "target" / "release" / "mixwright"))
YEH = ROOT / "src" / "model" / "data" / "yeh.csv"


def mixwright(*arguments: object, stdin: str | None = None) -> str:
    """Standard output of the command. Finding no recipe is no failure."""
    command = [str(BINARY), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return done.stdout


def mixwright_json(*arguments: object) -> Any:
    return json.loads(mixwright(*arguments, "--format", "json"))


def designs(specs: Sequence[Json]) -> list[Json]:
    """The answer to each spec, or to each request."""
    answers = mixwright("stream", stdin="".join(json.dumps(spec) + "\n" for spec in specs))
    return [json.loads(line) for line in answers.splitlines()]


def solve(problems: Sequence[Json], *flags: object) -> list[Json]:
    """Our answer to each problem, on one thread."""
    lines = "".join(json.dumps(problem) + "\n" for problem in problems)
    answers = mixwright("solve", "-", "--threads", 1, *flags, stdin=lines)
    return [json.loads(line) for line in answers.splitlines()]


def yeh() -> tuple[Array, Array]:
    """Cement, slag, ash, water, reducer, coarse, fine and age; and the strengths."""
    table = np.loadtxt(YEH, delimiter=",", skiprows=1)
    return table[:, :8], table[:, 8]


def rmse(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def geometric_mean(values: Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))
