"""Real kinds of posterior against exact answers, and diagnostics against ArviZ, on seeded data.

These need nothing from outside the repository.
"""

import json
import math
import warnings

import numpy as np
import pytest
from conftest import sd_error

REGRESSION = """
void model(Model& m) {
  auto x = m.data("x");
  auto y = m.data("y");
  auto beta = m.params("beta", x.cols());
  real sigma = m.param("sigma", lower(0));
  m += -log(sigma);
  for (int i = 0; i < y.size(); ++i) {
    real fit = 0;
    for (int j = 0; j < x.cols(); ++j) fit += x(i, j) * beta[j];
    m += normal_lpdf(y[i], fit, sigma);
  }
}
"""
LOGISTIC = """
void model(Model& m) {
  auto dose = m.data("dose");
  auto died = m.integers("died");
  real a = m.param("a"), b = m.param("b");
  m += normal_lpdf(a, 0, 5) + normal_lpdf(b, 0, 5);
  for (int i = 0; i < dose.size(); ++i) m += bernoulli_logit_lpmf(died[i], a + b * dose[i]);
}
"""
SHARES = """
void model(Model& m) {
  auto counts = m.data("counts");
  auto share = m.params("share", counts.size(), simplex());
  for (int k = 0; k < counts.size(); ++k) m += counts[k] * log(share[k]);
}
"""


def moments(values, weight):
    """The mean, sd and kurtosis of a quantity on a grid."""
    weight = weight / weight.sum()
    mean = (weight * values).sum()
    second, fourth = ((weight * (values - mean) ** power).sum() for power in (2, 4))
    return mean, math.sqrt(second), fourth / second**2


def assert_exact(manychain, model, data, exact):
    for seed in range(3):
        result = manychain.json("sample", model, "--data", data, "--seed", seed)
        for name, (mean, sd, kurtosis) in exact.items():
            found = result["variables"][name]
            assert found["ess"] >= 10000
            assert abs(found["mean"] - mean) < 4 * found["mcse_mean"], (seed, name)
            error = sd_error(kurtosis, found["mcse_mean"])
            assert abs(found["sd"] - sd) < 4 * error, (seed, name)


def written(manychain, source, **data):
    text = json.dumps({name: np.asarray(values).tolist() for name, values in data.items()})
    return manychain.write("model.cpp", source), manychain.write("data.json", text)


def test_a_collinear_and_badly_scaled_regression_has_its_conjugate_posterior(manychain):
    random, rows = np.random.default_rng(1), 30
    year = np.arange(1990.0, 1990 + rows)
    income = 1e4 * (year - 1980 + random.normal(size=rows))
    x = np.column_stack([np.ones(rows), year, income, random.normal(0, 1e-3, rows)])
    y = x @ [-50, 0.03, 1e-5, 400] + random.normal(0, 0.5, rows)
    inverse = np.linalg.pinv(x)
    estimate, degrees = inverse @ y, rows - 4
    squares = ((y - x @ estimate) ** 2).sum()
    # Each coefficient has a t distribution.
    sds = np.sqrt((inverse**2).sum(axis=1) * squares / (degrees - 2))
    exact = {f"beta[{j}]": (estimate[j], sds[j], 3 + 6 / (degrees - 4)) for j in range(4)}
    sigma = np.linspace(0.05, 3, 3000)
    exact["sigma"] = moments(sigma, sigma ** -(degrees + 1.0) * np.exp(-squares / (2 * sigma**2)))
    assert_exact(manychain, *written(manychain, REGRESSION, x=x, y=y), exact)


def test_a_small_logistic_regression_matches_quadrature(manychain):
    random = np.random.default_rng(2)
    dose = random.normal(1, 1, 20)
    died = (random.logistic(size=20) < 2 * dose - 1).astype(int)
    a, b = np.meshgrid(np.linspace(-20, 10, 400), np.linspace(-5, 25, 400))
    log_weight = -(a**2 + b**2) / 50
    for x, outcome in zip(dose, died, strict=True):
        log_weight -= np.logaddexp(0, (1 - 2 * outcome) * (a + b * x))
    exact = {name: moments(values, np.exp(log_weight)) for name, values in (("a", a), ("b", b))}
    assert_exact(manychain, *written(manychain, LOGISTIC, dose=dose, died=died), exact)


def test_shares_have_their_dirichlet_posterior(manychain):
    counts = np.array([0, 3, 40, 11, 1])
    share = (np.arange(20000) + 0.5) / 20000
    rest = counts.sum() - counts + len(counts) - 2
    exact = {
        f"share[{k}]": moments(share, share ** counts[k] * (1 - share) ** rest[k])
        for k in range(len(counts))
    }
    assert_exact(manychain, *written(manychain, SHARES, counts=counts), exact)


def test_eight_schools_matches_quadrature_with_the_schools_integrated_out(manychain):
    data = manychain.examples / "eight_schools.json"
    schools = json.loads(data.read_text())
    mu, tau = np.meshgrid(np.linspace(-20, 30, 250), (np.arange(1500) + 0.5) / 10)
    weight = np.exp(-(mu**2) / 50) / (1 + (tau / 5) ** 2)
    for y, sigma in zip(schools["y"], schools["sigma"], strict=True):
        variance = tau**2 + sigma**2
        weight *= np.exp(-((y - mu) ** 2) / (2 * variance)) / np.sqrt(variance)
    exact = {"mu": moments(mu, weight), "tau": moments(tau, weight)}
    assert_exact(manychain, manychain.examples / "eight_schools.cpp", data, exact)


def awkward_draws():
    """By name, as [chain][draw]."""
    random = np.random.default_rng(3)

    def chains(phi):
        draws = random.normal(size=(4, 400))
        for t in range(1, 400):
            draws[:, t] = phi * draws[:, t - 1] + math.sqrt(1 - phi**2) * draws[:, t]
        return draws

    return {
        "independent": chains(0),
        "slow": chains(0.95),
        "antithetic": chains(-0.7),
        "cauchy": random.standard_cauchy((4, 400)),
        "one_shifted": chains(0.3) + np.array([[0], [0], [0], [1]]),
        "one_narrow": chains(0.3) * np.array([[1], [1], [1], [0.3]]),
        "trend": chains(0.3) + np.linspace(-1, 1, 400),
        "ties": np.round(2 * chains(0.5)),
    }


def test_diagnostics_equal_those_of_arviz(manychain):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        az = pytest.importorskip("arviz")
    cases = awkward_draws()
    table = np.column_stack([*np.indices((4, 400)).reshape(2, -1), *map(np.ravel, cases.values())])
    header = ",".join(["chain", "draw", *cases])
    np.savetxt(manychain.folder / "draws.csv", table, "%.17g", ",", header=header, comments="")
    found = manychain.json("diagnose", "draws.csv")["variables"]
    for name, draws in cases.items():
        theirs = {
            "mean": draws.mean(),
            "sd": draws.std(ddof=1),
            **{f"q{p:02}": np.percentile(draws, p) for p in (5, 50, 95)},
            "rhat": az.rhat(draws, method="rank"),
            "rhat_basic": az.rhat(draws, method="split"),
            "ess_bulk": az.ess(draws, method="bulk"),
            "ess_tail": az.ess(draws, method="tail", prob=(0.05, 0.95)),
            "ess_mean": az.ess(draws, method="mean"),
            "mcse_mean": az.mcse(draws, method="mean"),
        }
        for key, value in theirs.items():
            assert found[name][key] == pytest.approx(float(np.squeeze(value)), rel=1e-8), (
                name,
                key,
            )
