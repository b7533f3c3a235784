"""manychain calibrate, against exact values for a Gaussian step on a standard normal."""

import csv
import math

import numpy as np
import pytest

BEST = {1: 2.426, 10: 0.756}  # the scales that maximise the expected squared jump


def exact(step, dim):
    """Acceptance and ESJD. A step of length r is accepted with probability 2 Phi(-r / 2)."""
    chi = (np.arange(4000) + 0.5) * min(16, 20 / step) / 4000
    log_norm = (dim / 2 - 1) * math.log(2) + math.lgamma(dim / 2)
    weight = np.exp((dim - 1) * np.log(chi) - chi**2 / 2 - log_norm) * (chi[1] - chi[0])
    accepted = weight * np.vectorize(math.erfc)(step * chi / math.sqrt(8))
    return accepted.sum(), (accepted * (step * chi) ** 2).sum()


def normal(manychain, dim, grid, *options):
    model = manychain.examples / "normal.cpp"
    return ("calibrate", model, "--set", f"dim={dim}", "--step-sizes", grid, *options)


def answer(result):
    return result["rows"], result["best"]


@pytest.mark.parametrize(("dim", "grid"), [(1, "0.1:30:15"), (10, "0.1:2:12")])
def test_recovers_the_exact_curve(manychain, dim, grid):
    result = manychain.json(*normal(manychain, dim, grid, "--chains", 128))
    for row in result["rows"]:
        acceptance, esjd = exact(row["step_size"], dim)
        assert abs(row["acceptance"] - acceptance) < 5 * row["acceptance_se"]
        assert abs(row["esjd"] - esjd) < 5 * row["esjd_se"]
        # The same check tells a step that is 10% off.
        assert abs(row["acceptance"] - exact(1.1 * row["step_size"], dim)[0]) > (
            5 * row["acceptance_se"]
        )
    # A walk of tiny steps is a diffusion, for which ESS per step is a quarter of its squared jump.
    slow = result["rows"][0]
    assert abs(slow["ess_per_step"] - slow["esjd"] / dim / 4) < 4 * slow["ess_per_step_se"]
    best = result["best"]
    assert abs(math.log(best["step_size"] / BEST[dim])) < math.log(best["high"] / best["low"]) < 0.5
    assert not best["at_edge"]
    assert (slow["remark"], result["rows"][-1]["remark"]) == ("too small", "too large")
    assert result["notes"] == []


@pytest.mark.parametrize("grid", ["0.5:12:12", "0.1:30:5"])
def test_the_interval_covers_the_optimum(manychain, grid):
    small = ("--seeds", 8, "--chains", 128, "--steps", 128)
    runs = [manychain.json(*normal(manychain, 1, grid, *small, "--seed", 8 * r)) for r in range(30)]
    assert sum(run["best"]["low"] < BEST[1] < run["best"]["high"] for run in runs) >= 25


@pytest.mark.parametrize("dim", [45, 120])
def test_normals_of_many_dimensions_are_found_stationary(manychain, dim):
    """The warm-up is bounded here, so its pilots are short and the survey gives the verdict."""
    step = 2.38 / math.sqrt(dim)
    result = manychain.json(*normal(manychain, dim, f"{step / 2}:{step}:2", "--seeds", 2))
    assert not any(note.startswith("not stationary") for note in result["notes"])
    for row in result["rows"]:
        acceptance = exact(row["step_size"], dim)[0]
        # Two seeds cannot estimate an error. Acceptances have an autocorrelation time below 2.
        error = math.sqrt(
            2 * acceptance * (1 - acceptance) / (2 * result["chains"] * result["steps"])
        )
        assert abs(row["acceptance"] - acceptance) < 4 * error


