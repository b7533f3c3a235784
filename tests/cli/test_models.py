"""Model files as users write them. Each is compiled once, so a model has many independent parts."""

import json
import math
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

CONSTRAINTS = """
template <class Array>
real total(const Array& values) {
  real sum = 0;
  for (real value : values) sum += value;
  return sum;
}

void model(Model& m) {
  auto pair = m.params("pair", 2, ordered());
  auto waits = m.params("waits", 2, positive_ordered());
  auto shares = m.params("shares", m.integer("K"), simplex());
  real debt = m.param("debt", upper(0));
  real a = m.param("a", between(0, 1));
  real b = m.param("b", between(0, a));

  for (int i = 0; i < pair.size(); ++i) m += normal_lpdf(pair[i], 0, 1);
  m -= total(waits);
  for (int choice : m.integers("choice")) m += log(shares[choice]);
  m += exponential_lpdf(-debt, m.scalar("rate"));
  m.derived("inside", a > 0.5 && !(b > 0.5));
  m.derived("outside", select(a < 0.5 || b > 0.5, 10, 0));
}
"""
CONSTRAINTS_DATA = {"K": 3, "choice": [0, 2, 2, 2, 1, 2], "rate": 2}
CONSTRAINTS_MEANS = {
    "pair[0]": -1 / math.sqrt(math.pi),
    "pair[1]": 1 / math.sqrt(math.pi),
    "waits[0]": 0.5,
    "waits[1]": 1.5,
    "shares[0]": 2 / 9,
    "shares[1]": 2 / 9,
    "shares[2]": 5 / 9,
    "debt": -0.5,
    "a": 2 / 3,
    "b": 1 / 3,
    "inside": 0.5,
    "outside": 5,
}

ALGEBRA = """
void prepare(Data& d) {
  auto sizes = d.data("sizes");
  auto logs = d.array("logs", sizes.size());
  for (int i = 0; i < sizes.size(); ++i) logs[i] = log(sizes[i]);
  d.set("turn", 2 * pi);
}

real decayed(real rate) {
  real y[1] = {1};
  rk4([&](auto, const real* at, real* slope) { slope[0] = -rate * at[0]; }, y, 0, 1, 16);
  return y[0];
}

void model(Model& m) {
  auto covariance = m.data("covariance"), logs = m.data("logs");
  auto x = m.params("x", covariance.rows());
  auto factor = m.scratch("factor", covariance.rows(), covariance.cols());
  for (int i = 0; i < x.size(); ++i)
    for (int j = 0; j <= i; ++j) factor(i, j) = covariance(i, j);
  cholesky(factor);
  m += multi_normal_cholesky_lpdf(x, logs, factor);

  real centred[2];
  auto product = [&](int i, int j) { return centred[i] * centred[j]; };
  for (int i = 0; i < 2; ++i) centred[i] = x[i] - logs[i];
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j <= i; ++j) m.derived("product", i, j, product(i, j));

  real rate = m.param("rate", between(0, 1));
  m.derived("at", 1, decayed(rate));
  m.derived("at", 4, square(sin(m.scalar("turn") * rate)));
}
"""
ALGEBRA_DATA = {"covariance": [[1, 0.6], [0.6, 2]], "sizes": [10, 0.5]}
ALGEBRA_MEANS = {
    "x[0]": math.log(10),
    "x[1]": math.log(0.5),
    "rate": 0.5,
    "product[0,0]": 1,
    "product[1,0]": 0.6,
    "product[1,1]": 2,
    "at[1]": 1 - math.exp(-1),
    "at[4]": 0.5,
}

BRANCHES = """
void model(Model& m) {
  auto y = m.data("y");
  int k = m.scalar("k");
  real x = m.param("x");
  if (x < 0) {
    m += -infinity;
    return;
  }
  m += -x;
  int whole = 0;
  for (real rest = min(x, 50); rest >= 1; rest -= 1) ++whole;
  while (whole > 100) --whole;
  m.derived("whole", whole);
  m.derived("capped", x > 1 ? 1 : x);
  if (x > 1.5 && x < 1.5002) m += y[k];  // rarely reached
}
"""

HIDDEN = """
void model(Model& m) {
  real x = m.param("x");
  m += normal_lpdf(x, 0, 1);
  double kind = m.scalar("kind");
  if (abs(x - 0.5) < m.scalar("width")) {
    if (kind == 0) m += m.scalar("bonus");
    if (kind == 1) m.derived("rare", x);
    if (kind == 2) m.scratch("work", 3);
  }
}
"""

