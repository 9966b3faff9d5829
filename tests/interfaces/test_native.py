"""The C library, from C and from Java."""

import json
import os
import subprocess
from pathlib import Path

import mixwright
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "target" / "interfaces"
JNA = os.environ.get("JNA_JAR", "/usr/share/java/jna.jar")
SPEC = {"id": 5, "name": "Ściana", "concrete": {"class": "C30/37", "exposure": ["XC4", "XF1"]}}


def run(*command, stdin=None):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def build(tmp_path):
    def compile_c(source):
        program = tmp_path / Path(source).stem
        flags = ["-Wall", "-Wextra", "-Werror", "-pthread", f"-I{ROOT}/src/bindings", f"-Wl,-rpath,{BUILD}"]
        run("cc", ROOT / source, *flags, f"-L{BUILD}", "-lmixwright", "-o", program)
        return program

    return compile_c


def test_every_interface_gives_the_same_design(build):
    request = json.dumps(SPEC)
    java = ["java", "-Dfile.encoding=UTF-8", f"-Djna.library.path={BUILD}", "-cp", JNA]
    answers = [
        run(BUILD / "mixwright", "design", "-", "--format", "json", stdin=request),
        run(BUILD / "mixwright", "stream", stdin=request),
        run(build("examples/quote.c"), request),
        run(*java, ROOT / "examples" / "Quote.java", request),
    ]
    expected = mixwright.design(SPEC).to_dict()
    assert expected["status"] == "optimal"
    assert [json.loads(answer) for answer in answers] == [expected] * 4


def test_100_000_calls_from_8_threads_keep_memory_flat(build):
    early, late = map(int, run(build("tests/interfaces/stress.c"), "100000").split())
    assert late - early < 2048


def test_nothing_leaks(build):
    strict = ["--error-exitcode=1", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"]
    assert len(run("valgrind", *strict, build("tests/interfaces/stress.c"), "640").split()) == 2
