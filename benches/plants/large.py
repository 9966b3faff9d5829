"""Times the command line on a large book and on large catalogues.

    benches/run plants/large.py [SAMPLES]

Each time is a median over whole processes: by the clock, and of the processor on all cores together.
"""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from pathlib import Path
from random import Random
from resource import RUSAGE_CHILDREN, getrusage

from common import ROOT, Json, mixwright, mixwright_json

CLASSES = ("C16/20", "C20/25", "C25/30", "C30/37", "C35/45")
RECIPES = "mix,class,exposure,consistency,volume,cem_i,ash,water,sand,gravel_8,gravel_16,pce"
SAMPLES_A_DAY = 50
ROUNDS = 5
CEMENTS = {"CEM I 42.5 R": 150, "CEM I 52.5 N": 162, "CEM II/A-LL 42.5 N": 140, "CEM II/B-S 42.5 N": 138}
CEMENTS |= {"CEM III/A 42.5 N": 135, "CEM I 42.5 N-SR 3": 165}
ADDITIONS = [("fly_ash", 50, 2250), ("fly_ash", 55, 2300), ("slag", 95, 2900), ("slag", 90, 2880)]
ADDITIONS += [("filler", 35, 2700), ("silica_fume", 450, 2200)]


def timed(*arguments: object) -> tuple[float, float]:
    processor, clock = sum(getrusage(RUSAGE_CHILDREN)[:2]), time.perf_counter()
    mixwright(*arguments)
    return time.perf_counter() - clock, sum(getrusage(RUSAGE_CHILDREN)[:2]) - processor


def report(name: str, times: Iterable[tuple[float, float]]) -> None:
    clock, processor = (1000 * statistics.median(own) for own in zip(*times, strict=True))
    print(f"{name:<40}{clock:8.0f} ms, processor {processor:.0f} ms", flush=True)


def written(path: Path, header: str, row: Callable[[int], str], numbers: Iterable[int]) -> Path:
    path.write_text("\n".join([header, *map(row, numbers)]))
    return path


def recipe(number: int) -> str:
    """Five grades, each richer from one round of them to the next."""
    cement = 240 + 30 * (number % 5) + number // 5 % 40
    return f"R{number},{CLASSES[number % 5]},XC1,S3,1000,{cement},60,168,{1022 - 0.85 * cement:.0f},290,770,2.4"


def book(folder: Path, count: int, random: Random) -> None:
    def sample(ticket: int) -> str:
        mix, day = random.randrange(10), date(2020, 1, 1) + timedelta(2000 * ticket // count)
        late = (34 + 6.5 * (mix % 5)) * random.gauss(1, 0.07)
        return f"{ticket},{day},W{ticket % 3},R{mix},{random.randint(100, 150)},{0.72 * late:.1f},{late:.1f}"

    def add(tickets: range) -> tuple[float, float]:
        header = "ticket,date,works,mix,slump,cube strength 7 d,cube strength 28 d"
        return timed("book", "add", plant, written(folder / "cubes.csv", header, sample, tickets))

    plant = folder / "plant.toml"
    plant.write_text("book = 'plant.db'\n" + (ROOT / "specs" / "sample-plant.toml").read_text())
    mixwright("book", "add", plant, written(folder / "recipes.csv", RECIPES, recipe, range(10)))
    report(f"Adding {count} samples", [add(range(count))])
    design = ("design", plant, "--class", "C30/37")
    days = (range(count + SAMPLES_A_DAY * day, count + SAMPLES_A_DAY * (day + 1)) for day in range(ROUNDS))
    rounds = [(add(day), timed(*design), timed(*design)) for day in days]
    for name, times in zip(("Adding a day", "Calibrating again", "A design"), zip(*rounds, strict=True), strict=True):
        report(name, times)

    written(folder / "many.csv", RECIPES, recipe, range(500))
    (folder / "revise.toml").write_text("materials = 'plant.toml'\nstudy.revise.recipes = 'many.csv'")
    report("Revising 500 recipes", (timed("study", folder / "revise.toml") for _ in range(ROUNDS)))


def market(random: Random) -> Json:
    """12 powders and 8 aggregates, for 150 products that want more than four of each."""
    offered: list[Json] = [{"kind": "cement", "type": name, "price": price} for name, price in CEMENTS.items()]
    offered = [own | {"density": 3050} for own in offered]
    offered += [{"kind": kind, "price": price, "density": density} for kind, price, density in ADDITIONS]
    offered += [{"kind": "sand", "size": [0, size], "price": 13, "density": 2630} for size in (1, 2, 4)]
    stones = ([2, 8], [4, 8], [8, 16], [4, 16], [16, 22])
    offered += [{"kind": "coarse", "size": size, "price": 20, "density": 2670} for size in stones]
    offered += [{"kind": "water", "price": 2, "density": 1000}]
    offered += [{"kind": "water_reducer", "price": 1500, "density": 1080, "max_dose": 1.2, "water_reduction": 25}]
    priced = {f"m{at}": own | {"price": own["price"] * random.uniform(0.85, 1.15)} for at, own in enumerate(offered)}
    kinds = itertools.product(CLASSES, ("X0", "XC2", "XC4", "XD1", "XA2"), ("S2", "S3", "S4"), (8, 16, 22))
    products = [
        dict(zip(("class", "exposure", "consistency", "max_aggregate"), kind, strict=True))
        | {"volume": random.uniform(100, 9000)}
        for kind in random.sample(list(kinds), 150)
    ]
    return {"materials": priced, "study": {"stock": {"silos": 4, "bins": 4, "products": products}}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", nargs="?", type=int, default=100_000)
    samples, random = parser.parse_args().samples, Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        book(Path(scratch), samples, random)
        spec = Path(scratch) / "stock.json"
        for _ in range(3):
            spec.write_text(json.dumps(market(random)))
            found = mixwright_json("study", spec)["summary"]
            report(f"Choosing the stock, {found['status']} to {found['gap']:.2%}", [timed("study", spec)])


if __name__ == "__main__":
    main()
