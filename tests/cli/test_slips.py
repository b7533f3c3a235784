"""Slips in a model or its data give the intended answer, or an error at the user's line.

A compilation takes about a second, so the slips that need one share a model wherever they can.
"""

import json
import math
import os
import select
import shutil
import time
from pathlib import Path

import pytest

DATA = {"y": [1, 2, 3, 4, 5.5], "k": [1, 0, 2, 3, 1], "n": 5, "Y": [[1, 10], [2, 20], [3, 30]]}
SHORT_WALK = ("--step-size", 1, "--warmup", 100, "--steps", 400, "--threads", 1, "--device", "cpu")
HERE = "// here"


@pytest.fixture(params=["g++", "clang++"])
def each_compiler(request, manychain):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is absent")
    if request.param != "g++":
        manychain.env["MANYCHAIN_CXX"] = request.param


def model_with(body, before=""):
    return f"""{before}
void model(Model& m) {{
  auto y = m.data("y"), Y = m.data("Y");
  auto k = m.integers("k");
  int n = m.integer("n");
  real x = m.param("x");
  m += normal_lpdf(x, 0, 1);
  {body}
}}
"""


def files(manychain, source, data=None):
    manychain.write("model.cpp", source)
    manychain.write("data.json", json.dumps(data or DATA))
    return ("model.cpp", "--data", "data.json")


def line_with(source, text):
    return next(i for i, line in enumerate(source.split("\n"), 1) if text in line)


def refusal(manychain, source, *options, mark=HERE, data=None):
    """The error, which must be at the first line that has the mark."""
    error = manychain("sample", *files(manychain, source, data), *options, status=2).stderr
    assert f"model.cpp:{line_with(source, mark)}:" in error
    return error


@pytest.mark.parametrize(
    ("body", "remedy"),
    [
        ('m.derived("inside", -1 < x < 1); // here', "a < x && x < b"),
        ("if (0 <= y[0] < n - 1) m += x; // here", "a <= x && x < b"),
        ("m += select(3 > exp(x) > 1, x > 0, 0); // here", "a > x && x > b"),
        ("if (k[0] == k[1] == 1) m += x; // here", "a == x && x == b"),
        ("m += select(x < y[0] < y[1], x > n, 0); // here", "a < x && x < b"),
        ("if (n == 1 || 2) m += x; // here", "a == 1 || a == 2"),
        ("m += x * 010; // here", "write 10"),
        ("m += normal_lpdf(1, x, 1), normal_lpdf(2, x, 1); // here", "join the terms with `+`"),
        ('auto w = m.scratch("w", 2);\n  for (real v : w) v = x; // here', "`auto& v`"),
        ('double s; // here\n  for (double v : y) s += v;\n  m.derived("s", s);', "has a value"),
        ("m += x * (n^2); // here", "pow(a, b)"),
        ("m += normal_lpdf(x, 0, 10^6); // here", "1e6"),
        ("for (int i = 0; i < n; ++i) m += x * ((-1)^i); // here", "pow(a, b)"),
        ("m += x * (k[0] ^ n); // here", "pow(a, b)"),
        ("m += x * Y[1, 0]; // here", "Y(i, k)"),
        ("m += -1/2 * x * x; // here", "1.0/2"),
        ("if (x > 9) m += pow(x, 1 / 3); // here", "1.0/3"),
        ("if (n = 1) m += x; // here", "`==`"),
        ("m += select(n = 1, x, 0); // here", "`==`"),
        ("real sd = 2; m += normal_lpdf(y[0], x, sd = 1); // here", "no named arguments"),
        ("real s = 0;\n  s =+ x; // here\n  m += s;", "`+=`"),
        ("for (int i = 0; i < n; ++i); // here\n  m += x;", "remove the `;`"),
        ("int i;\n  for (i = 0; i < 4; ++i); // here\n    m += y[i] * x;", "remove the `;`"),
        ("if (n > 9); // here\n  m += x;", "remove the `;`"),
        ("if (n > 9) m += x;\n  else; // here\n  { m -= x; }", "remove the `;`"),
        ("while (--n > 0); // here\n  { m += x; }", "remove the `;`"),
        ("if (n > 9) // here\n    m += x;\n    m += x;", "put braces"),
        ("real lp = 0; // here\n  for (double v : y) lp += normal_lpdf(v, x, 1);", "`m += lp;`"),
        ("real sum = 0; // here\n  sum -= x * x;", "`m += sum;`"),
        ("real s = 0; // here\n  s = s + normal_lpdf(1, x, 1);", "`m += s;`"),
        ("auto prior = cauchy_lpdf(x, 0, 1); // here", "`m += prior;`"),
        ("real s;\n  for (double v : y) s = normal_lpdf(v, x, 1); // here\n  m += s;", "`s += "),
        (
            "real s = normal_lpdf(1, x, 1);\n  s = normal_lpdf(2, x, 1); // here\n  m += s;",
            "`s += ",
        ),
        ("double s; // here\n  for (double v : y) s += v;\n  m += s * x;", "before it has a value"),
        ("int c[4]; // here\n  for (int v : k) ++c[v];\n  m += c[1] * x;", "before it has a value"),
        ("real mu; // here\n  m += normal_lpdf(y[0], mu, 1);", 'm.param("mu")'),
        ("real p; // here\n  for (double v : y) p *= x;\n  m += p;", "never given a value"),
        ("for (double v : y) { real x = x + v; m += x; } // here", "leave out the type"),
        ("real s = 1;\n  if (n > 2) { real s = 2; } // here\n  m += x / s;", "leave out the type"),
        ("static const double first = y[0]; // here\n  m += first * x;", "remove `static`"),
        ("static real twice = 2 * x; // here\n  m += twice;", "remove `static`"),
        ("static int calls = 0;\n  m += x * ++calls; // here", "must not change"),
    ],
)
def test_a_slip_in_the_text_is_refused_before_any_compiler_runs(manychain, body, remedy):
    manychain.env["MANYCHAIN_CXX"] = "absent++"
    error = refusal(manychain, model_with(body))
    assert remedy in error
    assert HERE in error


