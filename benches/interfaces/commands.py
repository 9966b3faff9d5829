"""Times every command through every interface that has it, on a usual input and on larger ones.

    benches/run interfaces/commands.py [--seed N] [WORD]

The command line is timed as a whole process, and GNU time gives its peak memory. The other interfaces are
timed by the call, C through ctypes. `cargo bench` times Rust.
"""

import argparse
import ctypes
import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import inputs
import mixwright
import numpy as np
from common import BINARY, Json

LIBRARY = BINARY.with_name(
    {"darwin": "libmixwright.dylib", "win32": "mixwright.dll"}.get(sys.platform, "libmixwright.so")
)
SECONDS_EACH = 1.0

Call = Callable[[], object]


@dataclass
class Task:
    name: str
    arguments: list[object]
    interfaces: dict[str, Call] = field(default_factory=dict)


def through_c(base: Json, request: Json, stack: ExitStack) -> Call:
    library, engine, text = ctypes.CDLL(str(LIBRARY)), ctypes.c_void_p(), ctypes.c_char_p()
    if library.mw_engine_new(json.dumps(base).encode(), ctypes.byref(engine), ctypes.byref(text)):
        raise SystemExit(text.value)
    stack.callback(library.mw_engine_free, engine)
    encoded = json.dumps(request).encode()

    def call() -> bytes | None:
        if library.mw_run(engine, encoded, ctypes.byref(text)) > 1:
            raise SystemExit(text.value)
        answer = text.value
        library.mw_string_free(text)
        return answer

    return call


def through_stream(base: Path, request: Json, stack: ExitStack) -> Call:
    pipe, line = subprocess.PIPE, json.dumps(request) + "\n"
    process = stack.enter_context(
        subprocess.Popen([BINARY, "stream", base], stdin=pipe, stdout=pipe, text=True, bufsize=1)
    )

    def call() -> str:
        assert process.stdin and process.stdout
        process.stdin.write(line)
        return str(process.stdout.readline())

    return call


