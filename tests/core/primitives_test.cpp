#include <manychain/detail/math/dual.hpp>
#include <type_traits>
#include <typeinfo>

#include "checks.hpp"

namespace core_test {
namespace {

namespace op = manychain::core::op;
using manychain::Dual;
using manychain::core::apply;

/// The partials and the value of a primitive as functions of two numbers. One of a single argument
/// ignores the second, and Select takes the side that `holds` says.
template <class Op>
std::array<double, 2> partials_of(double x, double y, bool holds) {
  if constexpr (std::is_same_v<Op, op::Select>) {
    return std::to_array(Op::partials(Op::value(holds, x, y), holds, x, y).by);
  } else if constexpr (requires { Op::value(x); }) {
    return {Op::partials(Op::value(x), x).by[0], 0};
  } else {
    return std::to_array(Op::partials(Op::value(x, y), x, y).by);
  }
}

template <class Op>
double value_of(double x, double y, bool holds) {
  if constexpr (std::is_same_v<Op, op::Select>) {
    return Op::value(holds, x, y);
  } else if constexpr (requires { Op::value(x); }) {
    return Op::value(x);
  } else {
    return Op::value(x, y);
  }
}

template <class Op>
std::array<double, 2> tangents_of(double x, double y, bool holds) {
  using Real = Dual<double, 2>;
  const Real a = Real::variable(x, 0), b = Real::variable(y, 1);
  if constexpr (std::is_same_v<Op, op::Select>) {
    return std::to_array(select(Real::Mask(holds), a, b).tangent);
  } else if constexpr (requires { Op::value(x); }) {
    return std::to_array(apply<Op>(a).tangent);
  } else {
    return std::to_array(apply<Op>(a, b).tangent);
  }
}

/// The largest relative gap between `slopes` and differences of `value`, on a grid that meets
/// no kink. It is infinite if fewer than two points of the grid are in the domain.
double gap_to_differences(double (*value)(double, double, bool),
                          std::array<double, 2> (*slopes)(double, double, bool)) {
  double worst = 0;
  int points = 0;
  for (const double x : {-2.3, -0.6, 0.4, 1.7, 12.5}) {
    for (const double y : {-1.2, 0.7, 3.1}) {
      const bool holds = x < y;
      if (std::isnan(value(x, y, holds))) continue;
      ++points;
      const std::array truths = {
          difference([&](double moved) { return value(moved, y, holds); }, x, 1e-4),
          difference([&](double moved) { return value(x, moved, holds); }, y, 1e-4)};
      for (int by = 0; by < 2; ++by) {
        const Exact gap =
            std::abs(slopes(x, y, holds)[by] - truths[by]) / (1 + std::abs(truths[by]));
        worst = std::isnan(gap) ? HUGE_VAL : std::max(worst, static_cast<double>(gap));
      }
    }
  }
  return points < 2 ? HUGE_VAL : worst;
}

template <class Op>
void expect_right_partials() {
  SCOPED_TRACE(typeid(Op).name());
  EXPECT_LT(gap_to_differences(value_of<Op>, partials_of<Op>), 1e-9);
  EXPECT_LT(gap_to_differences(value_of<Op>, tangents_of<Op>), 1e-9);
}

template <class... Op>
void expect_right_partials_in(op::List<Op...>) {
  (expect_right_partials<Op>(), ...);
}

TEST(Primitives, EachHasPartialsThatMatchDifferences) { expect_right_partials_in(op::Table{}); }

struct CubeWithoutPartials {
  static double value(double x) { return x * x * x; }
};

struct CubeWithWrongPartials : CubeWithoutPartials {
  template <class T>
  static op::Partials<T, 1> partials(T, T x) {
    return {3.001 * x * x};
  }
};

TEST(Primitives, TheComparisonNoticesAWrongPartial) {
  using Op = CubeWithWrongPartials;
  EXPECT_GT(gap_to_differences(value_of<Op>, partials_of<Op>), 1e-4);
}

template <class Op>
constexpr bool can_be_listed = requires {
  typename op::List<Op>;
};
template <class Op>
constexpr bool can_be_applied = requires {
  apply<Op>(1.0);
};

TEST(Primitives, OneWithoutPartialsDoesNotCompile) {
  EXPECT_TRUE(can_be_listed<CubeWithWrongPartials>);
  EXPECT_FALSE(can_be_listed<CubeWithoutPartials>);
  EXPECT_TRUE(can_be_applied<op::Exp>);
  EXPECT_FALSE(can_be_applied<CubeWithWrongPartials>) << "it is not in the table";
}

/// It would lose whatever it carries beside its value.
struct Decaying {
  operator double() const { return 1; }
};

template <class T>
constexpr bool has_exp = requires(T x) {
  manychain::exp(x);
};

TEST(Primitives, ANumberThatDoesNotApplyThemDoesNotCompile) {
  EXPECT_TRUE(has_exp<Dual<double>>);
  EXPECT_FALSE(has_exp<Decaying>);
  EXPECT_FALSE((std::is_constructible_v<double, Dual<double>>));
  EXPECT_FALSE((std::is_constructible_v<manychain::Scalar<double>, Dual<double>>));
}

}  // namespace
}  // namespace core_test
