#pragma once

#include <manychain/detail/core/proposal_noise.hpp>
#include <manychain/detail/core/step.hpp>

namespace manychain {
inline namespace MANYCHAIN_ISA {
namespace core {

/// The `propose` of a model file or a functor.
struct Custom {
  static constexpr launch::MoveTraits traits{.name = "custom", .needs_users_proposal = true};

  template <class R>
  struct For : Stateless<R> {
    using Real = typename R::Real;

    MANYCHAIN_INLINE Real propose(const R& replica, Turn turn) const {
      replica.for_coordinates([&](int j) MANYCHAIN_LAMBDA { replica.y[j] = replica.x[j]; });
      ProposalNoise<Real, R::capacity> source(replica.noise, turn.step);
      KernelProposal<Real, R::capacity> proposal(
          source, replica.x, replica.y, replica.layout.dimension, replica.step_size, turn.step);
      replica.target.propose(proposal);
      if (proposal.misused()) {
        replica.rows.set(replica.layout.counter(launch::fault), Real(launch::misused_proposal));
      }
      return proposal.hastings_term();
    }
  };
};

}  // namespace core
}  // namespace MANYCHAIN_ISA
}  // namespace manychain
