"""With no options, `sample` is right or says why not."""

import csv
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import sd_error

TARGETS = Path(__file__).parent / "targets"
POSTERIOR_MODELS = Path(__file__).resolve().parents[2] / "bench" / "posteriors"


def with_data(model, **data):
    settings = [word for name, value in data.items() for word in ("--set", f"{name}={value}")]
    return [TARGETS / f"{model}.cpp", *settings]


def normals(mean=(0, 0, 0), precision=(1, 1, 1), tie=0, offset=0):
    return with_data("scales", mean=list(mean), precision=list(precision), tie=tie, offset=offset)


def two_modes(dim, gap, width):
    return with_data("two_modes", dim=dim, gap=gap, width=width)


def assert_means(result, truths):
    assert result["converged"], result["reasons"]
    for name, truth in truths.items():
        found = result["variables"][name]
        assert abs(found["mean"] - truth) < 4 * found["mcse_mean"], (name, found)


def assert_sds(result, truths):
    """The standard error of an sd is about sd / sqrt(2 ESS), and more with heavy tails."""
    for name, truth in truths.items():
        found = result["variables"][name]
        assert abs(found["sd"] / truth - 1) < 8 / math.sqrt(2 * found["ess"]), (name, found)


def kurtoses(file):
    with open(file) as lines:
        names, draws = next(csv.reader(lines)), np.loadtxt(lines, delimiter=",")
    squares = (draws - draws.mean(axis=0)) ** 2
    return dict(zip(names, (squares**2).mean(axis=0) / squares.mean(axis=0) ** 2, strict=True))


def first_reason(manychain, *arguments):
    return manychain.json("sample", *arguments, status=3)["reasons"][0]


@pytest.mark.parametrize("model", sorted(POSTERIOR_MODELS.glob("*.cpp")), ids=lambda m: m.stem)
def test_real_posteriors_match_their_references(manychain, shared, model):
    description = json.loads((shared / "posteriors" / f"{model.stem}.json").read_text())
    data = shared / "posteriors" / description["data"]
    runs = [("--seed", seed) for seed in range(1 if model.stem.startswith("diamonds") else 5)]
    if model.stem.startswith(("mesquite", "sblrc")):
        runs.append(("--chains", 65536))
    for options in runs:
        draws = ("--keep", 8192, "--output", "draws.csv")
        result = manychain.json("sample", model, "--data", data, *draws, *options)
        kurtosis = kurtoses(manychain.folder / "draws.csv")
        assert result["converged"], (options, result["reasons"])
        for name, truth in description["reference"].items():
            ours = re.sub(r"\d+(?=\])", lambda i: str(int(i[0]) - 1), name)
            found = result["variables"][ours]
            error = math.hypot(found["mcse_mean"], truth["mcse_mean"])
            assert abs(found["mean"] - truth["mean"]) <= 4 * error, (options, name)
            error = sd_error(kurtosis[ours], found["mcse_mean"], truth["mcse_mean"])
            assert abs(found["sd"] - truth["sd"]) <= 4 * error, (options, name)
            assert found["ess"] >= 10000


@pytest.mark.parametrize(
    ("target", "means", "sds"),
    [
        (with_data("banana"), {"x": 0, "y": 0}, {"x": 10, "y": math.sqrt(19)}),
        (with_data("cauchy"), {"inside": 0.5}, {}),
        (with_data("wall"), {"x": 1}, {"x": 1}),
        (two_modes(2, 20, 0.3), {"right": 0.7, "x[0]": 4}, {}),
        (two_modes(10, 20, 0.5), {"right": 0.7, "x[0]": 4}, {}),
        (
            normals((3e6, -5e6, 1), (1e-8, 1e10, 1)),
            {"x[0]": 3e6, "x[1]": -5e6, "x[2]": 1},
            {"x[0]": 1e4, "x[1]": 1e-5, "x[2]": 1},
        ),
    ],
    ids=["banana", "cauchy", "wall", "modes", "modes in 10 dimensions", "scales"],
)
def test_hard_targets_are_right(manychain, target, means, sds):
    for seed in range(3):
        result = manychain.json("sample", *target, "--seed", seed)
        assert_means(result, means)
        assert_sds(result, sds)


