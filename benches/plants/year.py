"""Runs made-up producers through a year with the book, by the command line, and judges them by the truth.

    benches/run plants/year.py [path | year] [PLANTS] [--keep FOLDER]

path  The plant starts from rich recipes with three results each. Its saving is set against that of a design which
      knows 1000 results of mixes of every kind.
year  It starts from an empty folder with two rounds of six trials, and meets a new sand in week 18, a cement
      that loses 10 % in week 30, and a cement that costs 15 % more from week 40. Only the sand is announced, in
      time for three trials.

Either adds its results each week. It revises for the coming temperature every fourth week. In any other week in
which `control` warns, it revises only what must change. Its operator adds water to a batch that is too stiff.
"""

import argparse
import csv
import math
import tempfile
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from random import Random
from statistics import NormalDist, fmean

from common import Json, mixwright, mixwright_json
from producers import AMERICAN, BRITISH, NEW_SAND, PRECAST, Laws, Masses, Producer, Product

WEEKS = 52
NEW_SAND_WEEK = 18
SAMPLES_A_WEEK = 15
FIRST_DAY = date(date.today().year - 1, 1, 1)


@dataclass
class Week:
    """The truth about one week's production, by volume."""

    cost: float
    cost_at_the_start: float  # of the first recipes, at this week's prices
    failing: float
    failing_at_the_start: float  # what the first recipes would do this week
    slump_squared: float


@dataclass
class Year:
    weeks: list[Week]
    conformity: tuple[int, int]
    revisions: float  # of a recipe