CONSTANTS = """
void model(Model& m) {
  real x = m.param("x");
  real narrow = normal_lpdf(x, 0, 1), wide = normal_lpdf(x, 0, 2);
  if (m.scalar("kind") == 0) m += log_sum_exp(narrow, wide);
  if (m.scalar("kind") == 1) m += log(exp(narrow) + exp(wide));
  if (m.scalar("kind") == 2) m += select(x > 0, narrow, wide);
  if (m.scalar("kind") == 3) m += (x > 0) * narrow + (x <= 0) * wide;
  m.derived("square", x * x);
}
"""

EDGES = """
void model(Model& m) {
  real x = m.param("x");
  real share = m.param("share", between(0, 100));
  m += select(x < m.scalar("floor"), -infinity, log(x) - x) + beta_lpdf(share / 100, 0.5, 0.5);
  m += select(x > m.scalar("pole"), infinity, 0);
}
"""

MISTAKES = """
void model(Model& m) {
  auto y = m.data("y"), table = m.data("table");
  auto x = m.params("x", m.integer("n"), between(0, m.scalar("top")));
  real local[2] = {x[0], x[1]};
  m += y[m.integer("i")];
  m += table(0, m.integer("column"));
  m += local[m.integer("k")];
  m += 6 / m.integer("divisor");
  if (m.integer("twice")) m.param("x");
  m += multi_normal_cholesky_lpdf(y, 0, table);
}
"""
SOUND_DATA = {"y": [1, 2], "table": [[1, 0], [0, 1]], "n": 2, "top": 1, "i": 0, "column": 0}
SOUND_DATA |= {"k": 0, "divisor": 1, "twice": 0}

SHORT_WALK = ("--step-size", 1, "--warmup", 200, "--steps", 1000)


def files(manychain, source, data):
    manychain.write("model.cpp", source)
    manychain.write("data.json", json.dumps(data))
    return ("model.cpp", "--data", "data.json")


def assert_means(result, means):
    for name, truth in means.items():
        variable = result["variables"][name]
        assert abs(variable["mean"] - truth) < 4.5 * variable["mcse_mean"], name
        assert variable["mcse_mean"] < 0.03 * variable["sd"], name


def line_with(source, text):
    return next(i for i, line in enumerate(source.split("\n"), 1) if text in line)


