// Three sources of points to climb from; scan.cpp has the fourth. The numbers are empirical, and
// `make modes` shows what a change finds and misses.
#include <numeric>

#include "search/expedition.hpp"

namespace manychain::detail::search {
namespace {

/// A point must exceed one nearer to a known peak by this much to be on another slope.
double least_dip(const Expedition& expedition, double height) {
  constexpr double least = 1e-3;
  return std::max(least, expedition.resolvable(height));
}

/// A change of coordinates under which models are often unchanged.
struct Mirror {
  enum class Kind { negate, swap, swap_in_arrays };

  Kind kind;
  int first, second;  ///< the range to negate, or what to swap
  int array_size = 0;

  void apply(std::span<const Array> arrays, Point x) const {
    if (kind == Kind::negate) x.segment(first, second - first) *= -1;
    if (kind == Kind::swap) std::swap(x[first], x[second]);
    if (kind != Kind::swap_in_arrays) return;
    for (const Array array : arrays) {
      if (array.size == array_size) std::swap(x[array.first + first], x[array.first + second]);
    }
  }
};

std::vector<Mirror> mirrors_of(const Terrain& terrain, Dice& dice) {
  constexpr int most_swapped = 32;
  using Kind = Mirror::Kind;
  const int d = terrain.dimension();
  std::vector<Mirror> mirrors = {{Kind::negate, 0, d}};
  const auto add_swaps = [&](Kind kind, int size) {
    for (int second = 1; second < std::min(size, most_swapped); ++second) {
      for (int first = 0; first < second; ++first) {
        mirrors.push_back({kind, first, second, size});
        if (size <= most_swapped) continue;
        mirrors.back().second = 1 + dice.below(size - 1);
        mirrors.back().first = dice.below(mirrors.back().second);
      }
    }
  };
  for (int j = 0; j < d; ++j) mirrors.push_back({Kind::negate, j, j + 1});
  add_swaps(Kind::swap, d);
  const std::span<const Array> arrays = terrain.arrays();
  for (auto array = arrays.begin(); array != arrays.end(); ++array) {
    const int end = array->first + array->size;
    if (array->size > 1) mirrors.push_back({Kind::negate, array->first, end});
    // Two factors of a product change their signs together.
    if (const auto next = array + 1; next != arrays.end()) {
      mirrors.push_back({Kind::negate, array->first, end + next->size});
    }
    const bool is_first_of_size = std::ranges::find(arrays, array->size, &Array::size) == array;
    if (is_first_of_size && arrays.size() > 1) add_swaps(Kind::swap_in_arrays, array->size);
  }
  return mirrors;
}

/// Picks a coordinate, most often of a small parameter, and says how far the others go with it when
/// it moves by 1. A centre that leaves its effects behind finds no other mode.
int draw_ridge(const Terrain& terrain, const Peak& peak, Dice& dice, Vector& slopes) {
  const std::span<const Array> arrays = terrain.arrays();
  const Array own = arrays[dice.below(arrays.size())];
  const int j = own.first + dice.below(own.size);
  if (peak.shape.layout().dense && dice.chance(0.5)) {
    peak.shape.regress_on(j, slopes.data());
    return j;
  }
  // The shape has a weak correlation too roughly to follow it far, so this guesses at the effects.
  const int effect = dice.below(terrain.dimension());
  const Array effects = *(std::ranges::upper_bound(arrays, effect, {}, &Array::first) - 1);
  slopes.setZero();
  slopes.segment(effects.first, effects.size).setOnes();
  slopes[j] = 1;
  return j;
}

/// Probes in a row that share a kind and a reach.
constexpr int alike = 8;

/// `draw(i, x)` writes probe i. Those that do not slope towards the peak become leads.
template <class Draw>
Routine try_probes(Expedition& expedition, const Peak& known, std::size_t evaluations, Draw draw,
                   Leads& leads) {
  constexpr double way_back = 0.2;
  constexpr std::size_t values_per_batch = 1U << 14U, fewest_per_batch = 128;  // held at once
  const int d = expedition.dimension();
  const std::size_t batch = std::max(fewest_per_batch, values_per_batch / d);
  Eigen::MatrixXd points(d, std::min(batch, evaluations / 2));
  // Each probe, and then a point on its way back to the peak.
  const auto place = [&](std::size_t i, Point x) {
    const auto probe = static_cast<int>(i / 2);
    if (i % 2 == 1) {
      x = (1 - way_back) * points.col(probe) + way_back * known.top;
      return;
    }
    draw(probe, x);
    points.col(probe) = x;
  };
  Heights heights;
  for (std::size_t left = evaluations / 2; left > 0; left -= heights.size() / 2) {
    co_await expedition.oracle.ask(2 * std::min(batch, left), place, heights);
    std::vector<int> promising;
    for (int i = 0; i < std::ssize(heights); i += 2) {
      if (heights[i] - heights[i + 1] > least_dip(expedition, heights[i])) promising.push_back(i);
    }
    const auto kept = std::min<std::ptrdiff_t>(std::ssize(promising), fewest_per_batch / 4);
    std::ranges::partial_sort(promising, promising.begin() + kept, std::greater{},
                              [&](int i) { return heights[i]; });
    for (const int i : std::span(promising).first(kept)) {
      leads.push_back({points.col(i / 2), heights[i]});
    }
  }
}

}  // namespace

void keep_highest(Leads& leads, std::size_t count) {
  std::erase_if(leads, [](const Lead& lead) { return std::isinf(lead.height); });
  std::ranges::stable_sort(leads, std::greater{}, &Lead::height);
  leads.resize(std::min(count, leads.size()));
}

/// A single draw lands in the widest basins, and the best of many on the highest ground, so every
/// other lead is of each kind.
Routine draw_leads(Expedition& expedition, int count, Leads& leads) {
  constexpr int rivals = 16;
  std::vector<int> owner;
  std::vector<Reach> reaches;
  for (int lead = 0; lead < count; ++lead) {
    owner.insert(owner.end(), lead % 2 == 0 ? 1 : rivals, lead);
    reaches.push_back(Terrain::draw_reach(expedition.dice));
  }
  Eigen::MatrixXd points(expedition.dimension(), owner.size());
  const auto place = [&](std::size_t i, const Point& x) {
    const bool uses_data = owner[i] / 2 % 2 == 0;
    expedition.terrain.draw_point(expedition.dice, reaches[owner[i]], uses_data, x);
    points.col(static_cast<int>(i)) = x;
  };
  Heights heights;
  co_await expedition.oracle.ask(owner.size(), place, heights);
  for (int i = 0; i < std::ssize(owner); ++i) {
    if (i == 0 || owner[i] != owner[i - 1]) {
      leads.push_back({points.col(i), heights[i]});
    } else if (heights[i] > leads.back().height) {
      leads.back() = {points.col(i), heights[i]};
    }
  }
}

Routine mirror_leads(Expedition& expedition, int peak, Leads& leads) {
  const Vector& top = expedition.atlas.peaks()[peak].top;
  const std::vector<Mirror> mirrors = mirrors_of(expedition.terrain, expedition.dice);
  // Each image, and then the point halfway to it.
  const auto place = [&](std::size_t i, Point x) {
    x = top;
    mirrors[i / 2].apply(expedition.terrain.arrays(), x);
    if (i % 2 == 1) x = (x + top) / 2;
  };
  Heights heights;
  co_await expedition.oracle.ask(2 * mirrors.size(), place, heights);
  for (std::size_t i = 0; i < heights.size(); i += 2) {
    if (!(heights[i] - heights[i + 1] > least_dip(expedition, heights[i]))) continue;
    Vector image(top.size());
    place(i, Point(image.data(), image.size()));
    const auto is_same = [&](const Lead& lead) { return lead.x.isApprox(image); };
    if (expedition.atlas.explains(image, heights[i]) || std::ranges::any_of(leads, is_same))
      continue;
    leads.push_back({std::move(image), heights[i]});
  }
}

Routine probe_leads(Expedition& expedition, int peak, std::size_t evaluations, Leads& leads) {
  constexpr double widest = 8;
  constexpr std::size_t parts_for_ridges = 8, most_for_ridges = 4096;
  enum Kind { widened, two_redrawn, all_redrawn, all_from_data, kinds };
  const Terrain& terrain = expedition.terrain;
  const Peak& known = expedition.atlas.peaks()[peak];
  Dice& dice = expedition.dice;
  const int d = expedition.dimension();
  Vector z(d);
  Reach reach{};
  double width = 1;
  const auto anywhere = [&](int probe, Point x) {
    const auto kind = static_cast<Kind>(probe / alike % kinds);
    if (probe % alike == 0) reach = Terrain::draw_reach(dice), width = dice.log_uniform(1, widest);
    if (kind == widened) {
      for (double& value : z) value = width * dice.normal();
      known.shape.colour(z.data(), x.data());
    } else if (kind == two_redrawn) {
      x = known.top;
      for (const int j : {dice.below(d), dice.below(d)})
        x[j] = terrain.draw_coordinate(dice, reach, j);
    } else {
      terrain.draw_point(dice, reach, kind == all_from_data, x);
    }
  };
  co_await try_probes(expedition, known, evaluations, anywhere, leads);
  if (d == 1) co_return;

  Vector slopes(d);
  int leader = 0;
  const auto along_ridge = [&](int probe, Point x) {
    const bool is_first = probe % alike == 0;
    if (is_first)
      reach = Terrain::draw_reach(dice), leader = draw_ridge(terrain, known, dice, slopes);
    const double to = is_first ? terrain.draw_coordinate_from_data(dice, reach, leader)
                               : terrain.draw_coordinate(dice, reach, leader);
    x = known.top + (to - known.top[leader]) * slopes;
  };
  const std::size_t more = std::min(evaluations / parts_for_ridges, most_for_ridges);
  co_await try_probes(expedition, known, more, along_ridge, leads);
}

}  // namespace manychain::detail::search
