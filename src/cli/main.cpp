#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <manychain/error.hpp>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "text/format.hpp"

namespace manychain::cli {
namespace {

Outcome attempt(const Job& job) {
  try {
    return job();
  } catch (...) {
    return outcome_of_exception();
  }
}

/// The first failure on any rank; failing that, this rank's own outcome.
Outcome agree(Outcome outcome, Communicator* ranks) {
  if (ranks == nullptr) return outcome;
  const auto reports = ranks->all_gather(static_cast<char>(outcome.status) +
                                         (outcome.errors.empty() ? "" : outcome.errors.front()));
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const auto status = static_cast<Status>(reports[rank].at(0));
    if (status == Status::done) continue;
    outcome.status = status;
    if (rank > 0) outcome.errors = {fmt::format("rank {}: {}", rank, reports[rank].substr(1))};
    break;
  }
  return outcome;
}

/// What every rank must have been asked. Paths and the choice of processors may differ by node.
std::string shared_request(const Arguments& arguments) {
  std::string request = std::to_string(static_cast<int>(arguments.command));
  for (const auto& [name, value] : arguments.options) {
    if (!detail::ranks_may_differ(name)) request += fmt::format(" --{} {}", name, value);
  }
  for (const auto& value : arguments.set) request += " --set " + value;
  return request;
}

void check_same_request(const Arguments& arguments, Communicator* ranks) {
  if (ranks == nullptr) return;
  const auto requests = ranks->all_gather(shared_request(arguments));
  const auto last_alike = std::ranges::adjacent_find(requests, std::not_equal_to());
  if (last_alike == requests.end()) return;
  throw InputError(
      fmt::format("rank {} was given other options than rank 0, but the ranks share one run; "
                  "give them the same command line, or start separate runs without an MPI launcher",
                  last_alike - requests.begin() + 1));
}

void tell(std::string_view kind, const std::string& message) {
  std::fputs(fmt::format("{}: {}\n", kind, detail::text::printable(message, "\n\t")).c_str(),
             stderr);
}

void print(Outcome& outcome) {
  for (const auto& note : outcome.notes) tell("note", note);
  const std::string& text = outcome.output;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    outcome.status = Status::failure;
    outcome.errors.push_back(
        fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
  for (const auto& error : outcome.errors) {
    tell(outcome.status == Status::resumable ? "stopped" : "error", error);
  }
}

Status run_program(int count, const char* const* words) {
  const auto ranks = join_ranks();
  Arguments arguments;
  Job job;
  const auto read_inputs = [&] {
    arguments = parse_arguments(count, words);
    job = prepare(arguments, ranks.get());
    return Outcome{};
  };
  const auto run = [&] {
    check_same_request(arguments, ranks.get());
    return job();
  };
  Outcome outcome = agree(attempt(read_inputs), ranks.get());
  if (outcome.status == Status::done) outcome = agree(attempt(run), ranks.get());
  if (!ranks || ranks->rank() == 0) print(outcome);
  // mpirun kills every rank when one fails, so none may leave before rank 0 has printed.
  return agree({.status = outcome.status}, ranks.get()).status;
}

}  // namespace
}  // namespace manychain::cli

int main(int count, char** words) {
  using namespace manychain::cli;
  try {
    return static_cast<int>(run_program(count, words));
  } catch (...) {
    Outcome outcome = outcome_of_exception();
    print(outcome);
    return static_cast<int>(outcome.status);
  }
}
