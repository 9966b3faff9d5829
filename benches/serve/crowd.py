"""The server under a crowd of the heaviest requests, with its memory capped. Needs Linux.

benches/run serve/crowd.py [--requests N] [--mebibytes N] [--seed N]
"""

import argparse
import http.client
import json
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inputs
import numpy as np
from common import BINARY, Json

ANSWERED, REFUSED = (200,), (413, 429)


def ask(address: str, command: str, request: Json) -> int:
    """The status, once the whole answer has come."""
    connection = http.client.HTTPConnection(address)
    connection.request("POST", f"/api/{command}", json.dumps(request))
    reply = connection.getresponse()
    body = reply.read()
    if reply.status not in ANSWERED + REFUSED:
        raise SystemExit(f"{command}: {body.decode()}")
    return reply.status


def heaviest(folder: Path, random: np.random.Generator) -> dict[str, tuple[str, Json]]:
    (folder / "register.csv").write_text(inputs.register(100_000, random), encoding="utf-8")
    (folder / "mixes.csv").write_text(inputs.table(100_000, random), encoding="utf-8")
    small, large = (inputs.unlike(materials, random) | inputs.NO_RECIPE for materials in (11, 100))
    return {
        "pairs of cements": ("design", large | {"concrete": large["concrete"] | {"cements": 2}}),
        "a refusal": ("design", large | {"concrete": {"class": "C90/105", "cements": 2}}),
        "an order book": ("study", small | {"study": inputs.order_book(2000, random)}),
        "a large plant's order book": ("study", large | {"study": inputs.order_book(200, random)}),
        "a sweep": ("study", small | {"study": inputs.sweep(20_000)}),
        "calibrate": ("calibrate", {"table": "register.csv"}),
        "control": ("control", {"table": "register.csv"}),
        "train": ("train", {"table": "mixes.csv"}),
    }


def crowd(address: str, works: dict[str, tuple[str, Json]], count: int) -> None:
    names = [list(works)[index % len(works)] for index in range(count)]
    waits = []
    with ThreadPoolExecutor(count) as clients:
        asked = [clients.submit(ask, address, *works[name]) for name in names]
        while not all(each.done() for each in asked):
            start = time.perf_counter()
            assert ask(address, "design", {"brief": True, "concrete": {"class": "C30/37"}}) in ANSWERED
            waits.append(1000 * (time.perf_counter() - start))
            time.sleep(0.05)
    for name in works:
        print(
            f"{name:<28}", dict(Counter(each.result() for own, each in zip(names, asked, strict=True) if own == name))
        )
    print(f"{len(waits)} brief designs: median {statistics.median(waits):.1f} ms, longest {max(waits):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=64)
    parser.add_argument("--mebibytes", type=int, default=2048, help="the cap on the server's address space")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    cap = options.mebibytes << 20
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [BINARY, "serve", folder, "--port", "0"],
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
        ) as server,
    ):
        try:
            assert server.stdout
            address = server.stdout.readline().strip().removeprefix("http://")
            crowd(address, heaviest(Path(folder), np.random.default_rng(options.seed)), options.requests)
            peaks = re.findall(r"(VmPeak|VmHWM):\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            reserved, resident = (int(kilobytes) >> 10 for _, kilobytes in peaks)
            print(f"At most {resident} MiB resident, and {reserved} MiB reserved")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
