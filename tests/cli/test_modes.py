"""A default run finds modes that its starts miss, and weighs them. `make modes` uses 20 seeds."""

import json

import pytest
from multimodal import CONNECTED, MULTIMODAL, Problem
from repeatable import bits, bits_of

PROBLEMS = {**MULTIMODAL, **CONNECTED}

# Only a random point near it shows the second mode of these; docs/modes.md gives the rates.
FOUND_BY_LUCK = ("narrow beside wide", "two boxes", "a centre that takes its effects along")

FAR_MODE = Problem(
    """
  real x = m.param("x");
  m += log_mix(m.scalar("share"), normal_lpdf(x, 1000, 1), normal_lpdf(x, 0, 1));""",
    {"x": 300},
    2,
    {"share": 0.3},
)
SIGNS = Problem(
    """
  auto x = m.params("x", m.integer("d"));
  for (int i = 0; i < x.size(); ++i) m += normal_lpdf(25, x[i] * x[i], 1);""",
    {"x[0]": 0},
    16,
    {"d": 4},
)


def files_of(manychain, problem):
    model = manychain.write("model.cpp", problem.source)
    if not problem.data:
        return (model,)
    return (model, "--data", manychain.write("data.json", json.dumps(problem.data)))


def is_right(result, problem):
    found = result["variables"]
    return result["converged"] and all(
        abs(found[name]["mean"] - truth) < 5 * found[name]["mcse_mean"]
        for name, truth in problem.means.items()
    )


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_modes_are_found_and_weighed(manychain, seeds, name):
    problem = PROBLEMS[name]
    missed = []
    for seed in seeds:
        result = manychain.json("sample", *files_of(manychain, problem), "--seed", seed)
        if not is_right(result, problem) or problem.modes not in (None, result["modes"]):
            missed.append(seed)
    assert len(missed) <= (len(seeds) // 10 if name in FOUND_BY_LUCK else 0), missed


def test_without_the_search_a_far_mode_is_missed(manychain):
    run = ("sample", *files_of(manychain, FAR_MODE))
    assert is_right(manychain.json(*run), FAR_MODE)
    assert "has 2 modes" in manychain(*run).stdout
    missed = manychain.json(*run, "--no-search")
    assert not is_right(missed, FAR_MODE) and missed["modes"] is None


@pytest.mark.parametrize(
    "options",
    [
        ("--chains", 2),
        ("--init", "start.json"),
        ("--ess", 400, "--chains", 32),
        ("--warmup", 300, "--steps", 2000),
        ("--precision", "single"),
        ("--move", "independence"),
        ("--superchains", 8),
    ],
    ids=str,
)
def test_other_options_keep_the_search(manychain, seeds, options):
    manychain.write("start.json", '{"x": 0.5}')
    for seed in seeds:
        result = manychain.json("sample", *files_of(manychain, FAR_MODE), *options, "--seed", seed)
        assert is_right(result, FAR_MODE) and result["modes"] == 2, seed


def test_a_mode_that_only_the_starts_know_is_weighed_with_those_of_the_search(manychain):
    hidden = Problem(
        """
  real x = m.param("x"), y = m.param("y");
  real known = log_mix(0.5, normal_lpdf(x, -30, 1), normal_lpdf(x, 30, 1)) + normal_lpdf(y, 0, 1);
  real spike = normal_lpdf(x, 4321, 0.01) + normal_lpdf(y, -1234, 0.01);
  m += log_mix(0.4, select(spike > -100, spike, -infinity), known);""",
        {"y": -0.4 * 1234},
    )
    run = ("sample", *files_of(manychain, hidden))
    assert not is_right(manychain.json(*run), hidden)
    manychain.write("start.json", '{"x": 4321, "y": -1234}')
    assert is_right(manychain.json(*run, "--init", "start.json"), hidden)


def test_each_data_set_is_searched(manychain):
    manychain.write("sets.csv", "g,share\n" + "".join(f"{i},{(i + 1) / 40}\n" for i in range(30)))
    model = manychain.write("model.cpp", FAR_MODE.source)
    groups = manychain.json("sample", model, "--data", "sets.csv", "--by", "g")["groups"]
    for label, group in groups.items():
        assert is_right(group, Problem("", {"x": 1000 * (int(label) + 1) / 40})), label


def test_a_walk_that_cannot_weigh_the_modes_is_refused(manychain):
    run = ("sample", *files_of(manychain, FAR_MODE), "--set", "share=0.002", "--move", "gaussian")
    result = manychain.json(*run, status=3)
    assert "2 separate modes, which a random walk cannot weigh" in result["reasons"][0]


def test_a_fixed_step_makes_no_search(manychain):
    run = ("sample", *files_of(manychain, FAR_MODE), "--step-size", 2.4)
    assert bits(manychain, *run) == bits(manychain, *run, "--no-search")


def test_sixteen_modes_are_weighed_and_too_many_are_refused(manychain, seeds):
    run = ("sample", *files_of(manychain, SIGNS))
    for seed in seeds:
        result = manychain.json(*run, "--seed", seed)
        assert is_right(result, SIGNS) and result["modes"] == 16, seed
    refused = manychain.json(*run, "--set", "d=9", status=3)
    assert refused["reason_kinds"][0] == "too many modes"


def test_optimize_finds_a_peak_that_annealing_misses(manychain):
    run = ("optimize", *files_of(manychain, MULTIMODAL["narrow beside wide"]), "--chains", 16)
    found, missed = manychain.json(*run), manychain.json(*run, "--no-search")
    assert list(found["mode"].values()) == pytest.approx([40, -70, 15], abs=1e-6)
    assert found["notes"][-1].startswith("found by the search")
    assert missed["log_density"] < found["log_density"] - 3


def test_the_search_keeps_its_bits_on_threads_and_ranks_and_when_cut(manychain, mpirun):
    run = ("sample", *files_of(manychain, MULTIMODAL["period"]), "--chains", 64, "--ess", 2000)
    unbroken = bits(manychain, *run)
    assert bits(manychain, *run, threads=2, launcher=mpirun(2)) == unbroken
    cut = (*run, "--checkpoint", "run.ckpt")
    for _ in range(2):
        manychain(*cut, "--max-time", 1e-9, status=4)
    resumed = manychain(*cut, "--json")
    assert "went on from step 0," in resumed.stderr
    assert bits_of(manychain, resumed) == unbroken