def through_http(command: str, folder: Path, spec: Json, stack: ExitStack) -> Call:
    server = stack.enter_context(
        subprocess.Popen([BINARY, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True)
    )
    stack.callback(server.terminate)
    assert server.stdout
    address, body = server.stdout.readline().strip().removeprefix("http://"), json.dumps(spec).encode()
    connection = http.client.HTTPConnection(address)

    def call() -> bytes:
        connection.request("POST", f"/api/{command.replace(' ', '/')}", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        if response.status != 200:
            raise SystemExit(response.read().decode())
        return response.read()

    return call


def saved(folder: Path, name: str, content: Json | str) -> Path:
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder / name


def requested(command: str, folder: Path, base: Json, request: Json, stack: ExitStack) -> dict[str, Call]:
    """The interfaces that take a request as JSON."""
    named = request | {"command": command}
    return {
        "C": through_c(base, named, stack),
        "stream": through_stream(saved(folder, "base.json", base), named, stack),
        "HTTP": through_http(command, folder, request if "table" in request else base | request, stack),
    }


def designs(folder: Path, random: np.random.Generator) -> Iterator[Task]:
    requests: list[tuple[str, str, Json]] = [
        ("design", "brief", {"brief": True}),
        ("design", "with reasons", {}),
        ("design", "refused", {"concrete": {"class": "C55/67", "exposure": ["XC4"]}}),
        ("check", "a recipe", {}),
        ("adjust", "a recipe", {"measured": {"slump": 90}}),
    ]
    for materials in (11, 100):
        base = inputs.job(materials, random)
        engine = mixwright.Engine(base)
        for command, label, request in requests:
            with ExitStack() as stack:
                interfaces = requested(command, folder, base, request, stack)
                interfaces["Python"] = partial(getattr(engine, command), request)
                spec = saved(folder, "spec.json", base | request)
                yield Task(f"{command} {label}, {materials} materials", [command, spec, "--format=json"], interfaces)
        yield Task(
            f"design as HTML, {materials} materials",
            ["design", saved(folder, "spec.json", base), "--format=html"],
            {"Python": partial(engine.mix_sheet, {})},
        )


def studies(folder: Path, random: np.random.Generator) -> Iterator[Task]:
    base = inputs.job(11, random) | inputs.NO_RECIPE
    for scale in (1, 10):
        recipes = saved(folder, "recipes.csv", inputs.recipes(50 * scale, random))
        sized = [
            ("study", f"sweep of {1000 * scale}", inputs.sweep(1000 * scale)),
            ("study", f"front of {20 * scale}", {"pareto": 20 * scale}),
            ("study", f"risk of {1000 * scale}", inputs.risk(1000 * scale)),
            ("study", f"order book of {200 * scale}", inputs.order_book(200 * scale, random)),
            ("study", f"revision of {50 * scale}", {"revise": {"recipes": str(recipes)}}),
            ("study", f"{2 * scale} families", inputs.families(2 * scale, random)),
            ("study", f"stock for {15 * scale}", inputs.silos("stock", 15 * scale, random)),
            ("study", f"offers for {15 * scale}", inputs.silos("offers", 15 * scale, random)),
            ("trials", f"for {4 * scale} products", inputs.order_book(4 * scale, random)),
        ]
        for command, name, study in sized:
            with ExitStack() as stack:
                spec = saved(folder, "study.json", base | {"study": study})
                interfaces = requested(command, folder, base, {"study": study}, stack)
                interfaces["Python"] = partial(getattr(mixwright, command), spec)
                yield Task(f"{command} {name}", [command, spec, "--format=csv"], interfaces)


def tables(folder: Path, random: np.random.Generator) -> Iterator[Task]:
    model = folder / "model.json"
    for rows in (1000, 100_000):
        mixes = saved(folder, "table.csv", inputs.table(rows, random))
        register = saved(folder, "register.csv", inputs.register(rows, random))
        commands: list[tuple[str, Path, list[object]]] = [
            ("table", register, []),
            ("predict", mixes, ["--format=csv"]),
            ("evaluate", mixes, []),
            ("train", mixes, ["-o", model]),
            ("calibrate", register, ["-o", model]),
            ("control", register, []),
        ]
        for command, table, flags in commands:
            with ExitStack() as stack:
                interfaces = requested(command, folder, {}, {"table": str(table)}, stack)
                interfaces["Python"] = partial(getattr(mixwright, {"table": "read_table"}.get(command, command)), table)
                yield Task(f"{command} {rows}", [command, table, *flags], interfaces)
        if model.exists():
            yield Task(f"model of {rows}, as HTML", ["model", model, "--format=html"])


def books(folder: Path, random: np.random.Generator) -> Iterator[Task]:
    """After the first time, `book add` finds nothing new in its table."""
    for rows in (1000, 100_000):
        base = {"book": str(folder / f"{rows}.db"), "concrete": {"class": "C30/37"}}
        plant = saved(folder, "plant.json", base)
        process(BINARY, "book", "add", plant, saved(folder, "recipes.csv", inputs.recipes(40, random)))
        samples = inputs.samples(rows, 40, random)
        process(BINARY, "book", "add", plant, saved(folder, "samples.csv", samples))
        day = saved(folder, "day.csv", "\n".join(samples.splitlines()[:30]))
        commands: list[tuple[str, list[object], Json]] = [
            ("book add", [day], {"table": str(day)}),
            ("book due", [], {}),
            ("book samples", [], {}),
            ("book recipes", [], {}),
            ("book export", ["--format=csv"], {}),
            ("design", [], {}),
        ]
        for command, words, request in commands:
            with ExitStack() as stack:
                request = request | (base if command == "design" else {"plant": str(plant)})
                interfaces = requested(command, folder, {}, request, stack)
                interfaces["Python"] = partial(mixwright.Engine().run, request, command)
                yield Task(f"{command}, a book of {rows}", [*command.split(), plant, *words], interfaces)


def process(*command: object) -> str:
    """Runs it and returns its messages. Finding no recipe is no failure."""
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return done.stderr


def milliseconds(call: Call) -> float:
    times: list[float] = []
    while sum(times) < SECONDS_EACH:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("word", nargs="?", default="", help="time only the tasks whose name has this")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for tasks in (designs, studies, tables, books):
            for task in (task for task in tasks(folder, random) if options.word in task.name):
                kilobytes = int(process("/usr/bin/time", "--format=%M", BINARY, *task.arguments).split()[-1])
                interfaces: dict[str, Call] = {"command": partial(process, BINARY, *task.arguments), **task.interfaces}
                times = [f"{interface} {milliseconds(call):.3f} ms" for interface, call in interfaces.items()]
                print(f"{task.name:<36}{kilobytes // 1024:4} MB; {', '.join(times)}", flush=True)


if __name__ == "__main__":
    main()