@pytest.mark.parametrize(
    ("before", "remedy"),
    [
        ("#include <vector> // here", "m.scratch"),
        ("#define SCALE (10^3) // here", "1e6"),
        ("double mean;\nvoid prepare(Data& d) { mean = 2; } // here", "d.set"),
        ("void add(real s, real x) { s += normal_lpdf(x, 0, 1); } // here", "`auto& s`"),
        (
            "real f(real x) { return beta_lpdf(x, 1, 2); } // here\n"
            "real beta_lpdf(real x, int, int);",
            "move that one up",
        ),
        ("real model(Model& m, int) { return 0; } // here", "`void model(Model& m)`"),
    ],
)
def test_a_slip_outside_the_model_function(manychain, before, remedy):
    assert remedy in refusal(manychain, model_with("", before))


HELPER = 'void likelihood(Model& m, real x) { m += normal_lpdf(m.data("y")[0], x, 1); } // here\n'
LAMBDA = 'auto y = m.data("y");\n  auto fit = [&] { m += normal_lpdf(y[0], x, 1); }; // here'


def prior_with(body, before):
    return f'{before}void model(Model& m) {{\n  real x = m.param("x");\n  {body}\n}}'


@pytest.mark.parametrize(
    ("body", "before"), [("", HELPER), ('auto y = m.data("y");', HELPER), (LAMBDA, "")]
)
def test_a_likelihood_that_is_never_called_is_refused(manychain, body, before):
    assert "is never called" in refusal(manychain, prior_with(body, before))


@pytest.mark.parametrize(
    "body",
    ["// likelihood(m, x);", 'auto y = m.data("y"); m += y[0] * x;', 'm += m.scalar("n") * x;'],
)
def test_a_spare_helper_gets_as_far_as_the_compiler(manychain, body):
    manychain.env["MANYCHAIN_CXX"] = "absent++"
    run = manychain("sample", *files(manychain, prior_with(body, HELPER)), status=1)
    assert "'absent++' was not found" in run.stderr


