"""What a constraint says about itself is all that the host knows of it."""

import json
import math

import pytest

# The library has never heard of this constraint.
CENTRED_ROWS = """
struct CentredRows : core::Constraint {
  static constexpr const char* name = "centred_rows";

  static int coordinates(ParameterShape shape) { return shape.rows * (shape.cols - 1); }
  static CoordinateFacts coordinate(ParameterShape shape, int i) {
    return {i + i / (shape.cols - 1) + 1};
  }
  static bool is_fixed(ParameterShape shape, int) { return shape.cols == 1; }
  static Objection check_declaration(ParameterShape shape) {
    if (shape.cols > 9) return {"'{}' has {} columns; use at most {}", 1.0 * shape.cols, 9};
    return {};
  }
  static Objection check_values(const double* values, ParameterShape shape) {
    for (int i = 0; i < shape.rows; ++i) {
      double sum = 0;
      for (int j = 0; j < shape.cols; ++j) sum += values[i * shape.cols + j];
      if (abs(sum) > 1e-6) return {"'{}' is not centred: row {} sums to {}", 1.0 * i, sum};
    }
    return {};
  }

  void constrain(const real* x, ParameterShape shape, real* values, core::Jacobian<real>&) const {
    for (int i = 0; i < shape.rows; ++i, values += shape.cols) {
      values[0] = 0;
      for (int j = 1; j < shape.cols; ++j) values[0] -= values[j] = *x++;
    }
  }
  void unconstrain(const real* values, ParameterShape shape, real* x) const {
    for (int i = 0; i < shape.size(); ++i)
      if (i % shape.cols != 0) *x++ = values[i];
  }
};

void model(Model& m) {
  auto a = m.params("a", {2, m.integer("cols")}, CentredRows{});
  auto shares = m.params("shares", 2, simplex());
  for (int i = 0; i < a.rows(); ++i)
    for (int j = 0; j < a.cols(); ++j) m += normal_lpdf(a(i, j), i * j, 1);
}
"""
SHORT_WALK = ("--step-size", 1, "--warmup", 200, "--steps", 20000)


@pytest.fixture
def model(manychain):
    manychain.write("model.cpp", CENTRED_ROWS)
    return lambda cols: ("model.cpp", "--set", f"cols={cols}")


def test_a_constraint_from_outside_the_library_is_sampled(manychain, model):
    variables = manychain.json("sample", *model(3), *SHORT_WALK)["variables"]
    means = {f"a[{i},{j}]": i * (j - 1) for i in range(2) for j in range(3)}
    assert list(variables) == [*means, "shares[0]", "shares[1]"]
    for name, mean in means.items():
        error = variables[name]["mcse_mean"]
        assert abs(variables[name]["mean"] - mean) < 4.5 * error < 0.1, name
        # A normal's sd has a smaller standard error than its mean.
        assert abs(variables[name]["sd"] - math.sqrt(2 / 3)) < 4.5 * error, name


def test_it_compiles_for_a_gpu(manychain, model):
    run = manychain("compile", *model(3), "--arch", "sm_90", "--step-size", 1, status=None)
    if "without CUDA" in run.stderr or "were not found" in run.stderr:
        pytest.skip(run.stderr)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("cols", "message"),
    [(10, "'a' has 10 columns; use at most 9"), (0, "'a' cannot have 2 x 0 values")],
)
def test_its_objection_to_a_declaration_names_the_line(manychain, model, cols, message):
    line = CENTRED_ROWS[: CENTRED_ROWS.index('m.params("a"')].count("\n") + 1
    assert f"model.cpp:{line}: {message}" in manychain("sample", *model(cols), status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a[1,2]": 0.5}, "'a' is not centred: row 1 sums to 0.5"),
        ({"shares[1]": 0.25}, "the start of the simplex 'shares' sums to 0.75"),
        ({"shares[0]": 1.5, "shares[1]": -0.5}, "shares[0] = 1.5, which breaks its constraint"),
    ],
)
def test_a_start_is_checked_by_its_constraint(manychain, model, change, message):
    start = {f"a[{i},{j}]": 0 for i in range(2) for j in range(3)}
    start |= {"shares[0]": 0.5, "shares[1]": 0.5} | change
    options = ("--init", manychain.write("start.json", json.dumps(start)), *SHORT_WALK)
    assert message in manychain("sample", *model(3), *options, status=2).stderr


@pytest.mark.parametrize("third", [0.333333, 0.33])
def test_a_simplex_may_start_from_rounded_shares(manychain, third):
    model = manychain.write("model.cpp", 'void model(Model& m) { m.params("w", 3, simplex()); }')
    start = manychain.write("start.json", json.dumps({"w": [third] * 3}))
    one_tiny_step = ("--step-size", 1e-9, "--warmup", 0, "--steps", 1)
    result = manychain.json("sample", model, "--init", start, *one_tiny_step, status=3)
    assert [w["mean"] for w in result["variables"].values()] == pytest.approx([1 / 3] * 3)
