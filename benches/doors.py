"""Times one brief design through Python, the C library and the stream, beside the solver's own time.

    cargo build --release && pip install . && python benches/doors.py [FOLDER]

FOLDER holds the command and the C library, and is target/release by default. A design carries no times,
so the solver's is what `mixwright solve` reports for the same problem. The rest of a call is the door,
reading the request, stating the problem, rounding the recipe and writing the JSON.
"""

import argparse
import ctypes
import json
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mixwright

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = {"darwin": "libmixwright.dylib", "win32": "mixwright.dll"}.get(sys.platform, "libmixwright.so")
REQUEST = {"concrete": {"class": "C30/37", "exposure": ["XC4"]}, "brief": True}
# They take turns, so that a change in the machine's speed falls on all alike.
ROUNDS, CALLS = 20, 100

Door = Callable[[], str]


def plant() -> dict[str, Any]:
    """The sample plant with one cement, so that a design is exactly one solve."""
    spec = tomllib.loads((ROOT / "specs" / "sample-plant.toml").read_text(encoding="utf-8"))
    spec["materials"] = {
        key: material for key, material in spec["materials"].items() if material["kind"] != "cement" or key == "cem_i"
    }
    return spec


def python_door(base: dict[str, Any]) -> Door:
    engine = mixwright.Engine(base)
    return lambda: engine.design(REQUEST).to_json()


@contextmanager
def c_door(path: Path, base: dict[str, Any]) -> Iterator[Door]:
    library, engine, text = ctypes.CDLL(str(path)), ctypes.c_void_p(), ctypes.c_char_p()
    request = json.dumps(REQUEST).encode()

    def take() -> str:
        copy = (text.value or b"").decode()
        library.mw_string_free(text)
        return copy

    def design() -> str:
        library.mw_design(engine, request, ctypes.byref(text))
        return take()

    if library.mw_engine_new(json.dumps(base).encode(), ctypes.byref(engine), ctypes.byref(text)):
        raise SystemExit(take())
    try:
        yield design
    finally:
        library.mw_engine_free(engine)


@contextmanager
def stream_door(command: Path, base: dict[str, Any]) -> Iterator[Door]:
    with tempfile.TemporaryDirectory() as scratch:
        file, request = Path(scratch) / "base.json", json.dumps(REQUEST) + "\n"
        file.write_text(json.dumps(base), encoding="utf-8")
        pipe = subprocess.PIPE
        with subprocess.Popen([command, "stream", file], stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:

            def design() -> str:
                assert process.stdin and process.stdout
                process.stdin.write(request)
                return str(process.stdout.readline())

            yield design


def run(*command: object, stdin: str) -> str:
    return subprocess.run(list(map(str, command)), input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def wall_time(door: Door) -> float:
    start = time.perf_counter()
    door()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "target" / "release")
    folder = parser.parse_args().folder.resolve()
    command, base = folder / "mixwright", plant()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "problem.jsonl"
        design = run(command, "design", "-", "--format=json", "--emit-problem", file, stdin=json.dumps(base | REQUEST))
        [problem] = file.read_text(encoding="utf-8").splitlines(keepends=True)

    with c_door(folder / LIBRARY, base) as through_c, stream_door(command, base) as through_stream:
        doors = {"C (ctypes)": through_c, "Python": python_door(base), "stream": through_stream}
        if any(json.loads(door()) != json.loads(design) for door in doors.values()):
            raise SystemExit("the doors disagree: are the command, the library and the package of one build?")
        solves: list[float] = []
        calls: dict[str, list[float]] = {name: [] for name in doors}
        for _ in range(ROUNDS):
            answers = run(command, "solve", "-", "--threads", 1, stdin=problem * CALLS)
            solves += [json.loads(answer)["seconds"] for answer in answers.splitlines()]
            for name, door in doors.items():
                calls[name] += [wall_time(door) for _ in range(CALLS)]

    solve = 1e6 * statistics.median(solves)
    print(f"Medians of {len(solves)} brief designs, in microseconds")
    print(f"{'door':<12}{'call':>8}{'solve':>8}{'rest':>8}")
    for name, times in calls.items():
        call = 1e6 * statistics.median(times)
        print(f"{name:<12}{call:8.0f}{solve:8.0f}{call - solve:8.0f}")


if __name__ == "__main__":
    main()