DROPPED = model_with(
    """for (double v : y) normal_lpdf(v, x, 1); // bare
  m += normal_lpdf(1, x, 1);
    + normal_lpdf(2, x, 1); // continued
  prior(x); // helper
  x == 1; // comparison
  x <- 2; // arrow""",
    "real prior(real x) { return -x * x; }",
)


@pytest.mark.usefixtures("each_compiler")
def test_a_dropped_value_is_refused(manychain):
    error = refusal(manychain, DROPPED, mark="// bare")
    for mark in ("// continued", "// helper", "// comparison", "// arrow"):
        assert f"model.cpp:{line_with(DROPPED, mark)}:" in error
    assert "`m += ...`" in error


@pytest.mark.parametrize(
    ("body", "before", "remedy"),
    [
        (
            "m += gamma_lpdf(x, 2, 3); // here",
            "double gamma_lpdf(double y, double, double) { return -y; }",
            "as real",
        ),
        (
            "gamma_lpdf(x, 2, 3); // here",
            "real gamma_lpdf(real y, double, double) { return -y; }",
            "`m += ...`",
        ),
        ("if (!n > 0) m += x; // here", "", "`!(a > b)`"),
        ("m + x; // here", "", "`m += x`"),
        ("y[0] ~ normal(x, 1); // here", "", "`m += normal_lpdf"),
        ("m += x * rand(); // here", "", "no random numbers"),
        ("m += f(x, n);", "real f(real x, int n) { if (n > 9) return x; } // here", "`return`"),
        (
            "m += x * half;",
            "constexpr int N = 5; constexpr double half = N / 2; // here",
            "1.0 * a",
        ),
        ("m += x * half;", "const int N = 5; const double half = N / 2; // here", "5 / 2"),
        (
            "real L[2][2] = {{1, 0}, {0, 1}};\n"
            "m += multi_normal_cholesky_lpdf(Y[0], x, L); // here",
            "",
            "Y(i, k)",
        ),
    ],
)
def test_a_slip_that_the_compiler_sees(manychain, body, before, remedy):
    assert remedy in refusal(manychain, model_with(body, before))


IN_THE_PASS = model_with(
    """int kind = m.integer("kind");
  if (kind == 0) m += normal_lpdf(x, k[2] / n, 1);
  if (kind == 1) m += (n + 2) / 2 * log(x * x);
  if (kind == 2) m += scaled(x, 1 - n / 3);
  if (kind == 3) m += x * static_cast<double>(k[3] / 2);
  if (kind == 4) m += select(x > n / 4, 1, 0);
  if (kind == 5) { auto share = k[3] / n; m += share * x; }
  if (kind == 6) { double s = 0; s += n / 2; m += s * x; }
  if (kind == 7) m += pow(x * x, 1 / n);
  if (kind == 8) m += x * (n * 100000 * 100000 / 1e9);
  if (kind == 9) { int f = 1; for (int i = 1; i < 4 * n; ++i) f *= i; m += x * f; }
  if (kind == 10) m += x * (1 << (8 * n));
  if (kind == 11) { auto s = 0; for (double v : y) s += v; m += x * s; }
  if (kind == 12) { int last = y[4]; m += x * last; }
  if (kind == 13) for (int v : y) m += x * v;
  if (kind == 14) m += x * twice(y[4] + 1);
  if (kind == 15) m += x * y[y[4] - 2];
  if (kind == 16) m += x * (n % k[1]);
  if (kind == 17) for (int i = 0; i < 2; ++i) m.derived("a", x > i);
  if (kind == 18) m += endless(n, x);
  if (kind == 19) m += *(&x + (1L << 40) * n);
  if (kind == 20) for (int i = 0; i < n;)
    for (int j = 0; j < n; ++j) m += x;
  if (kind == 21) m += x * count(calls);
  if (kind == 23) m += x * (n > 0 ? k[2] / n : 0);
  if (kind == 24) m += x * (n == 0 ? 0 : k[2] / n);
  if (kind == 25) { auto s = 0; for (int v : k) s += v; s /= n; m += x * s; }
  if (kind == 26) m += poisson_lpmf(y[4], x);
  if (kind == 27) m += x * ratio(k[2], n);
  real two[2] = {x, x}, covariance[2][2] = {{2, 0.3 * x * 0.7}, {0.7 * x * 0.3, 2}};
  const double upper[2][2] = {{1, 0.6}, {0, 0.8}};
  if (kind == 28) m += multi_normal_cholesky_lpdf(two, 0, covariance);
  if (kind == 29) m += multi_normal_cholesky_lpdf(two, 0, upper);
  double sd;
  if (kind != 22) sd = 1;
  m += normal_lpdf(x, 0, sd);""",
    """real scaled(real x, double by) { return x * by; }
int twice(int n) { return 2 * n; }
real endless(int n, real x) { return n == 0 ? x : x * endless(n + 1, x) + endless(n + 2, x); }
real poisson_lpmf(int count, real log_rate) { return count * log_rate - exp(log_rate); }
template <class T> static T ratio(T a, T b) { return a / b; }
int calls = 0;
int count(int& n) { return ++n; }""",
)


