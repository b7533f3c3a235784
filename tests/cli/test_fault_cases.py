"""Each input of the reference folder's faults/cases.txt has one of the outcomes listed for it."""

import json
import shlex

import pytest
from conftest import SHARED, absent

FAULTS = SHARED / "faults"
KINDS = ("model", "data", "modes", "edges")
STATUS = {"error": 2, "refused": 3}


def cases():
    if not FAULTS.is_dir():
        return [pytest.param(None, None, None, marks=absent(FAULTS))]
    lines = (FAULTS / "cases.txt").read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[:3]] for line in lines]
    return [pytest.param(*row, id=row[1]) for row in rows if row[0] in KINDS]


def variables_named(report, name):
    label, _, variable = name.rpartition("/")
    if not label:
        return [report["variables"][variable]]
    groups = report["groups"].values() if label == "*" else [report["groups"][label]]
    return [group["variables"][variable] for group in groups]


def holds(outcome, name, finished):
    """`name` is the variable that the case is about, if it has one."""
    if outcome in STATUS or finished.returncode != 0:
        return finished.returncode == STATUS.get(outcome)
    variables = variables_named(json.loads(finished.stdout), name)
    value = outcome.rpartition("=")[2]
    if value == "withheld":
        return all(one["mean"] is None for one in variables)
    return all(
        one["mean"] is not None and abs(one["mean"] - float(value)) <= 5 * one["mcse_mean"]
        for one in variables
    )


@pytest.mark.parametrize(("kind", "command", "outcomes"), cases())
def test_the_case_holds(manychain, seeds, kind, command, outcomes):
    manychain.folder = FAULTS
    name = outcomes.partition("=")[0]
    for seeding in [("--seed", seed) for seed in seeds] if kind == "modes" else [()]:
        finished = manychain(*shlex.split(command), *seeding, "--json", status=None)
        assert any(holds(one, name, finished) for one in outcomes.split(" or ")), (
            f"{seeding}: {finished.returncode}\n{finished.stdout[:2000]}\n{finished.stderr}"
        )
