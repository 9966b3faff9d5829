"""Seeded plants, tables and studies of any size."""

import tomllib

import numpy as np
from common import ROOT, YEH, Json, yeh

CLASSES = ("C16/20", "C20/25", "C25/30", "C30/37", "C35/45")
CEMENTS = ("CEM I 42.5 R", "CEM I 52.5 N", "CEM II/A-LL 42.5 N", "CEM II/B-S 42.5 N", "CEM III/A 42.5 N")
STONES = ([2, 5], [2, 8], [4, 8], [4, 16], [8, 16], [5, 11], [11, 16])
NO_RECIPE: Json = {"recipe": None}


def job(materials: int, random: np.random.Generator) -> Json:
    """A C30/37 from the sample plant at other prices, grown to so many materials, with a recipe to check."""
    plant = tomllib.loads((ROOT / "specs" / "sample-plant.toml").read_text(encoding="utf-8"))["materials"]
    kinds: list[Json] = [
        {"kind": "cement", "density": 3100, "price": 150},
        {"kind": "fly_ash", "density": 2250, "price": 55, "least": 30},
        {"kind": "slag", "density": 2900, "price": 95, "least": 30},
        {"kind": "water_reducer", "density": 1080, "price": 1400, "max_dose": 1.2, "water_reduction": 22},
        *({"kind": "sand", "size": [0, size], "density": 2640, "price": 13, "least": 80} for size in (1, 2, 4)),
        *({"kind": "coarse", "size": size, "density": 2700, "price": 21, "least": 80} for size in STONES),
    ]
    while len(plant) < materials:
        plant[f"extra_{len(plant)}"] = kinds[random.integers(len(kinds))] | {"co2": 20}
    for material in plant.values():
        material["price"] *= random.uniform(0.8, 1.25)
    return {
        "concrete": {"class": "C30/37", "exposure": ["XC4"]},
        "limits": {"bins": {"max": 3}} if materials > 20 else {},
        "materials": plant,
        "recipe": {"cem_i": 335, "ash": 60, "water": 168, "sand": 735, "gravel_16": 1040, "pce": 4.5},
    }


def unlike(materials: int, random: np.random.Generator) -> Json:
    """As `job`, but with a cement in every eight materials, and no two of them alike."""
    made = job(materials, random)
    extra = [material for name, material in made["materials"].items() if name.startswith("extra_")]
    for index, material in enumerate(extra):
        if index % 8 == 0:
            material.clear()
            material |= {"kind": "cement", "density": 3100, "price": 150 * random.uniform(0.8, 1.25), "co2": 800}
        if material["kind"] == "cement":
            material["type"] = random.choice(CEMENTS)
        elif material["kind"] == "water_reducer":
            material["water_reduction"] = random.uniform(12, 30)
        elif "size" in material:
            material["shape"] = random.choice(["rounded", "crushed"])
        material["density"] *= random.uniform(0.97, 1.02)
    return made


def quotes(plant: Json, count: int, random: np.random.Generator) -> list[Json]:
    """Brief requests for any class, with every price up or down by a tenth at most."""
    return [
        {
            "brief": True,
            "concrete": {"class": random.choice(CLASSES)},
            "materials": {name: {"price": own["price"] * random.uniform(0.9, 1.1)} for name, own in plant.items()},
        }
        for _ in range(count)
    ]


def table(rows: int, random: np.random.Generator) -> str:
    """Rows of Yeh's data with their masses and strengths jittered, as CSV."""
    results = np.column_stack(yeh())
    results = results[random.integers(len(results), size=rows)]
    jitter = random.normal(1, 0.01, results.shape)
    jitter[:, 7] = 1
    header = YEH.read_text(encoding="utf-8").partition("\n")[0]
    return "\n".join([header, *(",".join(f"{cell:.4g}" for cell in row) for row in results * jitter)])


def register(rows: int, random: np.random.Generator) -> str:
    """A year of 40 mixes, each sample with two cubes at 7 days and two at 28, as CSV."""
    days = np.datetime64("2026-01-01") + np.arange(rows) * 365 // rows
    lines = ["date,ticket,mix,class,cement,water,sand,gravel,7 d cube 1,7 d cube 2,28 d cube 1,28 d cube 2"]
    for ticket, (day, mix) in enumerate(zip(days, random.integers(40, size=rows), strict=True)):
        cement = 250 + 4 * mix
        mean = 30 * (cement / 170 - 0.5) + random.normal(0, 3)
        cubes = ",".join(f"{share * mean + random.normal(0, 0.7):.1f}" for share in (0.7, 0.7, 1, 1))
        lines.append(f"{day},{ticket},M{mix},{CLASSES[mix // 8]},{cement},170,{1080 - cement},1070,{cubes}")
    return "\n".join(lines)


def sweep(cases: int) -> Json:
    prices = {"from": 100, "to": 200, "step": 100 / (cases // 10 - 1)}
    return {"vary": {"materials.ash.price": list(range(30, 130, 10)), "materials.cem_i.price": prices}}


def risk(samples: int) -> Json:
    return {"risk": {"samples": samples, "prices": {"ash": {"std_dev": 15}, "cem_i": {"std_dev": 20}}}}


def order_book(count: int, random: np.random.Generator) -> Json:
    products = [
        {"volume": random.uniform(50, 950), "class": random.choice(CLASSES), "slump": random.uniform(30, 150)}
        | {"exposure": random.choice(["X0", "XC1", "XC3", "XC4"])}
        for _ in range(count)
    ]
    return {"order_book": {"products": products, "supply": {"ash": 20 * count, "ggbs": 10 * count}}}


def families(count: int, random: np.random.Generator) -> Json:
    """Each has eight products."""
    products = [
        {"name": f"F{index}", "family": f"F{index}", "class": CLASSES[1:], "consistency": ["S2", "S3"]}
        | {"volume": random.uniform(50, 950), "exposure": random.choice(["X0", "XC1"])}
        for index in range(count)
    ]
    return {"catalogue": {"products": products}}


def silos(kind: str, count: int, random: np.random.Generator) -> Json:
    """For a study of the kind `stock` or `offers`."""
    return {kind: {"silos": 2, "bins": 3, "products": order_book(count, random)["order_book"]["products"]}}


def recipes(count: int, random: np.random.Generator) -> str:
    """Rich recipes for the sample plant, as CSV."""
    lines = ["mix,volume,class,exposure,consistency,cem_i,ash,water,sand,gravel_8,gravel_16,pce"]
    for mix in range(count):
        cement = round(290 + 25 * (mix % 5) + random.uniform(0, 20))
        masses = f"{cement},50,168,{round(715 - 0.85 * (cement - 340))},330,770,2.4"
        lines.append(f"M{mix},{random.integers(500, 9000)},{CLASSES[mix % 5]},XC1,S3,{masses}")
    return "\n".join(lines)


def samples(rows: int, mixes: int, random: np.random.Generator) -> str:
    """A year's cubes of those recipes, as CSV."""
    days = np.datetime64("2026-01-01") + np.arange(rows) * 365 // rows
    lines = ["ticket,date,mix,slump,7 day cube strength,28 day cube strength"]
    for ticket, (day, mix) in enumerate(zip(days, random.integers(mixes, size=rows), strict=True)):
        strength = 42 + 4 * (mix % 5) + random.normal(0, 3)
        lines.append(f"{ticket},{day},M{mix},{random.normal(125, 15):.0f},{0.7 * strength:.1f},{strength:.1f}")
    return "\n".join(lines)
