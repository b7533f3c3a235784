"""Heavy tails, rare events, improper posteriors, and quantities that rounding spoils."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

TARGETS = Path(__file__).parent / "targets"


def model(name, **data):
    settings = [word for key, value in data.items() for word in ("--set", f"{key}={value}")]
    return [TARGETS / f"{name}.cpp", *settings, "--threads", 1]


def tails(spread=5, threshold=4):
    return model("tails", spread=spread, threshold=threshold)


def withheld(result):
    return [name for name, found in result["variables"].items() if found["tail_shape"] is not None]


def upper_tail(z):
    return math.erfc(z / math.sqrt(2)) / 2


@pytest.mark.parametrize("spread", [5, 100], ids=["lognormal", "too large to square"])
def test_a_heavy_tail_loses_its_mean_and_keeps_its_quantiles(manychain, spread):
    result = manychain.json("sample", *tails(spread))
    assert withheld(result) == ["lognormal", "cauchy"]
    (note,) = result["notes"]
    assert note.startswith("the mean and sd of lognormal, cauchy are withheld")
    found = result["variables"]["lognormal"]
    assert found["mean"] is found["sd"] is found["mcse_mean"] is None
    # A normal's 97.5% quantile has a standard error of 2.67 over the root of the ESS.
    error = 2.67 / math.sqrt(found["ess"])
    assert math.log(found["q975"]) / spread == pytest.approx(1.96, abs=4 * error)
    assert found["rhat"] < 1.01
    assert result["variables"]["cauchy"]["tail_shape"] == pytest.approx(1, abs=0.3)
    light = manychain.json("sample", *tails(spread=1))
    assert result["steps"] == light["steps"], "the tail has cost no steps"


def test_means_that_can_be_trusted_stand(manychain):
    for seed in range(10):
        result = manychain.json("sample", *tails(spread=1.5), "--seed", seed)
        assert withheld(result) == ["cauchy"]
        for name, truth in {"lognormal": math.exp(1.5**2 / 2), "slab": 0}.items():
            found = result["variables"][name]
            assert abs(found["mean"] - truth) < 4.5 * found["mcse_mean"], (seed, name)


def test_the_table_gives_each_quantile_its_own_digits(manychain):
    found = manychain.json("sample", *tails())["variables"]["lognormal"]
    lines = manychain("sample", *tails()).stdout.splitlines()
    cells = next(line.split() for line in lines if line.startswith("lognormal"))
    assert cells[1:4] == ["withheld", "-", "-"]
    exact = [found[key] for key in ("q025", "q50", "q975")]
    assert [float(cell) for cell in cells[4:7]] == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    "options",
    [
        ("--keep", 0),
        ("--keep", 10),
        ("--keep", 40, "--chains", 4, "--ess", 2000),
        ("--keep", 0, "--steps", 500),
        ("--keep", 0, "--superchains", 16, "--chains", 2048, "--warmup", 400, "--steps", 16),
    ],
)
def test_few_kept_draws_do_not_hide_a_tail(manychain, options):
    assert withheld(manychain.json("sample", *tails(), *options)) == ["lognormal", "cauchy"]


def test_few_kept_draws_are_a_part_of_many_and_give_the_quantiles(manychain):
    def kept(count):
        options = ["--chains", 4, "--steps", 1000, "--keep", count, "--output", "draws.csv"]
        result = manychain.json("sample", *tails(), *options)
        draws = np.loadtxt(manychain.folder / "draws.csv", delimiter=",", skiprows=1, usecols=2)
        assert result["variables"]["z"]["q95"] == pytest.approx(np.quantile(draws, 0.95))
        return draws.reshape(4, -1)

    assert np.array_equal(kept(100), kept(4000)[:, ::40])


def test_ranks_and_checkpoints_change_no_bit(manychain, mpirun):
    command = ["sample", *tails(), "--keep", 100]
    alone = manychain.json(*command)
    assert manychain.json(*command, launcher=mpirun(2))["variables"] == alone["variables"]
    saving = [*command, "--checkpoint", "run.ckpt"]
    while manychain(*saving, "--max-time", 1e-9, status=(0, 4)).returncode == 4:
        pass
    resumed = manychain.json(*saving)
    assert resumed["variables"] == alone["variables"]
    assert resumed["notes"][-1] == alone["notes"][0]


def test_each_data_set_is_judged_by_its_own_tail(manychain):
    manychain.write("d.csv", "set,spread\nlight,0.5\nheavy,5\n")
    options = ["--data", "d.csv", "--by", "set", "--summary", "s.csv", "--report", "r.html"]
    result = manychain.json("sample", *model("tails", threshold=1), *options)
    assert "lognormal" in withheld(result["groups"]["heavy"])
    assert "lognormal" not in withheld(result["groups"]["light"])
    assert "data sets (light, heavy)" in result["notes"][0]
    with open(manychain.folder / "s.csv") as lines:
        rows = {
            row["group"]: row for row in csv.DictReader(lines) if row["variable"] == "lognormal"
        }
    assert rows["heavy"]["mean"] == rows["light"]["tail_shape"] == "NaN"
    assert float(rows["heavy"]["q50"]) > 0
    assert '"withheld":true' in (manychain.folder / "r.html").read_text()


def test_a_study_withholds_what_its_replicates_would_alone(manychain):
    options = ["--seeds", 4, "--at", "300,2000", "--summary", "s.csv"]
    result = manychain.json("study", *tails(), *options)
    for row in result["rows"]:
        heavy, light = row["variables"]["lognormal"], row["variables"]["z"]
        assert (heavy["withheld_fraction"], heavy["mean"]) == (1, None)
        assert light["withheld_fraction"] == 0
    with open(manychain.folder / "s.csv") as lines:
        rows = [row for row in csv.DictReader(lines) if row["variable"] == "lognormal"]
    for row in rows[3], rows[7]:
        same = ["--keep", 0, "--seed", row["seed"], "--steps", row["steps"]]
        alone = manychain.json("sample", *tails(), *same)["variables"]["lognormal"]
        assert float(row["tail_shape"]) == alone["tail_shape"]


def test_diagnose_notes_a_heavy_tail(manychain):
    manychain("sample", *tails(), "--keep", 8192, "--output", "draws.csv")
    variables = manychain.json("diagnose", "draws.csv")["variables"]
    noted = [name for name, found in variables.items() if "heavy tail" in json.dumps(found)]
    assert noted == ["lognormal", "cauchy"]


def test_an_event_that_is_never_or_always_seen_gets_a_bound(manychain):
    for threshold, mean in (6, 0), (-6, 1):
        variables = manychain.json("sample", *tails(threshold=threshold))["variables"]
        least_ess = min(variables["z"]["ess"], variables["w"]["ess"])
        assert variables["event"]["mean"] == mean
        assert variables["event"]["mcse_mean"] == pytest.approx(3 / least_ess)
        assert (variables["constant"]["sd"], variables["constant"]["mcse_mean"]) == (0, None)


def test_error_bars_cover_an_event_that_is_seldom_seen(manychain):
    seeds, chance = 200, upper_tail(3.7)
    truths = ["--truth", f"event={chance}"]
    options = ["--seeds", seeds, "--at", 128, *truths]
    (row,) = manychain.json("study", *tails(spread=1, threshold=3.7), *options)["rows"]
    assert row["variables"]["event"]["coverage"] > 0.95 - 3 * math.sqrt(0.95 * 0.05 / seeds)
    seen = manychain.json("sample", *tails(threshold=3.2))["variables"]
    assert seen["cost"]["mcse_mean"] == pytest.approx(100 * seen["event"]["mcse_mean"])


def far_out(shape=1, power=2, shape_at_one=1):
    return model("far_out", shape=shape, power=power, shape_at_one=shape_at_one)


def logarithms(of_phi=0.01, of_tau=0.01):
    return model("logarithms", of_phi=of_phi, of_tau=of_tau)


@pytest.mark.parametrize(
    ("improper", "proper", "name"),
    [
        (far_out(shape=0), far_out(shape=0.001), "tau"),
        (far_out(power=1), far_out(power=1.01), "x"),
        (far_out(shape_at_one=0), far_out(shape_at_one=0.001), "p"),
        (model("centred", shape=0), model("centred", shape=0.001), "tau"),
        (logarithms(of_phi=0), logarithms(of_phi=1e-10), "log_phi"),
        (logarithms(of_tau=0), logarithms(of_tau=1e-8), "log_tau"),
    ],
    ids=[
        "a scale at zero",
        "a tail",
        "a share at one",
        "a centred hierarchy",
        "exp overflows",
        "the logarithm of a scale",
    ],
)
def test_a_plateau_that_no_chain_reaches_is_refused(manychain, improper, proper, name):
    (reason,) = manychain.json("sample", *improper, status=3)["reasons"]
    assert reason.startswith(f"possibly improper: {name} can go to")
    assert manychain.json("sample", *proper)["converged"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_effects_that_all_take_one_value_of_the_data_are_no_mode(manychain, seed):
    assert manychain.json("sample", *model("centred", shape=0.001), "--seed", seed)["converged"]


def test_a_plateau_is_found_for_each_data_set_and_on_several_ranks(manychain, mpirun):
    manychain.write("d.csv", "set,shape\nproper,1\nimproper,0\n")
    options = [*model("far_out", power=2, shape_at_one=1), "--data", "d.csv", "--by", "set"]
    groups = manychain.json("sample", *options, status=3)["groups"]
    assert [group["reason_kinds"] for group in groups.values()] == [[], ["possibly improper"]]
    split = manychain("sample", *far_out(shape=0), launcher=mpirun(2), status=3)
    assert "tau can go to" in split.stdout


SUSPECTS = {
    "separated regression": (
        "for (int i = 0; i < 6; ++i) m += bernoulli_logit_lpmf(i > 2, a + b * i);",
        "S",
        True,
    ),
    "two groups": (
        "for (int i = 0; i < 2; ++i) m += normal_lpdf(8.0 * i, a, sqrt(1 + s * s));",
        "B",
        True,
    ),
    "no prior on a scale": ("", "A + B", True),
    "1/x at infinity": ("m -= log1p(s);", "A + B", True),
    "a vague gamma": ("m += gamma_lpdf(s, 0.001, 0.001);", "A + B", False),
    "lgammas that cancel": ("", "A + B + lgamma(s + 1) - lgamma(s + 4)", False),
}


@pytest.mark.parametrize("case", SUSPECTS)
def test_improper_is_said_when_true_and_only_then(manychain, case):
    branches = "".join(
        f'if (m.integer("case") == {index}) {{ {statement} m += {priors}; }}\n'
        for index, (statement, priors, _) in enumerate(SUSPECTS.values())
    )
    source = f"""void model(Model& m) {{
      real a = m.param("a"), b = m.param("b"), s = m.param("s", lower(0));
      real A = normal_lpdf(a, 0, 1), B = normal_lpdf(b, 0, 1), S = lognormal_lpdf(s, 0, 1);
      {branches}}}"""
    options = ["--set", f"case={list(SUSPECTS).index(case)}", "--threads", 1, "--max-steps", 20000]
    result = manychain.json("sample", manychain.write("m.cpp", source), *options, status=(0, 3))
    assert ("possibly improper" in result["reason_kinds"]) == SUSPECTS[case][2], result["reasons"]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_no_scale_or_resolvable_correlation_is_called_improper_or_rough(manychain, scale):
    source = """void model(Model& m) {
      real a = m.param("a"), b = m.param("b");
      double scale = m.scalar("scale");
      m += normal_lpdf(a, 100 * scale, scale) + normal_lpdf(b, a, 1e-7 * scale);
    }"""
    start = manychain.write("init.json", json.dumps({"a": 100 * scale, "b": 100 * scale}))
    options = ["--set", f"scale={scale}", "--init", start, "--threads", 1]
    found = manychain.json("sample", manychain.write("m.cpp", source), *options)["variables"]["b"]
    assert abs(found["mean"] - 100 * scale) < 4 * found["mcse_mean"]


@pytest.mark.parametrize(
    ("precision", "offset", "cancelled", "spoilt"),
    [
        ("double", 1e12, 0, None),
        ("double", 1e17, 0, "shifted"),
        ("double", 1e30, 0, "shifted"),
        ("single", 0, 0, None),
        ("single", 1.7e9, 0, "shifted"),
        ("single", 0, 1e7, "restored"),
    ],
)
def test_a_derived_quantity_is_resolved_or_refused(manychain, precision, offset, cancelled, spoilt):
    arguments = [*model("offset", offset=offset, cancelled=cancelled), "--precision", precision]
    result = manychain.json("sample", *arguments, status=3 if spoilt else 0)
    if spoilt:
        (reason,) = result["reasons"]
        assert reason.startswith(f"rounding: {spoilt}, near")
    else:
        found = result["variables"]["shifted"]
        assert abs(found["mean"] - offset - 10) < 4 * found["mcse_mean"]
