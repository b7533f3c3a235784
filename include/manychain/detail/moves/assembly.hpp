#pragma once

#include <manychain/detail/moves/catalogue.hpp>
#include <manychain/detail/moves/cycle.hpp>
#include <manychain/detail/moves/heat.hpp>
#include <manychain/detail/moves/independence.hpp>
#include <manychain/detail/moves/observers.hpp>
#include <manychain/detail/moves/own_scale.hpp>
#include <manychain/detail/moves/single_site.hpp>

// From a recipe to the type of its move. A kernel is given its `Contents`: a type with a constant
// launch::Recipe `recipe`, and the MoveList `Moves` that the recipe picks from.
namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// A move of the catalogue, which has every turn in the jobs that chose it.
template <class Move, int Place>
struct IfChosen : Move {
  template <class R>
  static MANYCHAIN_INLINE u32 turns(const R& replica) {
    return replica.method.move == Place ? every_turn : 0;
  }
};

/// Whichever a job chooses of the moves in `List`, whose first has `Place`, that the recipe holds.
/// `Held` has a bit for each move in the list.
template <class R, int Place, class List, u32 Held = R::Contents::recipe.moves>
struct OneOf;

template <class R, int Place, class First, class... Rest, u32 Held>
requires(Held % 2 == 0) struct OneOf<R, Place, MoveList<First, Rest...>, Held>
    : OneOf<R, Place + 1, MoveList<Rest...>, Held / 2> {
};

template <class R, int Place, class First, class... Rest>
struct OneOf<R, Place, MoveList<First, Rest...>, 1> {
  using Type = typename First::template For<R>;
};

template <class R, int Place, class First, class... Rest, u32 Held>
requires(Held % 2 == 1 && Held > 1) struct OneOf<R, Place, MoveList<First, Rest...>, Held> {
  using Type = Cycle<R, IfChosen<typename First::template For<R>, Place>,
                     typename OneOf<R, Place + 1, MoveList<Rest...>, Held / 2>::Type>;
};

/// `Outer` around `Inner` if `IsHeld`, and otherwise `Inner` alone, with nothing instantiated.
template <bool IsHeld, template <class, class> class Outer, class R, class Inner>
struct Wrap {
  using Type = Inner;
};
template <template <class, class> class Outer, class R, class Inner>
struct Wrap<true, Outer, R, Inner> {
  using Type = Outer<R, Inner>;
};

template <class R, class Inner>
using WithSingleSite = Cycle<R, SingleSite<R>, Inner>;
template <class R, class Inner>
using WithIndependence = Cycle<R, Independence<R>, Inner>;

template <class R>
class Assembly {
  using Part = launch::Part;
  template <Part P, template <class, class> class Outer, class Inner>
  using Add = typename Wrap<R::Contents::recipe.possible.has(P), Outer, R, Inner>::Type;

  using Chosen = typename OneOf<R, 0, typename R::Contents::Moves>::Type;
  using Local = Add<Part::own_scale, WithOwnScale, Chosen>;
  using Cycled =
      Add<Part::independence, WithIndependence, Add<Part::single_site, WithSingleSite, Local>>;
  using Heated = Add<Part::tempering, Tempered, Add<Part::annealing, Annealed, Cycled>>;

 public:
  using Move = Add<Part::holds, WithHolds, Add<Part::jumps, WithJumps, Heated>>;
};

/// The contents of a kernel that is compiled before its use is known: every part, and every move.
template <bool HasProposal, class List = Catalogue>
struct GeneralContents {
  using Moves = List;
  static constexpr launch::Recipe recipe{
      .moves = List::suiting(HasProposal), .always = {}, .possible = launch::Parts::all()};
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