@pytest.mark.usefixtures("each_compiler")
def test_a_slip_that_needs_types_and_values(manychain):
    remedies = ["`1.0 * a / b`"] * 8 + ["overflows"] * 3 + ["is cut to an integer"] * 5
    by_kind = dict(enumerate([*remedies, "divided by zero", "set twice"]))
    by_kind |= {23: "2 / 5", 24: "2 / 5", 25: "7 is divided by 5", 26: "5.5 is cut"}
    by_kind |= {28: "call cholesky(L) first", 29: "transpose it"}
    for kind, remedy in by_kind.items():
        error = refusal(manychain, IN_THE_PASS, "--set", f"kind={kind}", mark=f"kind == {kind})")
        assert remedy in error
    assert "2 / 5" in refusal(manychain, IN_THE_PASS, "--set", "kind=27", mark="T ratio")


@pytest.mark.parametrize(("kind", "mark"), [(18, "real endless"), (19, "kind == 19)")])
def test_a_crash_becomes_a_message(manychain, kind, mark):
    assert "the model crashed" in refusal(
        manychain, IN_THE_PASS, "--set", f"kind={kind}", mark=mark
    )


def test_a_crash_names_its_data_set(manychain):
    manychain.write("sets.csv", "set,kind\nsound,99\nbroken,19\n")
    model = (*files(manychain, IN_THE_PASS), "--data", "sets.csv", "--by", "set")
    run = manychain("sample", *model, status=2)
    assert "with the data set 'broken', crashed" in run.stderr


def test_an_endless_loop_is_named_and_not_the_loop_within_it(manychain):
    options = ("--set", "kind=20", "--max-time", 1)
    data = DATA | {"y": [1] * 100_000}  # which earn a tenth of a second
    error = refusal(manychain, IN_THE_PASS, *options, mark="kind == 20)", data=data)
    assert "still running after 2.1 s" in error


def test_a_killed_run_takes_its_endless_child_along(manychain):
    model = files(manychain, IN_THE_PASS)
    manychain("sample", *model, "--set", "kind=0", status=2)  # so that no compiler is a child
    with manychain.start("sample", *model, "--set", "kind=20") as run:
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children")
        while not (found := children.read_text().split()):
            time.sleep(0.01)
        child = os.pidfd_open(int(found[0]))
        run.kill()
    assert select.select([child], [], [], 60)[0]
    os.close(child)


def test_a_double_that_one_path_leaves_unset(manychain):
    assert "`sd` is NaN" in refusal(manychain, IN_THE_PASS, "--set", "kind=22", mark="0, sd)")


def test_a_model_with_a_memory_is_refused(manychain):
    run = manychain("sample", *files(manychain, IN_THE_PASS), "--set", "kind=21", status=2)
    assert "different values at the same point" in run.stderr


