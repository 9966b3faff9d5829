"""Three made-up producers, and the true laws of their concrete, which no model is told."""

import math
from dataclasses import dataclass, field
from random import Random

Masses = dict[str, float]
POWDERS = ("cement", "fly_ash", "slag", "calcined_clay", "filler")


@dataclass(frozen=True)
class Material:
    kind: str
    density: float
    price: float  # of a tonne
    co2: float
    keys: str = ""
    worth: tuple[float, float] = (1, 1)  # the range of a powder's k-value, or of a sand's factor on strength
    thirst: float = 0  # litres for 100 kg


@dataclass(frozen=True)
class Product:
    code: str
    strength_class: str
    characteristic: float  # MPa on the producer's specimen
    exposure: str
    slump: float
    volume: float
    air: float = 0  # entrained, in points
    release: float = 0  # MPa after a day


@dataclass(frozen=True)
class Producer:
    name: str
    head: str  # of its plant file
    job: str  # what all its jobs share
    materials: dict[str, Material]
    products: list[Product]
    additions: Masses  # the shares of the powder in its old recipes
    stones: Masses
    climate: tuple[float, float]  # the fresh concrete's mean °C, and its swing
    early_age: int = 7
    carbon_price: float = 0
    is_us: bool = False  # and then its register has codes in place of batch weights


WATER = Material("water", 1000, 2, 0.3)
NEW_SAND = Material("sand", 2630, 17, 4, "size = [0, 4]", worth=(0.95, 1), thirst=0.8)
REDUCER = "max_dose = 1.2, water_reduction = 26, solids = 30"

BRITISH = Producer(
    "British ready-mix",
    "currency = 'GBP'",
    "concrete.standard = 'BS 8500'",
    {
        "cement": Material("cement", 3120, 155, 840, "type = 'CEM I 52.5 N'"),
        "ggbs": Material("slag", 2900, 112, 155, worth=(0.7, 1.0)),
        "water": WATER,
        "reducer": Material("water_reducer", 1070, 1300, 1500, REDUCER),
        "sand": Material("sand", 2620, 20, 5, "size = [0, 4]"),
        "small": Material("coarse", 2690, 25, 5, "size = [4, 10], shape = 'crushed'"),
        "large": Material("coarse", 2700, 22, 5, "size = [10, 20], shape = 'crushed'"),
    },
    [
        Product("GEN3", "C16/20", 20, "GEN3", 125, 8000),
        Product("RC30", "C25/30", 30, "RC25/30", 125, 14000),
        Product("RC35", "C28/35", 35, "RC28/35", 125, 18000),
        Product("RC37", "C30/37", 37, "RC30/37", 180, 6000),
        Product("RC50", "C40/50", 50, "RC40/50", 125, 4000),
    ],
    {"ggbs": 0.3},
    {"small": 0.3, "large": 0.7},
    (15, 7),
)
AMERICAN = Producer(
    "US producer",
    "currency = 'USD'\nunits = 'us'",
    "units = 'us'",
    {
        "cement": Material("cement", 3100, 190, 850, "type = 'Type IL'"),
        "ash": Material("fly_ash", 2380, 85, 15, "type = 'Class F'", (0.3, 0.7), -4),
        "water": WATER,
        "reducer": Material("water_reducer", 1070, 2800, 1880, REDUCER),
        "aea": Material("air_entrainer", 1010, 1200, 530, "dose = 0.06"),
        "sand": Material("sand", 2630, 21, 4, "size = [0, 'No. 4']"),
        "small": Material("coarse", 2670, 29, 6, "size = ['No. 8', '3/8 in'], shape = 'crushed'"),
        "large": Material("coarse", 2680, 25, 6, "size = ['No. 4', '1 in'], shape = 'crushed'"),
    },
    [
        Product("3000N", "3000 psi", 20.7, "F0", 100, 12000),
        Product("4000N", "4000 psi", 27.6, "F0", 100, 18000),
        Product("4500A", "4500 psi", 31.0, "F2", 100, 12000, air=4.5),
        Product("5000N", "5000 psi", 34.5, "F0", 150, 6000),
        Product("6000N", "6000 psi", 41.4, "F0", 150, 2000),
    ],
    {"ash": 0.15},
    {"small": 0.15, "large": 0.85},
    (21, 9),
    is_us=True,
)
PRECAST = Producer(
    "Low-carbon precast",
    "currency = 'EUR'",
    "objective.carbon_price = 80",
    {
        "cement": Material("cement", 3130, 170, 860, "type = 'CEM I 52.5 R'"),
        "clay": Material("calcined_clay", 2600, 95, 270, worth=(0.7, 1.1), thirst=12),
        "limestone": Material("filler", 2700, 35, 30, worth=(0.1, 0.3)),
        "water": WATER,
        "reducer": Material("water_reducer", 1070, 1700, 1800, "max_dose = 1.5, water_reduction = 32, solids = 30"),
        "sand": Material("sand", 2640, 16, 4, "size = [0, 4]"),
        "small": Material("coarse", 2640, 22, 4, "size = [4, 8]"),
        "large": Material("coarse", 2640, 21, 4, "size = [8, 16]"),
    },
    [
        Product("Stairs", "C30/37", 37, "XC1", 180, 5000, release=8),
        Product("Walls", "C35/45", 45, "XC1", 180, 9000, release=10),
        Product("Beams", "C45/55", 55, "XC3", 180, 4000, release=14),
    ],
    {"clay": 0.12, "limestone": 0.06},
    {"small": 0.35, "large": 0.65},
    (20, 3),
    early_age=1,
    carbon_price=80,
)


