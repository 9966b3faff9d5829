"""C and Python answer every case in every format as the stream does, which `cargo test` holds to the others."""

import base64
import ctypes
import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import mixwright
import pytest
import tomllib

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "target" / "interfaces"
CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())
FORMATS = sorted({name for names in CASES["formats"].values() for name in names.split()})
C = ctypes.CDLL(str(BUILD / "libmixwright.so"))


def of_error(kind):
    return (1 if kind == "no_recipe" else 2), None


def of_line(line):
    if "succeeded" not in line:
        return of_error(line["kind"])
    content = base64.b64decode(line["base64"]) if "base64" in line else line["content"].encode()
    return int(not line["succeeded"]), content


def through_python(request, format):
    try:
        answer = mixwright.run(request, format=format)
    except mixwright.Error as error:
        return of_error(error.kind)
    return int(not answer), answer.content


def through_c(engine, request, format):
    pointer, length = ctypes.c_void_p(), ctypes.c_size_t()
    status = C.mw_render(
        engine, json.dumps(request).encode(), format.encode(), ctypes.byref(pointer), ctypes.byref(length)
    )
    content = ctypes.string_at(pointer, length.value + 1)
    C.mw_content_free(pointer, length)
    assert content.endswith(b"\0")
    return status, None if b'"status":"error"' in content[:80] else content[:-1]


def comparable(format, ending):
    """A workbook says when it was made."""
    code, content = ending
    if format != "xlsx" or content is None:
        return ending
    with zipfile.ZipFile(io.BytesIO(content)) as workbook:
        return code, [workbook.read(name) for name in workbook.namelist() if name.startswith("xl/")]


@pytest.fixture
def engine(tmp_path, monkeypatch):
    for name, text in CASES["files"].items():
        (tmp_path / name).write_text(text)
    shutil.copy(ROOT / "src" / "model" / "data" / "yeh.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    engine = ctypes.c_void_p()
    assert C.mw_engine_new(None, ctypes.byref(engine), None) == 0
    for request in CASES["setup"]:
        assert C.mw_run(engine, json.dumps(request).encode(), None) == 0
    yield engine
    C.mw_engine_free(engine)


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: f"{case['command']}-{case['exit']}")
def test_every_format(case, engine):
    request = {**case["keys"], "command": case["command"], "template": "batch.txt"}
    lines = "".join(json.dumps({**request, "format": format}) + "\n" for format in FORMATS)
    stream = subprocess.run([BUILD / "mixwright", "stream"], input=lines.encode(), capture_output=True, check=True)
    for format, line in zip(FORMATS, stream.stdout.splitlines(), strict=True):
        expected = comparable(format, of_line(json.loads(line)))
        assert expected[0] == (case["exit"] if format in CASES["formats"][case["command"]].split() else 2)
        assert comparable(format, through_python(request, format)) == expected, format
        assert comparable(format, through_c(engine, request, format)) == expected, format

    assert C.mw_run(engine, json.dumps(request).encode(), None) == case["exit"]
    if case["command"] in ("design", "check", "adjust") and case["exit"] < 2:
        assert getattr(mixwright, case["command"])(case["keys"]).ok == (case["exit"] == 0)