# Each derived value is a constant, or a constant plus x - x to make it a real.
SOUND = """
#include <cmath>
#include <math.h>
#define HALF(n) ((n) / 2)
#if 0
  a < x < b, n^2 and an unmatched ( do not count here; nor in "n^2", nor in a comment: Y[i, k]
#endif
constexpr int N = 7;
const double log_two = 0.6931471805599453;
double never_changed = 3;
struct Pair {
  double a, b;
};
static real exponential_lpdf(real y, real mean) { return -y / mean - log(mean); }
real gamma_lpdf(real y, double shape, double scale) { return (shape - 1) * log(y) - y / scale; }
double square(double v) { return v * v; }
real normal_lpdf(const real (&y)[2], real mu, real sd) {
  return normal_lpdf(y[0], mu, sd) + normal_lpdf(y[1], mu, sd);
}
template <int Size, class T = double>
T first(const T (&values)[Size]) { return values[0]; }
template <class T>
constexpr T halved(T v) { return v / 2; }
int middle(int n) { return n / 2; }
void fill(double& out) { out = 4; }

void model(Model& m) {
  auto y = m.data("y"), Y = m.data("Y");
  auto k = m.integers("k");
  int n = m.integer("n");
  real mean_ten = m.param("mean_ten", lower(0)), mean_six = m.param("mean_six", lower(0));
  auto beta = m.params("beta", n / 2);
  m.data("k");
  m.param("unused", between(0, 1));
  m += exponential_lpdf(mean_ten, 10) + gamma_lpdf(mean_six, 2, 3);
  real both[2] = {beta[0], beta[1]}, lp;
  lp += n > 1 ? normal_lpdf(both, 0, 1) / 1 : 0;
  m += lp;
  real zero = 0 * square(beta[0]);

  double sum = 0;
  for (int i = 0; i < n / 2; ++i) sum += y[i] + y[n / 2] + Y(i / 2, i % 2);
  for (double t = 0; t < n / 2; ++t) sum += exp(poisson_lpmf(n / 2, 0.0));
  m.derived("halves", sum);
  auto half = n / 2;
  real local[N / 2] = {};
  for (int i = 0; i < half; ++i) local[i] = y[i];
  m.derived("mean_of_half", (local[0] + local[1]) / half);
  int cut = n / 2 + HALF(n), pairs = 0;
  pairs += n / 2;
  m.derived("cut", cut + pairs + middle(n) + int(n / 2) + floor(n / 2) + (int)y[4] + n / 2 % 2);
  m.derived("exact", n * (n - 1) / 2 + 1.0 * n / 2 + double(n) / 2 + zero);
  m.derived("least", y[min(n / 2, 3)] + y[abs(n / 2 - 3)] + y[std::max(n / 2, 1)]);
  int row = y[2] - 1, whole = m.scalar("n");
  m.derived("whole", y[row] + whole + int(k[0] < n / 2 ? n / 2 : 0));
  real spare[halved(N)] = {halved(3 + zero)};
  m.derived("generic", y[halved(n)] + halved(1.0) + halved(n - 1) + spare[0]);
  real origin[2] = {}, made[2][2] = {{4, 2}, {2, 2}};
  cholesky(made);
  double left_over[2][2] = {{2, 2}, {1, 1}}, diagonal[2][2];
  diagonal[0][0] = diagonal[1][1] = 1, diagonal[1][0] = 0;
  m.derived("factors", multi_normal_cholesky_lpdf(origin, 0, made) +
                       multi_normal_cholesky_lpdf(origin, 0, left_over) +
                       multi_normal_cholesky_lpdf(origin, 0, diagonal));
  unsigned mask = 5;
  m.derived("bits", (n ^ 1) + ((n >> 1) ^ 3) + (mask ^ n) + (n xor 2) + ((n > 1) ^ (n > 9)));
  m.derived("compared", (static_cast<int>(y[0]) < 3) + ((n < 9) == (n > 1)) + (1 < n && n < 9));

  static constexpr double weights[] = {0.25, 0.75};
  static const int three = N - 4;
  auto [a, b] = Pair{1, 2};
  auto plus = [a = a, &y](int i) { return a + y[i]; };
  double later, filled;
  later = first<2>(weights);
  fill(filled);
  int at;
  if (n > 2) at = 0; else if (n <= 2) at = 1;
  while (y[++at] < 3);
  do --at; while (at > 5);
  double floor = 2;
  m.derived("kept", later + filled + three + plus(1) + b + at + floor + never_changed);

  real v = 0.3 + zero;
  m.derived("std", std::exp(v) + std::log(M_PI) + std::pow(v, 2) + std::fabs(-v) + log_two);
  m.derived("limits", std::numbers::pi + std::numeric_limits<double>::epsilon() * 0x1p52);
  m.derived("rounded", std::ceil(v) + round(v - 2.8) + std::trunc(-1.7) + fmod(7.5 + v, 2));
  m.derived("logs", std::floor(log10(1000 + zero)) + std::log2(v) + exp2(v) + cbrt(-v));
  m.derived("angles", tan(v) + atan(v) + 2 * asin(v) + acos(v) + hypot(v, 2));
  m.derived("hyperbolic", sinh(v) + cosh(v) + asinh(-v) + acosh(1 + v) + atanh(v));
  m.derived("gamma", std::tgamma(v) + tgamma(-v) + tgamma(-1 - v) + fmax(v, 1) + std::fmin(v, NAN));
}
"""
V = 0.3
SOUND_CONSTANTS = {
    "halves": 20,
    "mean_of_half": 1.5,
    "cut": 17,
    "exact": 15,
    "least": 8,
    "whole": 10,
    "generic": 7,
    "factors": -3 * math.log(2 * math.pi) - 2 * math.log(2),
    "bits": 13,
    "compared": 3,
    "kept": 18.25,
    "std": math.exp(V) + math.log(2 * math.pi) + V**2 + V,
    "limits": math.pi + 1,
    "rounded": 1 - 3 - 1 + 1.8,
    "logs": 3 + math.log2(V) + 2**V - V ** (1 / 3),
    "angles": math.tan(V) + math.atan(V) + 2 * math.asin(V) + math.acos(V) + math.hypot(V, 2),
    "hyperbolic": math.exp(V) - math.asinh(V) + math.acosh(1 + V) + math.atanh(V),
    "gamma": math.gamma(V) + math.gamma(-V) + math.gamma(-1 - V) + 1 + V,
}


