// Fits the stored parts of a run to the plans that take them up.
#include <manychain/error.hpp>
#include <utility>

#include "checkpoint/checkpoint.hpp"

namespace manychain::detail {
namespace {

void check_fits(const SavedGroup& group, const Plan& plan) {
  const CourseState& course = group.schedule.course;
  const bool is_started = course.leg.operation == Operation::advance;
  const launch::Method method = course.move.method;
  if (std::ssize(course.shifts) != plan.layout().channels() ||
      (is_started && !(std::cmp_less(method.move, plan.info().moves.size()) && method.move >= 0 &&
                       method.is_legal() && plan.kernel.recipe.serves(method)))) {
    throw InputError("its chains have other variables or another move than this run's");
  }
}

}  // namespace

CommandDefaults StoredRun::defaults(std::size_t part, int dimension) const {
  if (old_) return version_1::defaults(old_->identity, dimension);
  const CommandDefaults& stored = part < parts() ? state_.parts[part].defaults : state_.defaults;
  if (static_cast<std::size_t>(stored.move) >= move_names.size()) {
    throw InputError("it is from a later manychain, with a move that this one lacks");
  }
  return stored;
}

PartState StoredRun::take(std::size_t part, const Plan& plan) {
  PartState taken = old_ ? version_1::migrate(std::move(old_->parts[part]), old_->identity, plan)
                         : std::move(state_.parts[part]);
  for (const auto& [index, group] : taken.running) check_fits(group, plan);
  return taken;
}

}  // namespace manychain::detail
