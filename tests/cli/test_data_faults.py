"""A fault in a file of data or draws gives the right answer or an error, never a wrong one."""

import random

import pytest

ECHO = """
void model(Model& m) {
  auto y = m.data("y");
  real mu = m.param("mu");
  for (double v : y) m += normal_lpdf(v, mu, 1);
  m.derived("rows", y.size());
}
"""


def echo(manychain, table):
    model, data = manychain.write("echo.cpp", ECHO), manychain.write("data.csv", table)
    return "sample", model, "--data", data, "--device", "cpu", "--seed", 1


def test_two_tables_in_a_file_are_an_error(manychain):
    table = "id,y\n" + "A,10\n" * 20 + "id,y,site\n" + "B,20,1\n" * 30
    message = manychain(*echo(manychain, table), status=2).stderr
    assert "line 2 of" in message
    assert "above the header on line 22" in message


def test_a_gap_in_the_first_row_fails_only_its_set(manychain):
    table = "clinic,y\nNorth,\nNorth,3\nSouth,4\nSouth,5\n"
    groups = manychain.json(*echo(manychain, table), "--by", "clinic", status=3)["groups"]
    assert "missing value in row 1 (line 2)" in groups["North"]["reasons"][0]
    assert groups["South"]["converged"]
    mu = groups["South"]["variables"]["mu"]
    assert mu["mean"] == pytest.approx(4.5, abs=5 * mu["mcse_mean"])


def test_a_no_break_space_does_not_split_a_set(manychain):
    table = "clinic,y\nNorth\u00a0Side,1\nNorth Side,3\nSouth,4\nSouth,5\n"
    groups = manychain.json(*echo(manychain, table), "--by", "clinic")["groups"]
    assert list(groups) == ["North\u00a0Side", "South"]
    assert groups["North\u00a0Side"]["variables"]["rows"]["mean"] == 2


def normals(count, seed):
    generator = random.Random(seed)
    return [generator.gauss(0, 1) for _ in range(count)]


def test_diagnose_refuses_weights_in_csv(manychain):
    rows = "".join(f"{x},{x},1,{i + 1}\n" for i, x in enumerate(normals(50, 1)))
    manychain.write("weighted.csv", "mu,.log_weight,.chain,.iteration\n" + rows)
    assert (
        "'.log_weight' in 'weighted.csv'" in manychain("diagnose", "weighted.csv", status=2).stderr
    )


def test_diagnose_refuses_weights_in_netcdf(manychain):
    xr = pytest.importorskip("xarray")
    series = ("chain", "draw"), [normals(50, 1)]
    file = manychain.folder / "run.nc"
    xr.Dataset({"log_weight": series}).to_netcdf(file, group="posterior")
    assert list(manychain.json("diagnose", file)["variables"]) == ["log_weight"]
    xr.Dataset({"log_weight": series}).to_netcdf(file, group="sample_stats", mode="a")
    assert "seems to hold weights" in manychain("diagnose", file, status=2).stderr


def test_diagnose_reads_each_walker_as_a_chain(manychain):
    rows = "".join(f"{i // 4},{i % 4},{x + i % 4}\n" for i, x in enumerate(normals(400, 1)))
    walkers = manychain.json("diagnose", manychain.write("walkers.csv", "step,walker,mu\n" + rows))
    assert walkers == manychain.json("diagnose", manychain.write("a.csv", "draw,chain,mu\n" + rows))
    assert walkers["variables"]["mu"]["rhat"] > 1.3


def test_diagnose_refuses_a_copy_of_a_chain(manychain):
    for name, seed in (("a.csv", 1), ("b.csv", 2), ("c.csv", 1)):
        manychain.write(name, "mu\n" + "".join(f"{x}\n" for x in normals(50, seed)))
    message = manychain("diagnose", "a.csv", "b.csv", "c.csv", status=2).stderr
    assert "'c.csv' has the same draws as 'a.csv'" in message


def test_diagnose_says_that_a_cmdstan_file_is_cut_short(manychain):
    table = "lp__,mu\n" + "".join(f"{-x * x / 2},{x}\n" for x in normals(60, 1))
    manychain.write("cut.csv", "#   num_samples = 1000 (Default)\n" + table)
    assert "cut short: it has 60 of the 1000" in manychain("diagnose", "cut.csv", status=2).stderr
    assert manychain.json("diagnose", manychain.write("cut.csv", table))["draws"] == 60