@pytest.mark.usefixtures("each_compiler")
def test_a_sound_model_means_what_it_says(manychain):
    result = manychain.json("sample", *files(manychain, SOUND), *SHORT_WALK, status=(0, 3))
    variables = result["variables"]
    assert {name: variables[name]["mean"] for name in SOUND_CONSTANTS} == pytest.approx(
        SOUND_CONSTANTS, rel=1e-12
    )
    for name, truth in (("mean_ten", 10), ("mean_six", 6)):
        assert (
            abs(variables[name]["mean"] - truth) < 4.5 * variables[name]["mcse_mean"] < 0.2 * truth
        )


def test_the_sound_model_is_still_checked(manychain):
    """Even beside a quotient in a place where only a plain int compiles."""
    data = DATA | {"n": 5, "k": [1, 0, 2, 3, 2]}
    source = SOUND.replace("  real v = 0.3", "  m += zero * (n / k[4]); // here\n  real v = 0.3")
    source += "enum Part { most = N / 2 };"
    assert "5 / 2" in refusal(manychain, source, data=data)


def test_the_sound_model_compiles_for_a_gpu(manychain):
    model = files(manychain, SOUND)
    run = manychain("compile", *model, "--arch", "sm_90", "--step-size", 1, "--json", status=None)
    if "without CUDA" in run.stderr or "were not found" in run.stderr:
        pytest.skip(run.stderr)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["registers"] > 0


