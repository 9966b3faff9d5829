"""Times MAiNGO, SLSQP and mixwright on the same problems, at the same gap, on one thread."""

import argparse
import json
import statistics
from pathlib import Path

from common import Json, geometric_mean, solve
from generate import generate
from rivals import maingo, slsqp

GAP = 1e-4
# Our times are so short that one interruption would swamp them, so each is a median over processes.
PROCESSES = 5


def read(folder: Path) -> dict[str, list[Json]]:
    files = sorted(folder.glob("*.jsonl"))
    return {file.stem: [json.loads(line) for line in file.read_text().splitlines() if line.strip()] for file in files}


def is_close(ours: float | None, theirs: float | None) -> bool:
    return ours == theirs if ours is None or theirs is None else abs(ours - theirs) <= 2 * GAP * abs(theirs)


def compare(family: str, problems: list[Json]) -> tuple[list[float], int]:
    """Prints the family's row. Returns MAiNGO's times over ours, and the disagreements."""
    runs = [solve(problems, "--gap", GAP) for _ in range(PROCESSES)]
    ours = [statistics.median(run[index]["seconds"] for run in runs) for index in range(len(problems))]
    theirs = [maingo(problem, GAP) for problem in problems]
    local = [slsqp(problem) for problem in problems]

    disagreements = 0
    for answer, rival in zip(runs[0], theirs, strict=True):
        if answer["status"] != rival.status or not is_close(answer["objective"], rival.objective):
            print(f"DISAGREE {answer['name']}: {answer['status']} {answer['objective']} against {rival}")
            disagreements += 1
    feasible = [(answer, found) for answer, found in zip(runs[0], local, strict=True) if answer["status"] == "optimal"]
    misses = sum(not is_close(answer["objective"], found.objective) for answer, found in feasible)
    speedups = [rival.seconds / own for rival, own in zip(theirs, ours, strict=True)]
    cells = [
        family,
        f"{1e3 * statistics.median(rival.seconds for rival in theirs):.0f} ms",
        f"{1e6 * statistics.median(ours):.0f} µs",
        f"{statistics.median(answer['nodes'] for answer in runs[0]):g}",
        f"{geometric_mean(speedups):.0f}",
        f"{min(speedups):.0f}",
        f"{1e3 * statistics.median(found.seconds for found in local):.1f} ms, {misses} of {len(feasible)} missed",
    ]
    print("|", " | ".join(cells), "|", flush=True)
    return speedups, disagreements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of .jsonl problem files; the default is to generate some")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=12, help="problems to generate in each family")
    arguments = parser.parse_args()
    families = read(arguments.folder) if arguments.folder else generate(arguments.seed, arguments.count)
    if not families:
        raise SystemExit(f"{arguments.folder}: no .jsonl files")

    print("| Family | MAiNGO, median | mixwright, median | Nodes, median | Times sooner | At least | SLSQP |")
    print("|---|---|---|---|---|---|---|")
    results = [compare(family, problems) for family, problems in families.items()]
    speedups = [speedup for family, _ in results for speedup in family]
    disagreements = sum(count for _, count in results)
    print(f"\n{len(speedups)} problems, {disagreements} disagreements; geometric mean {geometric_mean(speedups):.0f}")
    raise SystemExit(1 if disagreements else 0)


if __name__ == "__main__":
    main()
