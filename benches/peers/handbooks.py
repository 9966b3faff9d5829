"""Puts our trial recipes beside those of ACI 211.1 and IS 10262, and beside what producers batch.

benches/run peers/handbooks.py [--all]
"""

import argparse
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from common import Json, designs

NOTABLE = 0.15

# ACI 211.1-91: water for angular aggregate by size, slump and air; and w/c by mean cylinder strength.
ACI_SIZES = (9.5, 12.5, 19.0, 25.0, 37.5)
ACI_WATER = {
    (40, False): (207, 199, 190, 179, 166),
    (90, False): (228, 216, 205, 193, 181),
    (150, False): (243, 228, 216, 202, 190),
    (40, True): (181, 175, 168, 160, 150),
    (90, True): (202, 193, 184, 175, 165),
    (150, True): (216, 205, 197, 184, 174),
}
ACI_LESS_IF_ROUNDED = {False: 18, True: 15}
ACI_MODERATE_AIR = (6.0, 5.5, 5.0, 4.5, 4.5)
ACI_MEANS = (20, 25, 30, 35, 40)
ACI_RATIOS = {False: (0.69, 0.61, 0.54, 0.47, 0.42), True: (0.60, 0.52, 0.45, 0.39, 0.34)}
ACI_CLASSES = (17, 21, 24, 28)
# ACI 301's margin for a plant without records, below 21 MPa and from there on.
ACI_MARGINS = (7.0, 8.3)

# IS 10262:2019: water at 50 mm of slump. Its w/c is read from a chart, so these jobs take IS 456's cap.
IS_WATER = {10: 208, 20: 186, 40: 165}
IS_LESS_IF_ROUNDED = 20
IS_LEAST_CEMENT_BY_SIZE = {10: 40, 20: 0, 40: -30}
IS_JOBS = (("M20", "mild", 0.55, 300), ("M25", "moderate", 0.50, 300), ("M30", "severe", 0.45, 320))
IS_MOST_CEMENT = 450

# The middle of ASTM C33's band, with a fineness modulus of 2.8. It lies in IS 383's zone II as well.
SAND = {"0.15": 5, "0.3": 18, "0.6": 42, "1.18": 68, "2.36": 88, "4.75": 98, "9.5": 100}

# NRMCA's industry-average mixes without fly ash: psi, cement and water. We take the first four as air-entrained.
NRMCA = ((2500, 255, 155), (3000, 288, 155), (4000, 365, 155), (5000, 456, 160), (6000, 481, 174), (8000, 567, 174))
# The water/cement ratios in a German ready-mix plant's list of sorts.
GERMAN_LIST = (("C8/10", 0.81), ("C12/15", 0.79), ("C16/20", 0.70), ("C20/25", 0.65), ("C25/30", 0.58))


@dataclass
class Case:
    family: str
    name: str
    cement: float
    water: float
    spec: Json


def job(concrete: Json, size: float, shape: str = "crushed", **more: Json) -> Json:
    stone = {
        "kind": "coarse",
        "density": 2.68,
        "price": 20,
        "shape": shape,
        "size": [4.75 if size > 10 else 2.36, size],
    }
    materials = {
        "cement": {"kind": "cement", "density": 3.15, "price": 150},
        "water": {"kind": "water", "density": 1.0, "price": 2},
        "sand": {"kind": "sand", "density": 2.64, "price": 15, "passing": SAND},
        "stone": stone,
        "entrainer": {"kind": "air_entrainer", "density": 1.02, "price": 1200},
    }
    return {"concrete": concrete | {"assurance": "trial"}, "materials": materials | more}


def published() -> Iterator[Case]:
    """The worked examples, with the masses that their sources print."""
    pound, family = 0.5933, "Worked examples"
    yield Case(family, "ACI 211.1 App. 2, 24 MPa", 292, 181, job({"mean_strength": 24, "slump": 90}, 37.5))
    concrete: Json = {"mean_strength": "3000 psi", "slump": 40, "air": 6}
    frost = job(concrete, 25) | {"limits": {"water_cement": {"max": 0.5}}}
    yield Case(family, "ACI 211.1 7.3, 3000 psi with air", 540 * pound, 270 * pound, frost)
    yield Case(
        family, "ACI, 4000 psi, 3/8 in", 675 * pound, 385 * pound, job({"mean_strength": 27.6, "slump": 75}, 9.5)
    )
    reducer = {"kind": "water_reducer", "density": 1.08, "price": 1500, "max_dose": 0.3, "water_reduction": 10}
    concrete = {"mean_strength": 43.5, "slump": 75, "air": 8}
    yield Case(family, "PCA EB001, 43.5 MPa with air", 435, 135, job(concrete, 25, "rounded", reducer=reducer))
    reducer |= {"density": 1.145, "max_dose": 1, "water_reduction": 23}
    concrete = {"class": "M40", "exposure": "severe", "slump": 75}
    yield Case(family, "IS 10262 Annex A, M40", 412, 148, job(concrete, 20, reducer=reducer))