def test_constraints_and_conditions(manychain):
    result = manychain.json("sample", *files(manychain, CONSTRAINTS, CONSTRAINTS_DATA))
    assert list(result["variables"]) == list(CONSTRAINTS_MEANS)
    assert_means(result, CONSTRAINTS_MEANS)
    assert not any("select" in note for note in result["notes"])


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_prepared_data_matrices_and_derived_arrays(manychain, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is absent")
    if compiler != "g++":
        manychain.env["MANYCHAIN_CXX"] = compiler
    result = manychain.json("sample", *files(manychain, ALGEBRA, ALGEBRA_DATA), "--device", "cpu")
    assert list(result["variables"]) == list(ALGEBRA_MEANS)
    assert_means(result, ALGEBRA_MEANS)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 processors")
@pytest.mark.parametrize("processor", ["skylake-avx512", "znver3"])
def test_a_kernel_builds_for_other_processors(manychain, processor):
    model = files(manychain, ALGEBRA, ALGEBRA_DATA)
    module = Path(manychain.json("compile", *model, "--device", "cpu")["file"])
    command = ["g++", "-std=c++20", "-O1", f"-march={processor}", "-shared", "-fPIC"]
    command += ["-I", manychain.examples.parent / "include", module.with_name("source.cpp")]
    subprocess.run(
        [*command, "-Wl,--no-undefined", "-lsleef", "-o", "module.so"],
        cwd=manychain.folder,
        check=True,
    )
    sine = b"Sleef_sind8" if "512" in processor else b"Sleef_sind4"
    assert sine in (manychain.folder / "module.so").read_bytes()


@pytest.mark.parametrize(
    ("source", "data"),
    [(CONSTRAINTS, CONSTRAINTS_DATA), (ALGEBRA, ALGEBRA_DATA), (BRANCHES, {"y": [0], "k": 0})],
    ids=["constraints", "algebra", "branches"],
)
def test_the_whole_api_compiles_for_a_gpu(manychain, source, data):
    model = files(manychain, source, data)
    run = manychain("compile", *model, "--arch", "sm_90", "--step-size", 1, "--json", status=None)
    if "without CUDA" in run.stderr or "were not found" in run.stderr:
        pytest.skip(run.stderr)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["registers"] > 0


def test_branches_on_reals(manychain):
    model = files(manychain, BRANCHES, {"y": [0], "k": 0})
    result = manychain.json("sample", *model, "--device", "cpu")
    assert_means(result, {"x": 1, "whole": 1 / (math.e - 1), "capped": 1 - 1 / math.e})
    assert any("select" in note for note in result["notes"])


def test_an_index_that_goes_wrong_during_the_run_names_its_line(manychain):
    model = files(manychain, BRANCHES, {"y": [0], "k": 3})
    manychain("compile", *model, "--device", "cpu")
    error = manychain("sample", *model, status=2).stderr
    assert f"model.cpp:{line_with(BRANCHES, 'rarely')}: index 3 is out of range for 'y'" in error


@pytest.mark.parametrize(("kind", "name"), [(0, "bonus"), (1, "rare"), (2, "work")])
def test_a_name_that_only_a_rare_branch_uses_is_refused_at_its_line(manychain, kind, name):
    model = files(manychain, HIDDEN, {"kind": kind, "width": 1e-4, "bonus": 0})
    error = manychain("sample", *model, *SHORT_WALK, status=2).stderr
    assert f"model.cpp:{line_with(HIDDEN, name)}: this use of '{name}' is in a branch" in error


def test_a_data_set_never_reads_values_that_were_not_loaded_for_it(manychain):
    model = files(manychain, HIDDEN, {"kind": 0, "bonus": 0})
    manychain.write("sets.csv", "set,width\noften,9\nseldom,1e-3\n")
    options = ("--data", "sets.csv", "--by", "set", *SHORT_WALK)
    groups = manychain.json("sample", *model, *options, status=(2, 3))["groups"]
    assert groups["often"]["converged"]
    assert "this use of 'bonus' is in a branch" in groups["seldom"]["reasons"][0]


@pytest.mark.parametrize("kind", range(4))
def test_constants_are_kept_where_they_change_the_posterior(manychain, kind):
    """Without its constants the wide normal would have twice the weight, and this mean be 3."""
    model = files(manychain, CONSTANTS, {"kind": kind})
    assert_means(manychain.json("sample", *model, "--step-size", 4), {"square": 2.5})


def test_constants_are_kept_on_the_side_that_the_trial_point_does_not_take(manychain):
    source = """void model(Model& m) {
      real x = m.param("x");
      m += select(x > 2, normal_lpdf(x, 0, 1), -x * x / 2 - log(2 * pi) / 2);
      m.derived("beyond", x > 2);
    }"""
    result = manychain.json("sample", *files(manychain, source, {}), "--step-size", 3)
    assert_means(result, {"beyond": math.erfc(math.sqrt(2)) / 2})


@pytest.fixture
def edges(manychain):
    model = files(manychain, EDGES, {"floor": -1e9, "pole": 1e9})

    def arguments(start=None):
        if start is None:
            return ("sample", *model)
        return ("sample", *model, "--init", manychain.write("start.json", json.dumps(start)))

    return arguments


def test_nan_rejects_and_is_reported(manychain, edges):
    result = manychain.json(*edges(), "--step-size", 3)
    assert_means(result, {"x": 2, "share": 50})
    assert result["nan_count"] > 1000
    assert result["first_nan"]["x"] < 0
    assert "NaN" in manychain(*edges(), "--step-size", 3).stdout


@pytest.mark.parametrize(
    ("start", "setting", "message"),
    [
        ({"x": -1, "share": 5}, "floor=-9", "NaN at the start that --init gives chain 0, x = -1"),
        ({"x": [3, 1], "share": 5}, "floor=2", "-infinity at the start that --init gives chain 1"),
        ({"x": 3, "share": 5}, "pole=2", "+infinity at the start given by --init, x = 3"),
        ({"x": 3, "share": 100}, "pole=9", "share = 100, which breaks its constraint"),
        (None, "floor=1e9", "no start with a finite log-density was found for chain 0"),
        ({"x": 1, "share": 5}, "pole=5", "+infinity at x = "),
    ],
)
def test_bad_starts_and_infinite_densities(manychain, edges, start, setting, message):
    assert message in manychain(*edges(start), *SHORT_WALK, "--set", setting, status=2).stderr


def test_random_starts_find_a_distant_support(manychain, edges):
    result = manychain.json(*edges(), *SHORT_WALK, "--set", "floor=30", status=(0, 3))
    assert result["variables"]["x"]["q025"] > 30


def test_huge_steps_from_beside_a_bound_give_no_nan(manychain, edges):
    start = {"x": 1, "share": [1e-12, 100 - 1e-12]}
    options = ("--step-size", 1e3, "--warmup", 0, "--steps", 50000, "--set", "floor=0")
    result = manychain.json(*edges(start), *options, status=3)
    assert result["nan_count"] == 0
    assert result["acceptance"] > 0
    assert 0 < result["variables"]["share"]["mean"] < 100


def test_a_run_too_large_for_memory_is_refused(manychain, edges):
    options = ("--step-size", 1, "--chains", 65536, "--steps", 10**8, "--keep", 65536 * 10**8)
    assert "lower --keep" in manychain(*edges(), *options, status=2).stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (("--chains", 0), "--chains 0 is out of range"),
        (("--step-size", -1), "--step-size -1 is out of range"),
        (("--move", "custom"), "define `propose`"),
        (("--chains", 100, "--superchains", 8), "use 96 or 104"),
    ],
)
def test_bad_options(manychain, edges, option, message):
    assert message in manychain(*edges(), *option, status=2).stderr