def test_a_stuck_step_never_wins(manychain):
    result = manychain.json(*normal(manychain, 1, "1:1e12:5", "--chains", 4, "--steps", 2000))
    assert result["best"]["step_size"] == 1
    assert result["best"]["at_edge"]
    assert (result["rows"][-1]["remark"], result["rows"][-1]["ess_per_step"]) == ("stuck", None)
    result = manychain.json(*normal(manychain, 1, "1e9:1e12:2", "--chains", 4))
    assert result["best"]["step_size"] is None


def test_preconditioning_measures_steps_in_posterior_sds(manychain):
    model = manychain.write(
        "narrow.cpp",
        'void model(Model& m) { real x = m.param("x"), y = m.param("y");\n'
        "  m += normal_lpdf(x, 0, 100) + normal_lpdf(y, x / 100, 0.01); }",
    )
    command = ("calibrate", model, "--seeds", 8, "--chains", 128)
    result = manychain.json(*command, "--step-sizes", "0.5:5:7", "--precondition")
    for row in result["rows"]:
        assert abs(row["acceptance"] - exact(row["step_size"], 2)[0]) < 5 * row["acceptance_se"]
    plain = manychain.json(*command, "--step-sizes", "0.01:1:3")
    assert plain["notes"][0].startswith("short trials")
    hasty = manychain.json(*command, "--step-sizes", "0.01:1:3", "--warmup", 0, "--no-search")
    assert hasty["notes"][0].startswith("not stationary")
    assert hasty["best"]["low"] is None


def test_a_custom_move_is_tried_under_tempering(manychain):
    model = manychain.write(
        "doubled.cpp",
        'void model(Model& m) { m += normal_lpdf(m.param("x"), 0, 1); }\n'
        "void propose(Proposal& p) { p.set(0, p.current(0) + 2 * p.step_size() * p.normal()); }",
    )
    options = ("--step-sizes", "0.3:3:4", "--move", "custom", "--temperatures", 4, "--chains", 64)
    for row in manychain.json("calibrate", model, *options)["rows"]:
        assert abs(row["acceptance"] - exact(2 * row["step_size"], 1)[0]) < 5 * row["acceptance_se"]


def test_files_threads_and_checkpoints_change_nothing(manychain):
    command = normal(manychain, 1, "0.5:8:5", "--seeds", 4, "--steps", 4000)
    plain = manychain.json(*command, "--summary", "s.csv")
    with open(manychain.folder / "s.csv") as file:
        rows = list(csv.DictReader(file))
    assert [row["seed"] for row in rows] == list("0123") * 5
    resumable = (*command, "--checkpoint", "c", "--threads", 1)
    for seconds in (0.001, 0.02, 0.04):
        manychain(*resumable, "--max-time", seconds, status=4 if seconds == 0.001 else (0, 4))
    assert answer(manychain.json(*resumable, "--report", "r.html")) == answer(plain)
    assert "--seeds" in manychain(*resumable, "--seeds", 5, status=2).stderr


def test_ranks_change_nothing(manychain, mpirun):
    command = normal(manychain, 1, "0.5:8:5", "--seeds", 3)
    together = manychain.json(*command, "--report", "r.html", launcher=mpirun(2))
    assert answer(together) == answer(manychain.json(*command))


def test_running_out_of_time_is_said(manychain):
    command = normal(manychain, 1, "0.5:8:5", "--steps", 1e9, "--max-time", 0.05)
    assert "--max-time before any step size" in manychain(*command, status=1).stderr


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ("1:2:1e6", (), "COUNT from 2 to 500"),
        ("1:2:1", (), "is not a grid"),
        ("1:2:3", ("--seeds", 1e12), "--seeds 1000000000000 is out of range"),
        ("1:2:500", ("--seeds", 1e7), "GB of memory"),
        ("1:2:3", ("--move", "independence"), "no step size"),
        ("1:2:3", ("--move", "custom"), "needs a proposal"),
        ("1:2:3", ("--steps", 2), "too few"),
    ],
)
def test_bad_input_is_refused(manychain, grid, options, message):
    assert message in manychain(*normal(manychain, 10, grid, *options), status=2).stderr
