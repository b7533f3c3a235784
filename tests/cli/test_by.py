"""manychain sample --by, on Poisson counts whose posteriors are exactly gamma."""

import math

import numpy as np


def run(manychain, lines, *options, **how):
    manychain.write("d.csv", "clinic,visits\n" + "".join(f"{line}\n" for line in lines))
    model = manychain.examples / "clinics.cpp"
    return manychain.json("sample", model, "--data", "d.csv", "--by", "clinic", *options, **how)


def test_ragged_data_sets_converge_and_cover_after_one_compilation(manychain):
    manychain.env["XDG_CACHE_HOME"] = str(manychain.folder / "cache")
    random = np.random.default_rng(1)
    counts = [random.poisson(random.gamma(2, 5), random.integers(1, 21)) for _ in range(2000)]
    lines = [f"c{i},{count}" for i, group in enumerate(counts) for count in group]
    groups = run(manychain, lines, status=(0, 3))["groups"]
    assert list(groups) == [f"c{i}" for i in range(2000)]
    assert np.mean([group["converged"] for group in groups.values()]) >= 0.995
    rates = [group["variables"]["rate"] for group in groups.values()]
    means, errors = (np.array([rate[key] for rate in rates]) for key in ("mean", "mcse_mean"))
    exact = np.array([(2 + group.sum()) / (0.2 + len(group)) for group in counts])
    # With 32 chains, 1.96 standard errors cover 94.1%.
    assert abs(np.mean(abs(means - exact) < 1.96 * errors) - 0.941) < 4 * math.sqrt(0.056 / 2000)
    assert np.mean(abs(means - 1.02 * exact) < 1.96 * errors) < 0.5
    assert all(rate["q025"] < rate["q50"] < rate["q975"] for rate in rates)
    # One module describes the model, and one samples it.
    assert len({file.parent for file in manychain.folder.glob("cache/**/module.*")}) == 2


def test_a_bad_data_set_does_not_stop_or_change_the_others(manychain):
    groups = run(manychain, ["a,3", "negative,-1", "fraction,2.5", "b,9", "a,5"], status=3)[
        "groups"
    ]
    for label in ("negative", "fraction"):
        assert not groups[label]["converged"]
        assert groups[label]["reasons"][0].startswith("bad input")
        assert groups[label]["reason_kinds"] == ["bad input"]
    assert groups["a"]["converged"]
    assert groups["b"] == run(manychain, ["b,9"])["groups"]["b"]


def test_labels_are_text(manychain):
    groups = run(manychain, ["007,4", "7,4", "7.0,4", '"Köln, ""Süd""",4', "=1+1,4"])["groups"]
    assert list(groups) == ["007", "7", "7.0", 'Köln, "Süd"', "=1+1"]
    assert len({group["seed"] for group in groups.values()}) == 5
