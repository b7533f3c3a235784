#include <manychain/detail/math/dual.hpp>
#include <type_traits>
#include <typeinfo>

#include "checks.hpp"

namespace core_test {
namespace {

namespace op = manychain::core::op;
using manychain::Dual;
using manychain::core::apply;

/// Three arguments or the slopes by them. A primitive ignores those that it does not need.
using Triple = std::array<double, 3>;

/// Calls `use` with the arguments of `Op`. Select takes the side that `holds` says.
template <class Op, class T, class Mask, class Use>
auto with_arguments(const std::array<T, 3>& x, Mask holds, Use use) {
  if constexpr (std::is_same_v<Op, op::Select>) {
    return use(holds, x[0], x[1]);
  } else if constexpr (requires { Op::value(1.0); }) {
    return use(x[0]);
  } else if constexpr (requires { Op::value(1.0, 1.0); }) {
    return use(x[0], x[1]);
  } else {
    return use(x[0], x[1], x[2]);
  }
}

template <class Op>
double value_of(const Triple& at, bool holds) {
  return with_arguments<Op>(at, holds, [](auto... x) { return Op::value(x...); });
}

template <class Op>
Triple partials_of(const Triple& at, bool holds) {
  const auto partials =
      with_arguments<Op>(at, holds, [](auto... x) { return Op::partials(Op::value(x...), x...); });
  Triple padded{};
  std::ranges::copy(partials.by, padded.begin());
  return padded;
}

template <class Op>
Triple tangents_of(const Triple& at, bool holds) {
  using Real = Dual<double, 3>;
  const std::array variables{Real::variable(at[0], 0), Real::variable(at[1], 1),
                             Real::variable(at[2], 2)};
  const auto applied = [](auto... x) { return Real::apply(Op{}, x...); };
  return std::to_array(with_arguments<Op>(variables, Real::Mask(holds), applied).tangent);
}

/// The largest relative gap between `slopes` and differences of `value`, on a grid that meets
/// no kink. It is infinite if fewer than two points of the grid are in the domain.
double gap_to_differences(double (*value)(const Triple&, bool),
                          Triple (*slopes)(const Triple&, bool)) {
  double worst = 0;
  int points = 0;
  for (const double x : {-2.3, -0.6, 0.4, 1.7, 12.5}) {
    for (const double y : {-1.2, 0.7, 3.1}) {
      const Triple at{x, y, 0.9};
      const bool holds = x < y;
      if (std::isnan(value(at, holds))) continue;
      ++points;
      for (int by = 0; by < 3; ++by) {
        const auto along = [&](double moved) {
          Triple near = at;
          near[by] = moved;
          return value(near, holds);
        };
        const Exact truth = difference(along, at[by], 1e-4);
        const Exact gap = std::abs(slopes(at, holds)[by] - truth) / (1 + std::abs(truth));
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