@pytest.mark.parametrize("options", [(), ("--seed", 1, "--max-steps", 60000)])
def test_the_funnel_is_refused_for_a_chain_that_stands_still(manychain, options):
    result = manychain.json("sample", *with_data("funnel", dim=10), *options, status=3)
    assert any("a chain stood still" in reason for reason in result["reasons"]), result["reasons"]
    if not options:
        assert result["variables"]["v"]["rhat"] < 1.01, "R-hat alone would have let it pass"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (normals(precision=(1, 0, 1)), ["possibly improper: x[1] "]),
        (normals(precision=(0, 0, 0)), ["possibly improper: x[0], x[1], x[2] "]),
        (normals(precision=(0, 0, 1), tie=1), ["possibly improper: x[0], x[1] "]),
        ([*normals(precision=(1, 0, 1)), "--step-size", 1], ["possibly improper: x[1] "]),
        ([*normals(), "--step-size", 1e-5], ["chains disagree", "too small"]),
        ([*normals(), "--step-size", 1e3], ["stuck", "too large"]),
        ([*normals(), "--step-size", 1, "--warmup", 0, "--steps", 2000], ["still drifting"]),
        ([*normals(), "--steps", 32], ["too few draws", "--steps"]),
        ([*normals(), "--max-steps", 1], ["too few draws"]),
        ([*normals(), "--ess", 1e7, "--max-steps", 1000], ["too few draws", "--max-steps"]),
        ([*normals(), "--ess", 1e12, "--max-time", 0.1], ["out of time"]),
    ],
)
def test_refusals_name_the_cause(manychain, arguments, words):
    reason = first_reason(manychain, *arguments)
    assert all(word in reason for word in words), reason


def test_chains_that_never_move_have_no_ess(manychain):
    arguments = ["--step-size", 1e12, "--chains", 4, "--steps", 2000]
    result = manychain.json("sample", *normals(), *arguments, status=3)
    assert result["reasons"][0].startswith("stuck")
    assert result["variables"]["x[0]"]["ess"] is None


def test_a_few_still_chains_among_many_short_ones_are_reported_on(manychain):
    arguments = ["--step-size", 2, "--chains", 4096, "--superchains", 16]
    result = manychain.json("sample", *normals(), *arguments, "--warmup", 500, "--steps", 20)
    assert_means(result, {"x[0]": 0})
    assert result["variables"]["x[0]"]["rhat"] > 1.1
    assert result["variables"]["x[0]"]["rhat_nested"] < 1.005


def test_superchains_that_remember_their_starts_are_refused(manychain):
    arguments = ["--step-size", 1, "--chains", 4096, "--superchains", 16, "--warmup", 10]
    reasons = manychain.json("sample", *normals(), *arguments, "--steps", 1, status=3)["reasons"]
    assert any("nested R-hat" in reason for reason in reasons)


@pytest.mark.parametrize("start", [0, 16])
def test_one_chain_in_another_mode_among_thousands_is_not_overlooked(manychain, start):
    init = manychain.write("init.json", json.dumps({"x": [0] * 65535 + [start]}))
    arguments = ["--init", init, "--step-size", 1.7, "--warmup", 100, "--steps", 4000]
    result = manychain.json("sample", *with_data("gap"), *arguments, status=3 if start else 0)
    assert result["variables"]["x"]["rhat"] < 1.01
    if start:
        (reason,) = result["reasons"]
        assert reason.startswith("chains disagree: chain 65535 stayed 16 sds from the others in x")


def test_the_ess_that_is_asked_for_is_reached(manychain):
    result = manychain.json("sample", *normals(), "--ess", 1e6)
    assert min(variable["ess"] for variable in result["variables"].values()) >= 1e6
    assert_means(result, {"x[0]": 0})
    assert result["variables"]["x[0]"]["q975"] == pytest.approx(1.96, abs=5 * 2.67 / 50000**0.5)


def coverage_and_alarms(manychain, arguments, name, truth, seeds):
    covered = alarms = 0
    for seed in range(seeds):
        options = ["--seed", seed, "--threads", 1, "--keep", 0]
        result = manychain.json("sample", *arguments, *options, status=(0, 3))
        found = result["variables"][name]
        covered += abs(found["mean"] - truth) <= 1.96 * found["mcse_mean"]
        alarms += not result["converged"]
    return covered / seeds, alarms / seeds


@pytest.mark.parametrize(
    ("arguments", "name", "truth"),
    [
        (normals((5, -3, 0), (1, 100, 0.01)), "x[1]", -3),
        (with_data("wall"), "x", 1),
        (two_modes(2, 20, 0.3), "right", 0.7),
        ([*normals(), "--chains", 4, "--ess", 2000], "x[0]", 0),
    ],
    ids=["normal", "wall", "modes", "four chains"],
)
def test_error_bars_cover_the_truth(manychain, arguments, name, truth):
    seeds = 500
    coverage, alarms = coverage_and_alarms(manychain, arguments, name, truth, seeds)
    assert abs(coverage - 0.95) < 3 * math.sqrt(0.95 * 0.05 / seeds)
    assert alarms < 0.01


def test_the_coverage_test_catches_start_up_bias(manychain):
    biased = [*normals((5, -3, 0)), "--step-size", 1.4, "--warmup", 0, "--steps", 2000]
    coverage, alarms = coverage_and_alarms(manychain, biased, "x[0]", 5, 50)
    assert coverage < 0.5
    assert alarms == 1


