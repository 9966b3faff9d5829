"""CPU time and peak memory of the work that users wait for, beside another build, in one run.

benches/run interfaces/beside.py OTHER_BINARY [--seed N] [WORD]
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import inputs
import numpy as np
from common import BINARY, Json

ROUNDS = 3


@dataclass
class Work:
    name: str
    base: Json
    # For the stream. Without any, the base is a study.
    requests: list[Json]


def works(random: np.random.Generator) -> Iterator[Work]:
    small = inputs.job(11, random) | inputs.NO_RECIPE
    yield Work("brief quotes", small, inputs.quotes(small["materials"], 2000, random))
    # A whole plant in each request leaves an engine nothing to keep.
    plants = [inputs.job(11, random) | inputs.NO_RECIPE for _ in range(600)]
    yield Work("first brief design", {}, [plant | {"brief": True} for plant in plants])
    yield Work("first design with reasons", {}, plants[:300])
    yield Work("refusal", {}, [plant | {"concrete": {"class": "C55/67"}} for plant in plants[:100]])
    large = [inputs.unlike(100, random) | inputs.NO_RECIPE for _ in range(2)]
    yield Work("100 unlike materials, brief", {}, [plant | {"brief": True} for plant in large])
    yield Work("100 unlike materials, reasons", {}, large)
    yield Work("100 unlike materials, pairs", {}, [large[0] | {"concrete": large[0]["concrete"] | {"cements": 2}}])
    yield Work("order book of 2,000", small | {"study": inputs.order_book(2000, random)}, [])
    yield Work("price risk of 10,000", small | {"study": inputs.risk(10_000)}, [])


def measure(binary: Path, work: Work, folder: Path) -> tuple[float, int]:
    """CPU seconds for each request, and the peak in MB."""
    base, lines = folder / "base.json", folder / "requests.jsonl"
    base.write_text(json.dumps(work.base), encoding="utf-8")
    lines.write_text("".join(json.dumps(request) + "\n" for request in work.requests), encoding="utf-8")
    arguments = ["stream", base] if work.requests else ["study", base, "--format=csv"]
    with lines.open() as source, (folder / "answers").open("w+") as answers:
        command = ["/usr/bin/time", "--format=%M", binary, *arguments]
        before = os.times()
        done = subprocess.run(list(map(str, command)), stdin=source, stdout=answers, stderr=subprocess.PIPE, text=True)
        after = os.times()
        answers.seek(0)
        if done.returncode or '"error"' in answers.readline():
            raise SystemExit(f"{work.name}: {binary} fails. {done.stderr}")
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds / max(len(work.requests), 1), int(done.stderr.split()[-1]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("word", nargs="?", default="", help="time only the work whose name has this")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Work | Other, ms | This, ms | Ratio | Other, MB | This, MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for work in (work for work in works(np.random.default_rng(options.seed)) if options.word in work.name):
            rounds = [[measure(each, work, Path(scratch)) for each in (options.other, BINARY)] for _ in range(ROUNDS)]
            (theirs, their_peak), (ours, our_peak) = map(min, zip(*rounds, strict=True))
            figures = f"{1e3 * theirs:.4g} | {1e3 * ours:.4g} | {ours / theirs:.2f} | {their_peak} | {our_peak}"
            print(f"| {work.name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
