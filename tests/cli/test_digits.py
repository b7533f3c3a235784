"""Extreme arguments of densities, and bounds that are huge or infinite, through whole runs."""

import json
import math

import pytest

BOUNDED = """void model(Model& m) {
  real x = m.param("x", between(m.scalar("low"), m.scalar("high")));
  m += normal_lpdf(x, m.scalar("mu"), m.scalar("sd"));
}"""
HALF_NORMAL = math.sqrt(2 / math.pi)


def expect_mean(variable, truth):
    assert variable["mean"] == pytest.approx(truth, rel=0, abs=5 * variable["mcse_mean"])


def bounded(manychain, *arguments):
    return "sample", manychain.write("bounded.cpp", BOUNDED), "--seed", 1, *arguments


def test_each_data_set_may_have_huge_or_infinite_bounds(manychain):
    sets = {
        "wide": (-3e16, 3e16, 0.7, 0.7),
        "lopsided": (-1e20, 1e30, 0.7, 0.7),
        "none": ("-Inf", "Inf", 0.7, 0.7),
        "huge above": (0, 1e30, 0, HALF_NORMAL),
        "open above": (0, "Inf", 0, HALF_NORMAL),
        "huge below": (-1e30, 1, 1, 1 - HALF_NORMAL),
        "open below": ("-Inf", 1, 1, 1 - HALF_NORMAL),
        "ordinary": (-1, 2, 0.5, 0.5),
    }
    rows = "".join(f"{name},{low},{high},{mu},1\n" for name, (low, high, mu, _) in sets.items())
    table = manychain.write("sets.csv", "set,low,high,mu,sd\n" + rows)
    groups = manychain.json(*bounded(manychain, "--data", table, "--by", "set"))["groups"]
    for name, (*_, truth) in sets.items():
        expect_mean(groups[name]["variables"]["x"], truth)


@pytest.mark.parametrize(
    ("low", "high", "mu", "sd"), [(-1e9, 1e9, 0, 1e-7), (1e15, 1e300, 1e15 + 100, 0.2)]
)
def test_bounds_that_take_the_digits_of_a_narrow_posterior_are_refused(
    manychain, low, high, mu, sd
):
    data = manychain.write("data.json", json.dumps({"low": low, "high": high, "mu": mu, "sd": sd}))
    start = manychain.write("start.json", json.dumps({"x": mu}))
    result = manychain.json(*bounded(manychain, "--data", data, "--init", start), status=3)
    assert "varies too little beside its bounds" in result["reasons"][0]


def test_huge_counts_and_shapes_keep_their_digits(manychain):
    # Each z is a standard normal, to within 1e-7.
    model = """void model(Model& m) {
      auto z = m.params("z", 4);
      const double n = 1e15, root = sqrt(n);
      m += poisson_lpmf(n, n + root * z[0]);
      m += binomial_lpmf(n / 2, n, 0.5 + 0.5 * z[1] / root);
      m += gamma_lpdf(1 + z[2] / root, n, n);
      m += neg_binomial_2_lpmf(n, n + sqrt(2) * root * z[3], n);
      for (int i = 0; i < 4; ++i) m.derived("square", i, z[i] * z[i]);
    }"""
    result = manychain.json("sample", manychain.write("huge.cpp", model), "--seed", 1)
    for i in range(4):
        expect_mean(result["variables"][f"z[{i}]"], 0)
        expect_mean(result["variables"][f"square[{i}]"], 1)
