#include "flavours.hpp"

#include <bit>
#include <manychain/detail/core/noise.hpp>
#include <manychain/detail/core/rows.hpp>
#include <manychain/detail/math/algebra.hpp>
#include <manychain/detail/math/constraints.hpp>
#include <manychain/detail/math/densities.hpp>
#include <manychain/detail/math/dual.hpp>

namespace core_test {
namespace {

namespace mc = manychain;
namespace core = manychain::core;

/// `n` has the same arguments as `x`, as plain numbers.
template <class Real>
using Function = void (*)(const Real* x, const double* n, Real* y);

struct Entry {
  const char* name;
  void (*function)();
};

template <class Real>
Entry entry(const char* name, Function<Real> function) {
  return {name, reinterpret_cast<void (*)()>(function)};
}

#define NAMED(name, body) \
  entry<Real>(name, [](const Real* x, [[maybe_unused]] const double* n, Real* y) { body; })
#define CALL(function, ...) NAMED(#function, *y = mc::function(__VA_ARGS__))

void add(Flavour& flavour, std::initializer_list<Entry> entries) {
  for (const auto& [name, function] : entries) flavour.functions[name] = function;
}

template <class Real>
void add_mathematics(Flavour& flavour) {
  add(flavour, {CALL(exp, x[0]),
                CALL(log, x[0]),
                CALL(log1p, x[0]),
                CALL(expm1, x[0]),
                CALL(sqrt, x[0]),
                CALL(abs, x[0]),
                CALL(sin, x[0]),
                CALL(cos, x[0]),
                CALL(tanh, x[0]),
                CALL(erf, x[0]),
                CALL(erfc, x[0]),
                CALL(lgamma, x[0]),
                CALL(floor, x[0]),
                CALL(square, x[0]),
                CALL(logit, x[0]),
                CALL(inv_logit, x[0]),
                CALL(log1p_exp, x[0]),
                CALL(pow, x[0], x[1]),
                CALL(atan2, x[0], x[1]),
                CALL(min, x[0], x[1]),
                CALL(max, x[0], x[1]),
                CALL(log_sum_exp, x[0], x[1]),
                CALL(log_mix, x[0], x[1], x[2]),
                CALL(select, (x[0] < 0 && !(x[1] >= 0)) || x[2] == 1, x[1], 7),
                NAMED("digamma", *y = core::digamma(x[0])),
                NAMED("positive_part", *y = mc::select(x[0] > 0, x[0], 0)),
                NAMED("guarded_root", *y = mc::select(x[0] > 0, mc::sqrt(x[0]), x[0])),
                NAMED("log_inv_logit", *y = mc::log(mc::inv_logit(x[0]))),
                NAMED("pow_by_data", *y = mc::pow(x[0], n[1])),
                NAMED("normal_with_data_scale", *y = mc::normal_lpdf(x[0], x[1], n[2])),
                CALL(normal_lpdf, x[0], x[1], x[2]),
                CALL(lognormal_lpdf, x[0], x[1], x[2]),
                CALL(student_t_lpdf, x[0], x[1], x[2], x[3]),
                CALL(cauchy_lpdf, x[0], x[1], x[2]),
                CALL(exponential_lpdf, x[0], x[1]),
                CALL(gamma_lpdf, x[0], x[1], x[2]),
                CALL(inv_gamma_lpdf, x[0], x[1], x[2]),
                CALL(beta_lpdf, x[0], x[1], x[2]),
                CALL(uniform_lpdf, x[0], x[1], x[2]),
                CALL(weibull_lpdf, x[0], x[1], x[2]),
                CALL(logistic_lpdf, x[0], x[1], x[2]),
                CALL(double_exponential_lpdf, x[0], x[1], x[2]),
                CALL(bernoulli_lpmf, n[0], x[1]),
                CALL(bernoulli_logit_lpmf, n[0], x[1]),
                CALL(binomial_lpmf, n[0], n[1], x[2]),
                CALL(binomial_logit_lpmf, n[0], n[1], x[2]),
                CALL(poisson_lpmf, n[0], x[1]),
                CALL(poisson_log_lpmf, n[0], x[1]),
                CALL(neg_binomial_2_lpmf, n[0], x[1], x[2])});
}

/// From 3 coordinates to: the values [0, 4), their coordinates again [4, 7), the log-determinant,
/// and whether the point is rejected.
template <class Real, class Constraint>
void round_trip(Constraint constraint, const Real* x, Real* y) {
  const int count = core::same<Constraint, core::Simplex> ? 4 : 3;
  core::Jacobian<Real> jacobian;
  constraint.constrain(x, count, y, jacobian);
  constraint.unconstrain(y, count, y + 4);
  y[7] = jacobian.log_determinant;
  y[8] = jacobian.on_bound;
}

/// From a 3 x 3 covariance, a point and a mean, to the factor and the log-density.
template <class Real>
void multi_normal(const Real* x, Real* y) {
  Real factor[3][3];
  for (int i = 0; i < 9; ++i) factor[i / 3][i % 3] = x[i];
  mc::cholesky(factor);
  for (int i = 0; i < 9; ++i) y[i] = factor[i / 3][i % 3];
  y[9] = mc::multi_normal_cholesky_lpdf(x + 9, x + 12, factor);
}

/// A rotation at rate x[0], beside a quantity that grows as cos(t), from time 1 to 3.
template <class Real>
void integrate(const Real* x, int steps, Real* y) {
  Real state[3] = {1, 0, 0};
  const auto derivative = [&](double t, const Real* at, Real* slope) {
    slope[0] = -x[0] * at[1];
    slope[1] = x[0] * at[0];
    slope[2] = mc::cos(t);
  };
  mc::rk4(derivative, state, 1, 3, steps);
  for (int i = 0; i < 3; ++i) y[i] = state[i];
}

template <class Real>
void add_structures(Flavour& flavour) {
  add(flavour,
      {NAMED("lower", round_trip(mc::lower(n[3]), x, y)),
       NAMED("upper", round_trip(mc::upper(x[4]), x, y)),
       NAMED("between", round_trip(mc::between(n[3], x[4]), x, y)),
       NAMED("between_data", round_trip(mc::between(n[3], n[4]), x, y)),
       NAMED("ordered", round_trip(mc::ordered(), x, y)),
       NAMED("positive_ordered", round_trip(mc::positive_ordered(), x, y)),
       NAMED("simplex", round_trip(mc::simplex(), x, y)), NAMED("multi_normal", multi_normal(x, y)),
       NAMED("rk4", integrate(x, static_cast<int>(n[1]), y))});
}

/// The other lanes hold other numbers.
template <class Real>
Real argument(const Values& arguments, int i, int lane) {
  if constexpr (core::Plain<Real>) {
    return arguments[i];
  } else {
    core::Spread<Real> lanes(Real(0.25 * i - 0.5));
    lanes.lane[lane] = arguments[i];
    return lanes.gather();
  }
}

template <class Real>
Values apply(void (*function)(), const Values& arguments, int lane) {
  Real x[16], y[16];
  for (int i = 0; i < 16; ++i) x[i] = argument<Real>(arguments, i, lane);
  reinterpret_cast<Function<Real>>(function)(x, arguments.data(), y);
  Values results;
  for (int i = 0; i < 16; ++i) results[i] = core::Spread<Real>(y[i]).lane[lane];
  return results;
}

/// The chain has the lane that it would have in a run.
template <class Real>
Words philox(std::uint64_t seed, std::uint32_t chain, std::uint64_t block) {
  const int own = static_cast<int>(chain % Real::width);
  const auto chains = core::lane_words<Real>([&](int lane) { return chain - own + lane; });
  const auto words = core::Philox<core::WordsOf<Real>>(seed, chains)(block, block >> 32U);
  Words result;
  for (int i = 0; i < 4; ++i) {
    result[i] = std::bit_cast<std::array<std::uint32_t, Real::width>>(words.word[i])[own];
  }
  return result;
}

template <class Real>
Values noise(std::uint32_t word, std::uint32_t angle) {
  using Noise = core::Noise<Real>;
  const auto words = core::WordsOf<Real>{} + word;
  const auto coarse = Noise::coarse_normals(words), flat = Noise::centred_uniforms(words);
  const auto fine = Noise::fine_pair(core::WordsOf<Real>{} + angle, Noise::fine_radius(words));
  Values results{};
  int i = 0;
  for (const auto value : {Noise::uniform(words), Noise::log_uniform(words), coarse.first,
                           coarse.second, flat.first, flat.second, fine.first, fine.second}) {
    results[i++] = core::Spread<Real>(core::from_floats<Real>(value)).lane[word % Real::width];
  }
  return results;
}

template <class Real>
Flavour flavour_of(const char* name) {
#ifdef MANYCHAIN_AVX
  constexpr bool has_sleef = true;
#else
  constexpr bool has_sleef = MANYCHAIN_VECTOR_BYTES == 16;
#endif
  Flavour flavour{name,         core::same<typename Real::Element, float>,
                  has_sleef,    Real::width,
                  {},           apply<Real>,
                  philox<Real>, noise<Real>};
  add_mathematics<Real>(flavour);
  add_structures<Real>(flavour);
  return flavour;
}

template <class T, int N>
Flavour dual_flavour() {
  using Real = mc::Dual<T, N>;
  using Lanes = core::Either<core::Plain<T>, mc::Scalar<double>, T>;
  /// The values if `by` is negative.
  static constexpr auto run = [](void (*function)(), const Values& arguments, int lane, int by) {
    const int direction = (by + N) % N;
    Real x[16], y[16];
    for (int i = 0; i < 16; ++i) {
      x[i] = Real::variable(argument<T>(arguments, i, lane), i == by ? direction : -1);
    }
    reinterpret_cast<Function<Real>>(function)(x, arguments.data(), y);
    Values results;
    for (int i = 0; i < 16; ++i) {
      results[i] = core::Spread<Lanes>(by < 0 ? y[i].value : y[i].tangent[direction]).lane[lane];
    }
    return results;
  };
  const auto values = [](void (*function)(), const Values& arguments, int lane) {
    return run(function, arguments, lane, -1);
  };
  Flavour flavour{"dual",  core::same<typename Lanes::Element, float>,
                  true,    Lanes::width,
                  {},      values,
                  nullptr, nullptr,
                  run};
  add_mathematics<Real>(flavour);
  add_structures<Real>(flavour);
  return flavour;
}

}  // namespace

void ADD_FLAVOURS(std::vector<Flavour>& flavours) {
#ifdef WITH_DUALS
  flavours.push_back(dual_flavour<double, 2>());
  flavours.push_back(dual_flavour<mc::Scalar<float>, 1>());
  flavours.push_back(dual_flavour<mc::Packet<double>, 1>());
#else
  flavours.push_back(flavour_of<mc::Packet<double>>("packet"));
  flavours.push_back(flavour_of<mc::Packet<float>>("packet"));
#endif
#ifdef WITH_SCALARS
  flavours.push_back(flavour_of<mc::Scalar<double>>("scalar"));
  flavours.push_back(flavour_of<mc::Scalar<float>>("scalar"));
  const auto apply_plain = [](void (*function)(), const Values& arguments, int) {
    Values results{};
    reinterpret_cast<Function<double>>(function)(arguments.data(), arguments.data(),
                                                 results.data());
    return results;
  };
  flavours.push_back({"plain", false, true, 1, {}, apply_plain, nullptr, nullptr});
  add_mathematics<double>(flavours.back());
#endif
}

}  // namespace core_test
