"""Each example, run as its second line says, against its known answer; the manual's commands."""

import math
import re
import shlex

import numpy as np
import pytest


def run_example(manychain, name, *options, **how):
    command = shlex.split(manychain("example", name).stdout.splitlines()[-1])
    return manychain.json(*command[1:], *options, **how)


def assert_mean(result, name, exact, largest_error):
    variable = result["variables"][name]
    assert abs(variable["mean"] - exact) < 4 * variable["mcse_mean"] < 4 * largest_error


def test_darts_give_pi(manychain):
    assert_mean(run_example(manychain, "darts"), "pi", math.pi, 0.002)


def test_weather_has_its_stationary_distribution(manychain):
    table = np.array([[0.7, 0.2, 0.1], [0.3, 0.4, 0.3], [0.3, 0.4, 0.3]])
    result = run_example(manychain, "weather")
    shares = np.linalg.matrix_power(table, 100)[0]
    for name, share in zip(("sunny", "cloudy", "rainy"), shares, strict=True):
        assert_mean(result, name, share, 0.005)


def test_bimodal_needs_a_step_that_is_about_right(manychain):
    right = run_example(manychain, "bimodal")
    assert_mean(right, "x", 1.2, 0.03)
    length = ("--steps", 2 * right["steps"], "--warmup", right["warmup"])
    for step, word in ((0.05, "too small"), (1000, "too large")):
        result = run_example(manychain, "bimodal", "--step-size", step, *length, status=3)
        assert any(word in reason for reason in result["reasons"])


def test_counts_give_the_tail_of_a_gamma(manychain):
    # P(Gamma(74, 8.2) > 10) is the chance of fewer than 74 Poisson events where 82 are expected.
    exact = sum(math.exp(k * math.log(82) - 82 - math.lgamma(k + 1)) for k in range(74))
    assert_mean(run_example(manychain, "counts"), "above_10", exact, 0.004)


def test_disks_follow_the_virial_expansion(manychain):
    n, covered = 8, 0.05
    b2, b3, b4 = 2, 16 / 3 - 4 * math.sqrt(3) / math.pi, 4.258
    # The first two terms are corrected for the number of disks.
    terms = b2 * covered + ((1 - 2 / n) * b3 + 2 * b2**2 / n) * covered**2 + b4 * covered**3
    result = run_example(manychain, "disks", "--set", f"covered={covered}")
    assert_mean(result, "pressure", 1 + (1 - 1 / n) * terms, 0.0025)


def test_dose_matches_quadrature_of_the_solved_equation(manychain):
    result = run_example(manychain, "dose")
    t, level = np.loadtxt(manychain.folder / "dose.csv", delimiter=",", skiprows=1).T
    a, c, s = np.ix_(*(np.linspace(*ends, 90) for ends in ((0.7, 1.8), (0.14, 0.27), (0.1, 1.3))))
    blood = (10 * a / (a - c) * (np.exp(-c * time) - np.exp(-a * time)) for time in t)
    squares = sum((fit - seen) ** 2 for fit, seen in zip(blood, level, strict=True))
    prior = np.exp(-(np.log(a) ** 2 + (np.log(c) + 1) ** 2) / 2 - s) / (a * c)
    weight = prior * np.exp(-squares / (2 * s**2)) / s ** len(t)
    for name, values in (("absorption", a), ("clearance", c), ("sigma", s)):
        assert_mean(result, name, (weight * values).sum() / weight.sum(), 0.001)


def test_clinics_have_gamma_posteriors(manychain):
    groups = run_example(manychain, "clinics")["groups"]
    rows = [line.split(",") for line in (manychain.folder / "clinics.csv").read_text().split()[1:]]
    assert len(groups) == 4
    for label, group in groups.items():
        visits = [int(count) for clinic, count in rows if clinic == label]
        assert_mean(group, "rate", (2 + sum(visits)) / (0.2 + len(visits)), 0.15)


def test_rastrigin_peaks_at_zero(manychain):
    assert run_example(manychain, "rastrigin")["log_density"] > -1e-9


@pytest.mark.parametrize("page", ["tutorial", "calibrate", "study", "by", "optimize"])
def test_the_commands_of_a_page_run_as_written(manychain, page):
    text = (manychain.examples.parent / "docs" / f"{page}.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", "").splitlines()
    assert lines
    for line in lines:
        program, *words = shlex.split(line, comments=True)
        assert program == "manychain"
        manychain(*words, status=3 if line.endswith("# exits 3") else 0)


def test_the_manual_shows_the_example_move_that_is_tested(manychain):
    move = (manychain.examples / "moves" / "crank_nicolson.hpp").read_text()
    assert move in (manychain.examples.parent / "docs" / "extending.md").read_text()
