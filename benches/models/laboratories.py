"""Published results, by the laboratory that reported them. Only Yeh's are part of this repository."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openpyxl
from common import Array, yeh

COLUMNS = (
    "cement",
    "slag",
    "fly_ash",
    "silica_fume",
    "water",
    "superplasticizer",
    "coarse_aggregate",
    "fine_aggregate",
    "recycled_aggregate",
    "age",
)
CEMENT, SLAG, ASH, FUME, WATER, REDUCER, COARSE, FINE, RECYCLED, AGE = range(len(COLUMNS))
CYLINDER_OVER_CUBE = 0.81


@dataclass
class Laboratory:
    name: str
    rows: Array
    """kg/m³ and days, in the order of `COLUMNS`."""
    strengths: Array
    """MPa on cylinders."""
    cements: list[str]
    """Each row's cement, or an empty name."""

    def part(self, chosen: Iterable[int]) -> "Laboratory":
        indices = list(chosen)
        cements = [self.cements[index] for index in indices]
        return Laboratory(self.name, self.rows[indices], self.strengths[indices], cements)

    def mixes(self) -> list[int]:
        """The number of each row's mix."""
        numbers: dict[object, int] = {}
        keys = zip(map(tuple, np.round(self.rows[:, :AGE])), self.cements, strict=True)
        return [numbers.setdefault(key, len(numbers)) for key in keys]


def gathered(results: Iterable[tuple[str, list[float], float, str]]) -> list[Laboratory]:
    by_name = defaultdict(list)
    for name, *result in results:
        by_name[name].append(result)
    columns = {name: list(zip(*rows, strict=True)) for name, rows in by_name.items()}
    return [Laboratory(name, np.array(a), np.array(b), list(c)) for name, (a, b, c) in columns.items()]


def of_yeh() -> Laboratory:
    table, strengths = yeh()
    return Laboratory("Yeh", np.insert(table, [3, 7], 0.0, axis=1), strengths, [""] * len(strengths))


def of_global_database(path: Path) -> list[Laboratory]:
    """A paper is named in its first row only. Rows that repeat Yeh's are left out."""
    own, results, paper = of_yeh(), [], ""
    known = np.column_stack([own.rows[:, [CEMENT, SLAG, ASH, WATER]], own.strengths])
    sheet = openpyxl.load_workbook(path, read_only=True, data_only=True).worksheets[0]
    for cells in sheet.iter_rows(min_row=2, values_only=True):
        paper = str(cells[-1] or paper)
        if None in cells[1:10]:
            continue
        cement, water, coarse, fine, ash, fume, slag, reducer, strength = (float(str(cell)) for cell in cells[1:10])
        if np.abs(known - [cement, slag, ash, water, strength]).max(axis=1).min() > 1.0:
            results.append((paper, [cement, slag, ash, fume, water, reducer, coarse, fine, 0.0, 28.0], strength, ""))
    return gathered(results)


def records(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def masses(record: dict[str, str]) -> list[float]:
    return [float(record.get(column, 0.0)) for column in COLUMNS]


def of_recycled(path: Path) -> list[Laboratory]:
    """Mixes with an addition of no stated kind are left out."""
    plain = (each for each in records(path) if float(each["other_scm"]) == 0.0)
    return gathered((each["source"], masses(each), float(each["strength"]), "") for each in plain)


def of_german_reports(path: Path) -> list[Laboratory]:
    return gathered(
        (each["report"], masses(each), CYLINDER_OVER_CUBE * float(each["cube strength"]), each["cement type"])
        for each in records(path)
    )