def test_cuda_without_a_driver_says_just_that(manychain, edges):
    if "no NVIDIA driver" not in manychain("devices").stdout:
        pytest.skip("there is a driver, or no CUDA in this build")
    error = manychain(*edges(), "--device", "cuda", status=2).stderr
    assert error.endswith(": no NVIDIA driver found\n")
    assert error.count("\n") == 1


@pytest.mark.parametrize(
    ("change", "line", "message"),
    [
        ({"y": None}, 'm.data("y")', "'y'"),
        ({"i": 2}, "m += y[", "index 2 is out of range for 'y', which has 2"),
        ({"i": -1}, "m += y[", "index -1 is out of range for 'y'"),
        ({"i": 0.5}, "m += y[", "not a 32-bit integer"),
        ({"i": [0, 1]}, "m += y[", "'i' has 2 values where one number is wanted"),
        ({"column": 2}, "m += table", "column 2 is out of range for 'table'"),
        ({"k": 2}, "m += local", "index 2 is out of range for a local array"),
        ({"n": 1}, "real local", "index 1 is out of range for 'x'"),
        ({"n": 5000}, "m.params", "at most 4096 parameters"),
        ({"top": 0}, "m.params", "the bounds of 'x' are 0 and 0"),
        ({"divisor": 0}, "6 /", "divided by zero"),
        ({"twice": 1}, "twice", "'x' is declared twice"),
        ({"y": [1, 2, 3]}, 'm.data("y")', "'y' has 3 values where 2 are needed"),
    ],
)
def test_a_mistake_with_data_names_its_line(manychain, change, line, message):
    data = {name: value for name, value in (SOUND_DATA | change).items() if value is not None}
    error = manychain("sample", *files(manychain, MISTAKES, data), status=2).stderr
    assert f"model.cpp:{line_with(MISTAKES, line)}: " in error
    assert message in error


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("m += normal_lpdf(z, 0, 1);", "'z' was not declared"),
        ("double y = x;", "a real never converts to double"),
        ('real a[m.integer("n")];', "use m.scratch"),
        ("m += multi_normal_cholesky_lpdf(x, 0, x);", "error"),
        ('m.param("y", 0);', "Model::param"),
    ],
)
def test_a_compiler_message_shows_the_users_line(manychain, statement, message):
    source = f'void model(Model& m) {{\n  real x = m.param("x");\n  {statement}\n}}\n'
    error = manychain("sample", manychain.write("mine.cpp", source).name, status=2).stderr
    assert "mine.cpp:3" in error
    assert f"3 |   {statement}" in error
    assert message in error
    assert "include/manychain" not in error
    assert len(error.splitlines()) < 12


def test_a_missing_compiler_is_named(manychain, edges):
    error = manychain(*edges(), env={"MANYCHAIN_CXX": "absent++"}, status=1).stderr
    assert "'absent++' was not found" in error


def test_the_cache_is_private_and_heals(manychain, edges):
    manychain.env["XDG_CACHE_HOME"] = str(manychain.folder / "own")
    command = ("compile", *edges()[1:], "--device", "cpu", "--step-size", 1)
    first = manychain.json(*command)
    assert not first["was_cached"]
    assert manychain.json(*command, "--set", "floor=3")["was_cached"]

    module = Path(first["file"])
    size = module.stat().st_size
    module.write_bytes(module.read_bytes()[: size // 2])
    assert manychain.json(*edges(), "--device", "cpu", "--step-size", 3)["converged"]
    assert module.stat().st_size == size

    cache = manychain.folder / "own" / "manychain"
    assert cache.stat().st_mode & 0o777 == 0o700
    cache.chmod(0o770)
    assert "only you own and can write" in manychain(*command, status=1).stderr