def aci() -> Iterator[Case]:
    for ((slump, with_air), waters), shape in itertools.product(ACI_WATER.items(), ("crushed", "rounded")):
        for size, water, air in zip(ACI_SIZES, waters, ACI_MODERATE_AIR, strict=True):
            water -= ACI_LESS_IF_ROUNDED[with_air] if shape == "rounded" else 0
            for strength in ACI_CLASSES:
                ratio = float(np.interp(strength + ACI_MARGINS[strength >= 21], ACI_MEANS, ACI_RATIOS[with_air]))
                concrete = {"class": f"{strength} MPa", "slump": slump} | ({"air": air} if with_air else {})
                name = f"{strength} MPa, slump {slump}, {size} mm {shape}"
                yield Case(
                    "ACI 211.1" + ", with air" * with_air, name, water / ratio, water, job(concrete, size, shape)
                )


def indian() -> Iterator[Case]:
    grid = itertools.product(IS_JOBS, IS_WATER, (40, 75, 125), ("crushed", "rounded"))
    for (grade, exposure, ratio, least), size, slump, shape in grid:
        water = (IS_WATER[size] - IS_LESS_IF_ROUNDED * (shape == "rounded")) * (1 + 0.03 * (slump - 50) / 25)
        cement = max(water / ratio, least + IS_LEAST_CEMENT_BY_SIZE[size])
        if cement <= IS_MOST_CEMENT:
            spec = job({"class": grade, "exposure": exposure, "slump": slump}, size, shape)
            yield Case("IS 10262", f"{grade}, slump {slump}, {size} mm {shape}", cement, water, spec)


def market() -> None:
    """Neither source names its materials, so these are ordinary ones of each country."""
    plasticiser = {"kind": "water_reducer", "density": 1.15, "price": 700, "max_dose": 0.8, "water_reduction": 10}
    high_range = {"kind": "water_reducer", "density": 1.07, "price": 4400, "max_dose": 0.7, "water_reduction": 25}
    cement = {"kind": "cement", "type": "CEM II/A-LL 32.5 R", "density": 3.05, "price": 135}
    american = [
        job({"class": f"{psi} psi", "slump": 100} | ({"air": 6} if psi <= 5000 else {}), 25, reducer=high_range)
        for psi, _, _ in NRMCA
    ]
    german = [
        job(
            {"class": name, "standard": "DIN 1045-2", "consistency": "F3"},
            16,
            "rounded",
            cement=cement,
            reducer=plasticiser,
        )
        for name, _ in GERMAN_LIST
    ]
    binders = [design["recipe"][0]["kg"] / mix[1] - 1 for design, mix in zip(designs(american), NRMCA, strict=True)]
    ratios = [design["water_cement"] / sort[1] - 1 for design, sort in zip(designs(german), GERMAN_LIST, strict=True)]
    for title, offs in (("NRMCA, binder", binders), ("German list, w/c", ratios)):
        print(f"{title:<22}{', '.join(f'{off:+.0%}' for off in offs)}; median size {np.median(np.abs(offs)):.0%}")


def differences(case: Case, design: Json) -> tuple[float, float] | None:
    kg = {line["id"]: line["kg"] for line in design["recipe"]}
    return (kg["cement"] / case.cement - 1, kg["water"] / case.water - 1) if kg else None


def describe(case: Case, design: Json) -> str:
    handbook = f"{case.family:<20}{case.name:<38}cement {case.cement:3.0f}, water {case.water:3.0f}"
    if (off := differences(case, design)) is None:
        return f"{handbook}; refused: {'; '.join(remedy['change'] for remedy in design['remedies'][:3])}"
    binding = [each["name"] for each in design["limits"] if each["binding"] and each["min"] != each["max"]]
    return f"{handbook}; ours {off[0]:+4.0%}, {off[1]:+4.0%}; on {', '.join(binding)}"


def summarise(title: str, results: list[tuple[Case, Json]]) -> str:
    offs = np.array([off for case, design in results if (off := differences(case, design))])
    refused = [design for _, design in results if not design["recipe"]]
    mended = sum(any("superplasticiser" in remedy["change"] for remedy in design["remedies"]) for design in refused)
    spreads = [f"{np.median(each):+.0%} ({each.min():+.0%} to {each.max():+.0%})" for each in offs.T]
    lower, higher = np.sum(offs.min(axis=1) < -NOTABLE), np.sum(offs.max(axis=1) > NOTABLE)
    return (
        f"{title:<22}{len(results):3} jobs: cement {spreads[0]}, water {spreads[1]}; {lower} notably lower, "
        f"{higher} higher; {len(refused)} refused, {mended} of them mended by a superplasticiser"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="list every job, not only those that differ by over 15 %%")
    list_all = parser.parse_args().all
    examples, grid = list(published()), [*aci(), *indian()]
    results = list(zip(examples + grid, designs([case.spec for case in examples + grid]), strict=True))
    for case, design in results:
        off = differences(case, design)
        if list_all or case in examples or off is None or max(map(abs, off)) > NOTABLE:
            print(describe(case, design))

    print()
    results = results[len(examples) :]
    for family in dict.fromkeys(case.family for case in grid):
        print(summarise(family, [each for each in results if each[0].family == family]))
    for low, high in itertools.pairwise((0.0, 0.505, 0.57, 1.0)):
        band = [each for each in results if low < each[0].water / each[0].cement <= high]
        print(summarise(f"w/c {low:.2f} to {high:.2f}", band))
    market()


if __name__ == "__main__":
    main()
