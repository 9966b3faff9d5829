"""The server under load: designs a second, its memory, and a design's wait while a study runs.

Needs wrk, Linux and a release build. The argument is how many requests to send.
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import common

HERE = Path(__file__).resolve().parent
BINARY = os.environ.get("MIXWRIGHT", common.BINARY)
JOB = {"materials": "plant.toml", "concrete": {"class": "C30/37", "exposure": ["XC4"]}}


def call(connection: http.client.HTTPConnection, method: str, path: str, body: object = None) -> Any:
    connection.request(method, path, json.dumps(body) if body else None)
    reply = connection.getresponse()
    text = reply.read()
    assert reply.status < 300, text
    return json.loads(text or "null")


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(process: int) -> float:
    return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def load(address: str, process: int, total: int) -> None:
    sent, seconds = 0, 5
    while sent < total:
        before = cpu_seconds(process)
        command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", str(HERE / "requests.lua"), address]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert "Socket errors" not in report, report
        count, refused = (int(re.findall(pattern, report)[0]) for pattern in (r"(\d+) requests in", r"3xx.*: (\d+)"))
        assert abs(refused / count - 0.05) < 0.005, report
        sent += count
        each = 1000 * (cpu_seconds(process) - before) / count
        memory = resident_megabytes(process)
        print(f"{sent:9} sent: {count / seconds:5.0f} a second, {each:.3f} ms of CPU each, {memory:.1f} MB", flush=True)


def wait_beside_a_study(address: str) -> None:
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    sweep = {"vary": {"materials.ash.price": {"from": 0, "to": 200, "step": 0.0005}}}
    study = f"/api/studies/{call(connection, 'POST', '/api/studies?format=csv', JOB | {'study': sweep})['id']}"
    times = []
    for _ in range(200):
        start = time.perf_counter()
        assert call(connection, "POST", "/api/design", JOB)["status"] == "optimal"
        times.append(1000 * (time.perf_counter() - start))
        time.sleep(0.01)
    assert call(connection, "GET", study)["state"] == "running"
    call(connection, "DELETE", study)
    print(f"A full design beside a study: median {statistics.median(times):.1f} ms, longest {max(times):.1f} ms")


with (
    tempfile.TemporaryDirectory() as folder,
    subprocess.Popen([BINARY, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as server,
):
    try:
        assert server.stdout
        served_at = server.stdout.readline().strip()
        load(served_at, server.pid, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        wait_beside_a_study(served_at)
    finally:
        server.kill()