DOMAINS = """
void model(Model& m) {
  auto x = m.data("x"), count = m.data("count"), trials = m.data("trials"), sd = m.data("sd");
  real a = m.param("a");
  for (int i = 0; i < x.size(); ++i) {
    // A component may rule a row out.
    m += log_mix(0.5, binomial_logit_lpmf(count[i], 0, a), normal_lpdf(x[i], a, 1));
    m += poisson_log_lpmf(count[i], a * x[i]);
    m += binomial_logit_lpmf(count[i], trials[i], a);  // trials
    m += normal_lpdf(x[i], a, sd[i]);
    m += normal_lpdf(log(m.data("size")[i] - 1), a, 1);
    m += a * log1p(x[i] / 2) - lgamma(m.data("seen")[i] + 1);
  }
  for (int won : m.integers("won")) m += bernoulli_logit_lpmf(won, a);
  for (double wait : m.data("wait")) m += lognormal_lpdf(wait, a, 1);
}
"""
SOUND_ROW = {"x": -1, "count": 0, "trials": 3, "sd": 1, "size": 2, "won": 1, "wait": 2, "set": "A"}
SOUND_ROW |= {"seen": 3}


def table_with(manychain, change):
    rows = [SOUND_ROW, SOUND_ROW | {"set": "B"}, SOUND_ROW, SOUND_ROW | {"set": "B"} | change]
    lines = [SOUND_ROW.keys(), *(row.values() for row in rows)]
    manychain.write("rows.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))
    return ("sample", manychain.write("model.cpp", DOMAINS).name, "--data", "rows.csv")


@pytest.mark.parametrize(
    ("name", "value", "mark", "need"),
    [
        ("count", -1, "poisson", "a whole number that is 0 or more"),
        ("count", 1.5, "poisson", "a whole number that is 0 or more"),
        ("count", 4, "// trials", "must not exceed argument 2, and 'trials' is 3 in row 4"),
        ("sd", -1, "sd[i]", "a positive number"),
        ("size", 0.5, "log(", "a positive number"),
        ("x", -2, "log1p", "above -1"),
        ("seen", -1, "lgamma", "positive or not whole"),
        ("won", 2, "bernoulli", "0 or 1"),
        ("won", 0.5, "bernoulli", "not a 32-bit integer"),
        ("wait", -1, "lognormal", "a positive number"),
        ("wait", 0, "lognormal", "a positive number"),
    ],
)
def test_a_value_outside_a_domain_names_its_row(manychain, name, value, mark, need):
    error = manychain(*table_with(manychain, {name: value}), status=2).stderr
    assert f"model.cpp:{line_with(DOMAINS, mark)}: " in error
    assert f"'{name}' is {value} in row 4 (line 5) of 'rows.csv'" in error
    assert need in error


def test_a_value_outside_a_domain_stops_only_its_data_set(manychain):
    command = (*table_with(manychain, {"won": 2}), "--set", "count=[1,1,1,1]", "--by", "set")
    groups = manychain.json(*command, *SHORT_WALK, status=(2, 3))["groups"]
    assert groups["A"]["variables"]["a"]["sd"] > 0
    assert "'won' is 2 in row 4 (line 5)" in groups["B"]["reasons"][0]


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("sample", ("--set", "sdd=5"), "cannot set 'sdd'"),
        ("optimize", ("--set", "trails=5"), "did you mean 'trials'?"),
        ("sample", ("--set", "wd2=5"), "did you mean 'won'?"),
        ("compile", ("--set", "a=5"), "it is a parameter"),
        ("calibrate", ("--set", "SD=5", "--step-sizes", "1:2:2"), "did you mean 'sd'?"),
        ("study", ("--vary", "wiat=1,2", "--at", 10), "did you mean 'wait'?"),
        ("study", ("--vary", "set=1,2", "--at", 10), "cannot vary 'set'"),
    ],
)
def test_a_setting_that_the_model_does_not_read(manychain, command, options, message):
    assert message in manychain(command, *table_with(manychain, {})[1:], *options, status=2).stderr
