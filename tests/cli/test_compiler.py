"""The model compiler, through the program: its gradients, and the runs that use its loops."""

import json

import numpy as np
import pytest
from conftest import ROOT, SHARED, absent
from repeatable import bits

QUICK = ("--step-size", 0.1)  # the kernel that compiles soonest

REGRESSION = """
void model(Model& m) {
  auto x = m.data("x"), y = m.data("y");
  real a = m.param("a"), b = m.param("b"), s = m.param("s", lower(0));
  m -= log(s);
  for (int i = 0; i < y.size(); ++i) m += normal_lpdf(y[i], a + b * x[i], s);
}
"""

EVERYTHING = """
void model(Model& m) {
  real x = m.param("x"), s = m.param("s", lower(0.5)), p = m.param("p", between(0, 1));
  real u = m.param("u", upper(x));
  auto w = m.params("w", 3, simplex()), o = m.params("o", 2, positive_ordered());
  m += normal_lpdf(u, x, s) + lognormal_lpdf(s, x, o[0]) + student_t_lpdf(x, s, u, o[1]);
  m += cauchy_lpdf(x, u, s) + exponential_lpdf(s, o[0]) + gamma_lpdf(s, o[0], o[1]);
  m += inv_gamma_lpdf(s, 5000 + o[0], o[1]) + beta_lpdf(p, s, o[0]) + uniform_lpdf(0.3, -s, s);
  m += weibull_lpdf(s, 2 * p, o[1]) + logistic_lpdf(x, u, s) + double_exponential_lpdf(x, 0, s);
  m += bernoulli_lpmf(0, p) + bernoulli_logit_lpmf(1, x) + binomial_lpmf(2, 5, w[0]);
  m += binomial_logit_lpmf(3, 7, u) + poisson_lpmf(4, s) + poisson_log_lpmf(70000, x);
  m += neg_binomial_2_lpmf(3, s, o[0]) + log_mix(w[1], sin(x), cos(u)) + atan2(x, s);
  m += erf(x) + erfc(u) + pow(s, x) + expm1(-s) + max(x, u) + select(x > 0, sqrt(x), abs(u));
  m += 0.1 * (x > u) + (s < 1) * 2;
  real C[2][2] = {{s + 1, p}, {p, 2}}, y[2] = {x, u};
  cholesky(C);
  m += multi_normal_cholesky_lpdf(y, 0, C);
  auto rates = [&](double t, const real* z, real* dz) { dz[0] = p * z[1], dz[1] = tanh(z[0]) + t; };
  rk4(rates, y, 0, 1, 9);
  m += y[0] * y[1];
}
"""


def reference_posteriors():
    if not SHARED.is_dir():
        return [pytest.param(None, None, marks=absent(SHARED))]
    folders = {
        SHARED / "posteriors": ROOT / "bench" / "posteriors",
        SHARED / "hierarchical": SHARED / "hierarchical" / "models",
    }
    return [
        pytest.param(
            model,
            folder / json.loads((folder / f"{model.stem}.json").read_text())["data"],
            id=model.stem,
        )
        for folder, models in folders.items()
        for model in sorted(models.glob("*.cpp"))
    ]


def write_rows(manychain, name, sizes, offset=0):
    rng = np.random.default_rng(sizes[0])
    label, x = np.repeat(range(len(sizes)), sizes), rng.normal(size=sum(sizes))
    y = offset + 2 * x + rng.normal(size=x.size)
    rows = [f"{g},{a},{b}\n" for g, a, b in zip(label, x, y, strict=True)]
    manychain.write(name, "g,x,y\n" + "".join(rows))
    return x, y


@pytest.mark.parametrize(("model", "data"), reference_posteriors())
def test_the_gradients_of_real_posteriors_match_differences(manychain, model, data):
    result = manychain.json("compile", model, "--data", data, *QUICK, "--check-gradient")
    assert result["gradient_error"] < 1e-6


