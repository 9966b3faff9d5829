"""Spreads a sweep over a Dask cluster: each task is a study of one slice.

python examples/dask_study.py [SCHEDULER_ADDRESS]
"""

import sys
from typing import Any

import mixwright
from dask.distributed import Client, LocalCluster

# A spec as a dict and a model as an object travel to the workers, which need no files.
SPEC = {
    "concrete": {"class": "C30/37", "exposure": ["XC4"]},
    "study": {"vary": {"materials.ash.price": {"from": 20, "to": 100, "step": 2}}},
}
CEMENT_PRICES = list(range(120, 200, 10))


def run_slice(cement_price: int, model: mixwright.Model) -> list[dict[str, Any]]:
    study = mixwright.study(SPEC, set={"materials.cem_i.price": cement_price}, model=model)
    return [{"materials.cem_i.price": cement_price, **row} for row in study.rows]


def sweep(client: Any) -> list[dict[str, Any]]:
    slices = client.map(run_slice, CEMENT_PRICES, model=mixwright.Model("builtin"))
    return [row for rows in client.gather(slices) for row in rows]


def local_cluster() -> Any:
    # A study uses all of a machine's cores itself, so a real cluster wants one task on each machine.
    return LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


if __name__ == "__main__":
    with Client(sys.argv[1] if len(sys.argv) > 1 else local_cluster()) as connection:
        costs = [row["cost"] for row in sweep(connection)]
    print(f"{len(costs)} designs, from {min(costs):.2f} to {max(costs):.2f} a cubic metre")
