"""How the time of a proof grows with neurons, layers, materials and doubts. Draws docs/growth.svg."""

import statistics
from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from common import ROOT, Json, solve
from generate import deep, doubted, wide

Maker = Callable[[int, float, np.random.Generator], Json]

STRENGTHS = np.linspace(25, 60, 8)
STUDIES: dict[str, tuple[list[int], Maker]] = {
    "neurons in one layer": (
        [8, 16, 32, 64, 128],
        lambda size, strength, random: wide("", strength, random, neurons=size),
    ),
    "layers of 8 neurons": ([1, 2, 3, 4, 5, 6], lambda size, strength, random: deep("", strength, random, [8] * size)),
    "materials": ([4, 7, 12, 20, 30], lambda size, strength, random: wide("", strength, random, materials=size)),
    "materials with a doubt each": (
        [7, 12, 20, 30],
        lambda size, strength, random: doubted("", strength, random, size),
    ),
}


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "growth"})
    figure, panels = plt.subplots(1, len(STUDIES), figsize=(11, 2.8), sharey=True, layout="constrained")
    for panel, (title, (sizes, make)) in zip(panels, STUDIES.items(), strict=True):
        medians, worst = [], []
        for size in sizes:
            random = np.random.default_rng(1)
            answers = solve([make(size, strength, random) for strength in STRENGTHS])
            proven = sum(answer["status"] in ("optimal", "infeasible") for answer in answers)
            times = [1e3 * answer["seconds"] for answer in answers]
            medians.append(statistics.median(times))
            worst.append(max(times))
            nodes = statistics.median(answer["nodes"] for answer in answers)
            print(
                f"{size} {title}: median {medians[-1]:.3f} ms, worst {worst[-1]:.3f} ms, "
                f"{nodes:g} nodes, {proven} of {len(answers)} proven"
            )
        panel.plot(sizes, medians, "o-", label="median")
        panel.plot(sizes, worst, "o--", label="worst of 8")
        panel.set(xlabel=title, yscale="log", xticks=sizes)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("ms to a proof")
    panels[0].legend()
    figure.savefig(ROOT / "docs" / "growth.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