class Works:
    def __init__(self, producer: Producer, seed: int, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.producer, self.folder, self.plant = producer, folder, folder / "plant.toml"
        self.laws = Laws(producer, Random(f"{producer.name} {seed}"))
        self.random, self.tickets, self.stock = Random(seed), 0, list(producer.materials)
        self.curing: list[tuple[int, Json]] = []
        self.write_plant()

    def write_plant(self) -> None:
        lines = [self.producer.head, "book = 'plant.db'", "[materials]"]
        for name, own in self.laws.materials.items():
            keys = f"kind = '{own.kind}', density = '{own.density} kg/m3', price = {own.price}, per = 't'"
            more = [f"co2 = {own.co2}", own.keys, "" if name in self.stock else "max = 0"]
            lines.append(f"{name} = {{ {', '.join([keys, *filter(None, more)])} }}")
        self.plant.write_text("\n".join(lines))

    def spec(self, name: str, *lines: str) -> Path:
        (self.folder / name).write_text("\n".join(["materials = 'plant.toml'", self.producer.job, *lines]))
        return self.folder / name

    def job_keys(self, product: Product) -> list[str]:
        keys = [f"class = '{product.strength_class}'", f"exposure = '{product.exposure}'"]
        keys += [f"slump = '{product.slump} mm'"]
        if product.release:
            keys += [f"second_strength = {{ age = 1, class = '{product.release} MPa cube' }}"]
        return [f"concrete.{key}" for key in keys]

    def catalogue(self) -> Path:
        each = (
            f"{{ name = '{own.code}', volume = '{own.volume} m3', {', '.join(self.job_keys(own))} }}"
            for own in self.producer.products
        )
        return self.spec("catalogue.toml", f"study.catalogue.products = [{', '.join(each)}]")

    def approve(self, spec: Path, day: int, *flags: object) -> Json:
        approved: Json = mixwright_json("book", "approve", spec, "--from", on(day), "--by", "QC", *flags)
        return approved

    def approve_catalogue(self, warm_as_on: int) -> None:
        self.approve(self.catalogue(), 0, "--set", f"concrete.temperature={self.laws.celsius(warm_as_on):.0f} C")

    def approve_recipe(self, product: Product, masses: Masses) -> None:
        recipe = (f"recipe.{name} = '{kg} kg/m3'" for name, kg in masses.items())
        spec = self.spec("recipe.toml", *self.job_keys(product), *recipe)
        approved = self.approve(spec, 0, "--code", product.code, "--yearly-volume", f"{product.volume} m3")
        assert not approved["refused"], approved

    def recipes(self, day: int) -> dict[str, Masses]:
        listed = mixwright_json("book", "recipes", self.plant, "--on", on(day))["recipes"]
        return {each["code"]: each["recipe"] for each in listed}

    def batched(self, recipe: Masses, slump: float, celsius: float) -> Masses:
        return recipe | {"water": max(recipe["water"], self.laws.demand(recipe, slump, celsius))}

    def cast(self, product: Product, recipe: Masses, day: int, code: str | None) -> None:
        """A trial has no code, and is made at 20 °C. Each result is reported once its specimens are due."""
        laws, gauss, is_us = self.laws, self.random.gauss, self.producer.is_us
        celsius = laws.celsius(day) + gauss(0, 1.5) if code else 20
        masses = self.batched(recipe, product.slump + gauss(-10, 12), celsius)
        # Where only the code is kept, the slump is taken before water is added.
        weighed = {} if is_us and code else masses
        slump = max(laws.slump(weighed or recipe, celsius) + gauss(0, 12), 5)
        self.tickets += 1
        row: Json = {"ticket": self.tickets, "date": on(day), "mix": code or ""}
        if is_us:
            row |= {f"{name} (lb/yd3)": round(kg / 0.593276, 2) for name, kg in weighed.items()}
            row |= {"slump (in)": round(slump / 25.4 * 4) / 4, "concrete temperature (F)": round(1.8 * celsius + 32)}
            row |= {"air (%)": round(1.5 + product.air + gauss(0, 0.3), 1)}
        else:
            row |= {name: round(kg, 2) for name, kg in weighed.items()}
            row |= {"slump (mm)": round(slump), "concrete temperature": round(celsius)}
        luck = gauss(0, 1)
        for age in (self.producer.early_age, 28):
            mean = laws.strength(masses, product.air, day, celsius, age)
            result = mean + laws.std_dev(mean) * (0.8 * luck + 0.6 * gauss(0, 1))
            header, value = ("cylinder strength (psi)", round(145.04 * result)) if is_us else ("cube strength", result)
            row = row | {f"{age} day {header}": round(value, 1)}
            self.curing.append((day + age, row))

    def report(self, day: int) -> None:
        rows = {row["ticket"]: row for due, row in self.curing if due <= day}
        self.curing = [each for each in self.curing if each[0] > day]
        if not rows:
            return
        with (self.folder / "week.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list({header: 0 for row in rows.values() for header in row}))
            writer.writeheader()
            writer.writerows(rows.values())
        added = mixwright_json("book", "add", self.plant, self.folder / "week.csv", "--moisture", 0)
        assert added["taken"] and not added["left_out"], added

    def start_rich(self) -> None:
        recipes = [(product, self.laws.rich_recipe(product)) for product in self.producer.products]
        for day, (product, recipe) in enumerate(3 * recipes, -50):
            self.cast(product, recipe, day, None)
        self.report(0)
        for product, recipe in recipes:
            self.approve_recipe(product, recipe)

    def cast_trials(self, day: int, *flags: object) -> None:
        for batch in mixwright_json("trials", self.catalogue(), *flags)["batches"]:
            recipe = {line["id"]: line["kg"] for line in batch["recipe"]}
            product = next(own for own in self.producer.products if own.code == batch["product"])
            self.cast(product, recipe, day, None)

    def start_with_trials(self) -> None:
        for day in (-60, -30):
            self.cast_trials(day, "--count", 6)
            self.report(day + 28)
        self.approve_catalogue(14)
        made = self.recipes(0)
        for product in self.producer.products:
            if product.code not in made:
                self.approve_recipe(product, self.laws.rich_recipe(product))

    def revise(self, day: int, *keys: str) -> None:
        """What cannot be assured within the usual change is changed further."""
        replaced = "" if "sand" in self.stock else "sand = 'pit'"
        keys += (f"study.revise.replace = {{ {replaced} }}",)
        keys += (f"concrete.temperature = '{self.laws.celsius(day + 14):.0f} C'",)
        spec = self.spec("revise.toml", *keys)
        rows = mixwright_json("study", spec)["rows"]
        self.approve(spec, day)
        if stuck := [row["name"] for row in rows if row["status"] == "stuck"]:
            wider = self.spec("wider.toml", *keys, "limits.change.max = 25")
            self.approve(wider, day, "--code", ",".join(stuck))

    def is_warned(self, day: int) -> bool:
        control = mixwright_json("control", self.plant)
        lately = [each for mix in control["mixes"] for each in mix["forecasts"] if each["warning"]]
        falls = [each for each in control["drifts"] if each["direction"] == "down" and not each["end"]]
        return bool(lately) or any(each["start"] >= str(on(day - 42)) for each in falls)

    def meet_events(self, week: int) -> None:
        materials = self.laws.materials
        if week == 13:
            materials["pit"] = replace(NEW_SAND, price=materials["sand"].price, keys=materials["sand"].keys)
            self.write_plant()
            self.cast_trials(7 * week, "--count", 3, "--set", "materials.sand.max=0", "--set", "materials.pit.max=2000")
        if week == NEW_SAND_WEEK:
            self.stock = [name for name in materials if name != "sand"]
        if week == 30:
            self.laws.fall = 0.1
        if week == 40:
            materials["cement"] = replace(materials["cement"], price=1.15 * materials["cement"].price)
        self.write_plant()

    def with_todays_sand(self, recipe: Masses) -> Masses:
        """A recipe that was not revised gets the new sand all the same."""
        return {"pit" if name == "sand" and name not in self.stock else name: kg for name, kg in recipe.items()}

    def judge(self, recipes: dict[str, Masses], first: dict[str, Masses], day: int) -> Week:
        laws, products, celsius = self.laws, self.producer.products, self.laws.celsius(day)

        def failing(product: Product, recipe: Masses) -> float:
            masses = self.batched(recipe, product.slump - 10, celsius)
            means = (laws.strength(masses, product.air, day, celsius, age) for age in (28, 1))
            limits = (product.characteristic, product.release)
            return max(NormalDist(mean, laws.std_dev(mean)).cdf(low) for mean, low in zip(means, limits, strict=True))

        each = [
            (
                laws.cost(recipes[own.code]),
                laws.cost(first[own.code]),
                failing(own, recipes[own.code]),
                failing(own, self.with_todays_sand(first[own.code])),
                (laws.slump(recipes[own.code], celsius) - own.slump) ** 2,
            )
            for own in products
        ]
        return Week(*(fmean(column, [own.volume for own in products]) for column in zip(*each, strict=True)))

    def run(self, has_events: bool) -> Year:
        weeks, first, products = [], self.recipes(0), self.producer.products
        for week in range(WEEKS):
            day = 7 * week
            self.report(day)
            if has_events:
                self.meet_events(week)
            if has_events and week == NEW_SAND_WEEK or week > 0 and week % 4 == 0:
                self.revise(day)
            elif week > 4 and self.is_warned(day):
                self.revise(day, "study.revise.least_saving = 1000")
            recipes = {code: self.with_todays_sand(recipe) for code, recipe in self.recipes(day).items()}
            for product in self.random.choices(products, [own.volume for own in products], k=SAMPLES_A_WEEK):
                self.cast(product, recipes[product.code], day + self.random.randrange(5), product.code)
            weeks.append(self.judge(recipes, first, day + 2))
        revisions = mixwright_json("book", "recipes", self.plant, "--all")["recipes"]
        return Year(weeks, self.conformity(), len(revisions) / len(products) - 1)

    def conformity(self) -> tuple[int, int]:
        """How many of the year's means of results failed their standard's criterion, and how many there were."""
        mixes = mixwright_json("control", self.plant, "--production", "continuous")["mixes"]
        means = [each for mix in mixes for each in mix["verdicts"] if each["criterion"] != "single"]
        return sum(each["failed"] for each in means), sum(each["comparisons"] for each in means)

    def face_an_auditor(self) -> None:
        for product in self.producer.products:
            page = mixwright("check", self.plant, "--recipe", product.code, "--format", "submittal")
            (self.folder / f"{product.code}.html").write_text(page)

    def informed_cost(self) -> float:
        """Of the catalogue at the temperature of the last revision, once the book has mixes of every kind."""
        between, products = self.random.uniform, self.producer.products
        for sample in range(1000):
            product = self.random.choice(products)
            shares = {name: between(0, 2.2 * share) for name, share in self.producer.additions.items()}
            recipe = self.laws.recipe(product, between(220, 460), shares, between(0.2, 1.2), between(0.38, 0.48))
            self.cast(product, recipe, sample // 3, None)
        self.report(400)
        self.approve_catalogue(350)
        recipes = self.recipes(0)
        return self.judge(recipes, recipes, 350).cost


def on(day: int) -> date:
    return FIRST_DAY + timedelta(day)


def summary(years: list[Year]) -> str:
    plants = [year.weeks for year in years]
    failed, means = map(sum, zip(*(year.conformity for year in years), strict=True))
    weeks = [week for plant in plants for week in plant]
    months = [fmean(week.failing for plant in plants for week in plant[at : at + 4]) for at in range(0, WEEKS, 4)]
    savings = (fmean(1 - each.cost / each.cost_at_the_start for each in own) for own in (weeks, last(years)))
    return (
        "saves {:.1%} over the year and {:.1%} at its end; ".format(*savings)
        + f"{fmean(week.failing for week in weeks):.1%} fail, {max(months):.1%} in the worst month "
        + f"({1 + months.index(max(months))} of 13), "
        + f"and {fmean(week.failing_at_the_start for week in weeks):.1%} would without revising; "
        + f"slump off by {math.sqrt(fmean(week.slump_squared for week in weeks)):.0f} mm; "
        + f"{failed} of {means} means fail; {fmean(year.revisions for year in years):.0f} revisions of a recipe"
    )


def last(years: list[Year]) -> list[Week]:
    return [year.weeks[-1] for year in years]


def follow_the_path(producer: Producer, count: int, folder: Path) -> str:
    plants, possible = [], 0.0
    for seed in range(count):
        works = Works(producer, seed, folder / f"path-{seed}")
        works.start_rich()
        plants.append(works.run(has_events=False))
        informed = Works(producer, seed, folder / f"informed-{seed}").informed_cost()
        possible += plants[-1].weeks[-1].cost_at_the_start - informed
    made = sum(week.cost_at_the_start - week.cost for week in last(plants))
    return f"{summary(plants)}; {made / possible:.0%} of the informed saving"


def live_a_year(producer: Producer, count: int, folder: Path) -> str:
    plants = []
    for seed in range(count):
        works = Works(producer, seed, folder / f"year-{seed}")
        works.start_with_trials()
        plants.append(works.run(has_events=True))
        works.face_an_auditor()
    return summary(plants)


def main() -> None:
    parts = {"path": follow_the_path, "year": live_a_year}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=list(parts))
    parser.add_argument("plants", nargs="?", type=int, default=6)
    parser.add_argument("--keep", type=Path, help="a new folder for the plants' files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in [arguments.part] if arguments.part else parts:
            for producer in (BRITISH, AMERICAN, PRECAST):
                folder = (arguments.keep or Path(scratch)) / producer.name.split()[0].lower()
                print(f"{part}, {producer.name}: {parts[part](producer, arguments.plants, folder)}", flush=True)


if __name__ == "__main__":
    main()
