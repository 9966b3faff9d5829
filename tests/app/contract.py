"""Holds the server to its OpenAPI document: on real requests, and on those that schemathesis makes up."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import openapi_spec_validator
import requests
import schemathesis

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("MIXWRIGHT", ROOT / "target/debug/mixwright")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def real_requests(address: str, document: dict) -> Iterator[tuple[str, dict, str]]:
    """Made-up requests seldom get a recipe, so these fill the answers' schemas."""
    for entry in requests.get(f"{address}/api/files").json()["files"]:
        if entry["kind"] in ("job", "study"):
            keys = requests.get(f"{address}/api/specs/{entry['name']}").json()["keys"]
            keys.get("study", {}).get("risk", {}).update(samples=20)
            folder = str(Path(entry["name"]).parent)
            yield ("study" if entry["kind"] == "study" else "design"), keys, folder
            yield "plant", keys, folder
    yield "design", {"concrete": {"class": "C30/37"}, "limits": {"binder": {"max": 150}}}, "."
    for path, operations in document["paths"].items():
        body = operations.get("post", {}).get("requestBody", {}).get("content", {}).get("application/json", {})
        if "example" in body:
            yield path.removeprefix("/api/"), body["example"], "."


def check(address: str, scratch: str) -> None:
    url = f"{address}/api/openapi.json"
    schema, count = schemathesis.openapi.from_url(url), 0
    document = requests.get(url).json()
    openapi_spec_validator.validate(document)
    for command, body, folder in real_requests(address, document):
        for form in ("json", "view"):
            reply = requests.post(f"{address}/api/{command}", json=body, params={"folder": folder, "format": form})
            assert reply.status_code == 200, (command, body, reply.text)
            schema[f"/api/{command}"]["POST"].validate_response(reply)
            count += 1
    assert count > 60, count
    print(f"{count} real replies fit their schemas")

    tool = Path(sys.executable).with_name("schemathesis")
    examples = os.environ.get("MIXWRIGHT_CASES", "10")
    phases = os.environ.get("MIXWRIGHT_PHASES", "examples,fuzzing")
    flags = ["--checks", CHECKS, "--phases", phases, "--max-examples", examples, "--seed", "1", "--warnings", "off"]
    subprocess.run([tool, "run", url, *flags, "--suppress-health-check", "all"], cwd=scratch, check=True)


with tempfile.TemporaryDirectory() as scratch:
    folder = shutil.copytree(ROOT / "specs", Path(scratch, "served"))
    with subprocess.Popen([BINARY, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            check(server.stdout.readline().strip(), scratch)
        finally:
            server.kill()