def test_every_density_constraint_and_helper_has_a_gradient(manychain):
    command = ("compile", manychain.write("all.cpp", EVERYTHING), *QUICK)
    assert manychain.json(*command)["gradient_error"] is None
    assert manychain.json(*command, "--check-gradient")["gradient_error"] < 1e-6


def test_the_check_sees_a_gradient_that_differences_contradict(manychain):
    model = manychain.write(
        "steps.cpp", 'void model(Model& m) { m += floor(1e12 * m.param("x")); }'
    )
    assert manychain.json("compile", model, *QUICK, "--check-gradient")["gradient_error"] > 0.9


def test_a_model_that_branches_cannot_be_traced_and_is_told_why(manychain):
    text = 'void model(Model& m) { real x = m.param("x"); if (x > 0) m -= x; else m += x; }'
    refused = manychain("compile", manychain.write("b.cpp", text), "--check-gradient", status=2)
    assert "cannot be traced" in refused.stderr and "select(" in refused.stderr


@pytest.mark.parametrize(("offset", "precision"), [(0, "double"), (1e6, "double"), (0, "single")])
def test_a_collapsed_regression_has_its_exact_posterior(manychain, offset, precision):
    x, y = write_rows(manychain, "d.csv", [2000], offset)
    command = (manychain.write("m.cpp", REGRESSION), "--data", "d.csv", "--precision", precision)
    assert manychain.json("compile", *command)["uses_trace"]
    found = manychain.json("sample", *command)["variables"]
    (b, a), covariance = np.polyfit(x, y, 1, cov=True)
    for name, mean, variance in [("b", b, covariance[0, 0]), ("a", a, covariance[1, 1])]:
        assert abs(found[name]["mean"] - mean) < 5 * found[name]["mcse_mean"]
        assert found[name]["sd"] / variance**0.5 == pytest.approx(
            1, abs=5 / found[name]["ess"] ** 0.5
        )


def test_optimize_keeps_the_constants_of_a_collapsed_regression(manychain):
    x, y = write_rows(manychain, "d.csv", [500])
    result = manychain.json("optimize", manychain.write("m.cpp", REGRESSION), "--data", "d.csv")
    variance = ((y - np.polyval(np.polyfit(x, y, 1), x)) ** 2).sum() / 501
    expected = -250.5 * (np.log(variance) + 1) - 250 * np.log(2 * np.pi)
    assert result["log_density"] == pytest.approx(expected, rel=1e-12)


def test_more_rows_need_no_compilation_and_no_data_enter_the_source(manychain):
    command = ("compile", manychain.write("m.cpp", REGRESSION), "--data", "d.csv", "--print-passes")
    write_rows(manychain, "d.csv", [300])
    first = manychain.json(*command)
    write_rows(manychain, "d.csv", [9000], 77)
    second = manychain.json(*command)
    assert second["was_cached"] and second["file"] == first["file"]
    assert "== collapse squares" in second["passes"] and "struct Code" in second["passes"]


def test_a_data_set_has_the_bits_of_a_run_alone_whether_or_not_it_is_compiled(manychain):
    write_rows(manychain, "all.csv", [400, 8, 90])
    model = manychain.write("m.cpp", REGRESSION)
    groups = bits(manychain, "sample", model, "--data", "all.csv", "--by", "g")[0]["groups"]
    header, *rows = (manychain.folder / "all.csv").read_text().splitlines(keepends=True)
    for label, group in groups.items():
        manychain.write("one.csv", header + "".join(r for r in rows if r.startswith(label + ",")))
        alone = (model, "--data", "one.csv")
        assert manychain.json("compile", *alone)["uses_trace"] == (label != "1")
        same = ("--seed", group["seed"], "--chains", 32, "--ess", 400, "--keep", 1024)
        assert manychain.json("sample", *alone, *same)["variables"] == group["variables"]