@pytest.mark.parametrize(("dim", "temperatures"), [(1, 6), (10, 12)])
def test_tempering_weighs_a_mode_that_no_chain_starts_in(manychain, dim, temperatures):
    init = manychain.write("init.json", json.dumps({"x": [-20] + [0] * (dim - 1)}))
    arguments = ["sample", *two_modes(dim, 40, 1), "--init", init, "--no-search"]
    for seed in range(3):
        result = manychain.json(*arguments, "--temperatures", temperatures, "--seed", seed)
        assert_means(result, {"right": 0.7})
        assert min(result["tempering"]["swap_rates"]) > 0.05
    if dim == 10:
        assert manychain.json(*arguments)["variables"]["right"]["mean"] == 0


def test_a_ladder_that_is_never_crossed_is_refused(manychain):
    arguments = [*two_modes(10, 40, 1), "--temperatures", 2, "--init-radius", 1]
    assert "round trips" in " ".join(manychain.json("sample", *arguments, status=3)["reasons"])


def test_single_precision_is_right_or_refused(manychain):
    single = ["--precision", "single"]
    for arguments in ([*normals(), *single], normals(offset=-1e8)):
        result = manychain.json("sample", *arguments)
        assert_means(result, {"x[0]": 0})
        assert_sds(result, {"x[0]": 1})
    for rounded in (normals(offset=-1e8), normals(offset=-1e6), normals((1e6, 0, 0), (2500, 1, 1))):
        assert first_reason(manychain, *rounded, *single).startswith("rounding")


def test_single_precision_is_refused_where_only_it_underflows(manychain):
    model = manychain.write(
        "model.cpp",
        """void model(Model& m) {
          real x = m.param("x");
          m += log(exp(-102 - 0.5 * x * x) * 1e30 + 0 * x) * 0 - 0.5 * x * x;
        }""",
    )
    assert "where in double it is not" in first_reason(manychain, model, "--precision", "single")


def test_rounding_errors_far_out_do_not_pass_for_a_mode(manychain):
    model = manychain.write(
        "model.cpp",
        """void model(Model& m) {
          real nu = m.param("nu", lower(1));
          m += cauchy_lpdf(nu, 0, 10);
          for (int i = 0; i < 50; ++i) {
            double y = (i - 24.5) / 15;
            if (m.integer("by_hand") == 0) {
              m += student_t_lpdf(y, nu, 0, 1);
            } else {
              m += lgamma(nu / 2 + 0.5) - lgamma(nu / 2) - log(nu) / 2;
              m += -(nu + 1) / 2 * log1p(y * y / nu);
            }
          }
        }""",
    )
    assert manychain.json("sample", model, "--set", "by_hand=0")["variables"]["nu"]["q50"] < 100
    # At some seeds the steps run away among the errors, and the run is refused for that instead.
    reasons = [first_reason(manychain, model, "--set", "by_hand=1", "--seed", s) for s in range(4)]
    assert any("jumps at the least change of nu" in reason for reason in reasons)


def test_a_rough_density_is_refused_though_every_other_rule_passes(manychain):
    assert_means(manychain.json("sample", *with_data("rough", roughness=0)), {"x": 100})
    (reason,) = manychain.json("sample", *with_data("rough", roughness=1), status=3)["reasons"]
    assert reason.startswith("rounding: the log-density jumps at the least change of x")


@pytest.mark.parametrize(
    ("change", "opening"),
    [
        ({"least": 0.1}, "not finite: root was NaN"),
        ({"shape": 0.05}, "rounding: p comes as near to a bound"),
    ],
)
def test_values_that_a_double_cannot_hold_are_refused(manychain, change, opening):
    sound = {"shape": 2, "least": 0}
    assert_means(manychain.json("sample", *with_data("edges", **sound)), {"p": 0.5})
    (reason,) = manychain.json("sample", *with_data("edges", **sound | change), status=3)["reasons"]
    assert reason.startswith(opening)


def test_short_superchains_do_not_pass_the_funnel(manychain):
    arguments = ["--superchains", 64, "--chains", 4096, "--warmup", 1000, "--steps", 10]
    assert "stood still" in first_reason(manychain, *with_data("funnel", dim=10), *arguments)


def test_scratch_that_would_be_shared_is_refused(manychain):
    model = manychain.write(
        "model.cpp",
        """void model(Model& m) {
          auto make = [&](real v) { auto w = m.scratch("w", 1); w[0] = v; return w; };
          real x = m.param("x");
          auto a = make(x), b = make(2 * x);
          m += normal_lpdf(a[0], 0, 1);
        }""",
    )
    assert "model.cpp:5: a scratch array" in manychain("sample", model, status=2).stderr