@dataclass
class Laws:
    """One plant's truth. Strengths are in MPa on its specimen."""

    producer: Producer
    random: Random
    materials: dict[str, Material] = field(init=False)
    fall: float = 0  # the share of its strength that the cement has lost

    def __post_init__(self) -> None:
        between = self.random.uniform
        self.materials = dict(self.producer.materials)
        self.worth = {name: between(*own.worth) for name, own in (self.materials | {"pit": NEW_SAND}).items()}
        self.level = between(46, 60) * (0.72 if self.producer.is_us else 1.1 if self.producer.early_age == 1 else 1)
        self.is_abrams, self.steepness = self.random.random() < 0.5, between(1.9, 2.7)
        self.thirst, self.per_powder, self.per_sand = between(178, 200), between(0.03, 0.14), between(0.4, 1.0)
        self.saving, self.phase = between(0.22, 0.32), between(0, math.tau)

    def total(self, masses: Masses, *kinds: str) -> float:
        return sum(kg for name, kg in masses.items() if self.materials[name].kind in kinds)

    def celsius(self, day: float) -> float:
        mean, swing = self.producer.climate
        return mean - swing * math.cos(math.tau * (day - 15) / 365)

    def cost(self, masses: Masses) -> float:
        each = ((self.materials[name], kg) for name, kg in masses.items())
        return sum(kg * (own.price + self.producer.carbon_price * own.co2 / 1000) for own, kg in each) / 1000

    def demand(self, masses: Masses, slump: float, celsius: float) -> float:
        """The litres that a slump in mm needs."""
        powder, sand = self.total(masses, *POWDERS), self.total(masses, "sand")
        points = 100 * sand / (sand + self.total(masses, "coarse")) - 43
        gross = self.thirst + self.per_powder * (powder - 330) + 0.8 * (celsius - 20)
        gross += self.per_sand * points + 0.03 * points**2
        gross += sum(kg * self.materials[name].thirst / 100 for name, kg in masses.items())
        saved = self.saving * (1 - math.exp(-2.2 * 100 * masses.get("reducer", 0) / powder / 1.3)) / 0.89
        return float(gross * (slump / 90) ** 0.11 * (1 - saved) * (0.91 if masses.get("aea") else 1))

    def slump(self, masses: Masses, celsius: float) -> float:
        return float(min(90 * (masses["water"] / self.demand(masses, 90, celsius)) ** (1 / 0.11), 260))

    def strength(self, masses: Masses, air: float, day: float, celsius: float, age: int = 28) -> float:
        cement, powder = masses["cement"], self.total(masses, *POWDERS)
        added = (name for name in masses if self.materials[name].kind in POWDERS[1:])
        credit = sum(self.worth[name] * masses[name] for name in added) * (1.15 - 0.5 * (1 - cement / powder))
        ratio = (masses["water"] + 0.7 * masses.get("reducer", 0)) / (cement + credit)
        shape = math.exp(self.steepness * (0.5 - ratio)) if self.is_abrams else (2.55 / (1 + 3.1 * ratio)) ** 2
        strength = self.level * shape * (1 - self.fall) * (1 - 0.05 * air) * (1 - 0.004 * (celsius - 20))
        strength *= (1 + 0.025 * math.sin(day / 35 + self.phase)) * (self.worth["pit"] if "pit" in masses else 1)
        clinker = cement / powder
        gain: float = {1: (0.1 + 0.32 * clinker) * (0.45 / ratio) ** 0.7, 7: 0.5 + 0.28 * clinker, 28: 1}[age]
        return float(strength * gain)

    def std_dev(self, mean: float) -> float:
        return math.hypot(0.055 * mean, min(2, 0.06 * mean))

    def recipe(self, product: Product, powder: float, shares: Masses, dose: float, sand: float) -> Masses:
        """A cubic metre with the water that it truly needs at 20 °C."""
        paste = {name: share * powder for name, share in shares.items()} | {"water": 170.0}
        paste |= {"cement": powder * (1 - sum(shares.values())), "reducer": dose / 100 * powder}
        paste |= {"aea": 0.0006 * powder} if product.air else {}
        blend = {"sand": sand} | {name: share * (1 - sand) for name, share in self.producer.stones.items()}
        for _ in range(4):
            litres = 0.985 - product.air / 100 - sum(kg / self.materials[name].density for name, kg in paste.items())
            masses = paste | {name: share * litres * self.materials[name].density for name, share in blend.items()}
            paste["water"] = self.demand(masses, product.slump, 20)
        return {name: round(kg, 2 if kg < 10 else 0) for name, kg in masses.items()}

    def rich_recipe(self, product: Product) -> Masses:
        """As a cautious plant makes it: 12 MPa over the margin of two deviations, and well within any exposure."""
        most_ratio = {"RC25/30": 0.6, "RC28/35": 0.55, "RC30/37": 0.5, "RC40/50": 0.42, "F2": 0.4, "XC3": 0.42}
        for powder in range(260, 600, 5):
            masses = self.recipe(product, powder, self.producer.additions, 0.4 + powder / 1200, 0.43)
            mean, early = (self.strength(masses, product.air, 0, 20, age) for age in (28, 1))
            is_strong = mean - 2 * self.std_dev(mean) >= product.characteristic + 12 and early > 1.5 * product.release
            is_strong &= masses["cement"] >= 285 or not product.release
            if is_strong and masses["water"] / powder <= most_ratio.get(product.exposure, 0.58):
                break
        return masses
