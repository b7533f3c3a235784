"""manychain optimize: known modes, and densities that have none."""

import math

import numpy as np
import pytest

SHAPES = """
void model(Model& m) {
  real x = m.param("x"), y = m.param("y"), s = m.param("s", lower(0));
  int kind = m.integer("kind");
  real peaked = gamma_lpdf(s, 3, 1), bowl = -square(x - 1) - square(y - 2);
  if (kind == 0) m += peaked - square(1 - x) - 100 * square(y - x * x);
  if (kind == 1) m += peaked + normal_lpdf(x, 1e6, 1e3) + normal_lpdf(y, 3e-5, 1e-7);
  if (kind == 2) m += 1e-9 * (peaked + bowl);
  if (kind == 3) m += bowl + gamma_lpdf(s, 3, 1e9);
  if (kind == 4) m += peaked + select(x + y < 2, bowl, -infinity);
  if (kind == 5) m += bowl - s;
  if (kind == 6) m += bowl - 0.5 * log(s) - s;
  if (kind == 7) m += peaked + x - square(y);
  if (kind == 8) m += peaked - square(x * x - 1) - square(y);
  if (kind == 9) m += peaked - square(x + y);
}
void propose(Proposal& p) {
  int i = p.step_number() % 2;
  p.set(i, p.current(i) + p.step_size() * p.normal());
  p.set(2, p.current(2) + p.step_size() * p.normal());
}
"""


def shape(manychain, kind, *options):
    return ("optimize", manychain.write("shapes.cpp", SHAPES), "--set", f"kind={kind}", *options)


def answer(result):
    return result["mode"], result["log_density"], result["chains_agreeing"]


def test_finds_the_global_optimum_of_rastrigin(manychain):
    command = ("optimize", manychain.examples / "rastrigin.cpp", "--set", "dim=10")

    def is_found(*options):
        return max(map(abs, manychain.json(*command, *options)["mode"].values())) < 0.01

    assert all(is_found("--seed", seed, "--no-search") for seed in range(8))
    assert not is_found("--steps", 100, "--no-search")
    assert is_found("--steps", 100)


@pytest.mark.parametrize(
    ("kind", "options", "mode", "note"),
    [
        (0, (), (1, 1, 2), None),
        (1, (), (1e6, 3e-5, 2), None),
        (2, (), (1, 2, 2), None),
        (2, ("--move", "custom"), (1, 2, 2), None),
        (3, (), (1, 2, 2e-9), None),
        (4, (), (0.5, 1.5, 2), "on a wall"),
        (5, (), (1, 2, 0), "on a bound"),
    ],
)
def test_finds_the_mode_without_a_jacobian(manychain, kind, options, mode, note):
    result = manychain.json(*shape(manychain, kind, *options))
    assert tuple(result["mode"].values()) == pytest.approx(mode, rel=1e-5, abs=1e-14)
    assert [text.split(":")[0] for text in result["notes"]] == ([note] if note else [])
    assert result["chains_agreeing"] > result["chains"] / 10


def test_the_log_density_keeps_its_constants(manychain):
    exact = math.log(2) - 2 - math.log(2 * math.pi * 1e3 * 1e-7)
    assert manychain.json(*shape(manychain, 1))["log_density"] == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize(
    ("kind", "options", "note"),
    [
        (6, (), "on a bound: the best point has s"),
        (7, (), "no mode: the log-density keeps rising as x"),
        (8, (), "not unique"),
        (9, (), "not unique"),
        (0, ("--steps", 1), "not settled"),
        (0, ("--steps", 1e9, "--max-time", 0.05), "out of time"),
    ],
)
def test_a_doubtful_answer_has_a_note(manychain, kind, options, note):
    assert note in manychain(*shape(manychain, kind, *options)).stderr


def test_a_badly_scaled_regression_gives_least_squares(manychain):
    random = np.random.default_rng(2)
    x = random.normal(1000, 1, 30)
    y = 5e4 - 30 * x + random.normal(0, 0.01, 30)
    manychain.write("d.csv", "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True)))
    model = manychain.write(
        "flat.cpp",
        'void model(Model& m) { auto x = m.data("x"), y = m.data("y");\n'
        '  real a = m.param("a"), b = m.param("b"), s = m.param("s", lower(0));\n'
        "  for (int i = 0; i < y.size(); ++i) m += normal_lpdf(y[i], a + b * x[i], s); }",
    )
    b, a = np.polyfit(x, y, 1)
    exact = {"a": a, "b": b, "s": np.std(y - a - b * x)}
    result = manychain.json("optimize", model, "--data", "d.csv")
    assert result["mode"] == pytest.approx(exact, rel=1e-4)
    assert result["notes"] == []


def test_checkpoints_and_ranks_change_nothing(manychain, mpirun):
    command = shape(manychain, 0)
    plain = manychain.json(*command)
    manychain(*command, "--checkpoint", "c", "--max-time", 0.001, status=4)
    manychain(*command, "--checkpoint", "c", "--max-time", 0.04, status=(0, 4))
    assert answer(manychain.json(*command, "--checkpoint", "c", launcher=mpirun(2))) == answer(
        plain
    )
