#include "checkpoint/version_1.hpp"

#include "checkpoint/version_1_reader.hpp"

// Every order, offset and number here is that of release 0.1.0, and never changes.
namespace manychain::detail::version_1 {

Run read(std::string_view contents) {
  Run run;
  Unpacker{contents}(run.identity);
  Reader in(contents, job_of(run.identity));
  in(run.identity, run.parts);
  in.finish();
  return run;
}

CommandDefaults defaults(const Identity& identity, int dimension) {
  const std::string_view command = command_of(identity);
  if (command == "optimize") return {.cpu_chains = 512, .gpu_chains = 8192};
  if (command == "study") return {.cpu_chains = 256, .gpu_chains = 256, .ess = 10000};
  if (command == "calibrate") {
    return {.cpu_chains = std::clamp(256 / dimension, 2, 16) * 32,
            .gpu_chains = 1024,
            .ess = 10000,
            .move = dimension > 32 ? Move::gaussian : Move::automatic,
            .trial_steps = std::max(512, 32 * dimension)};
  }
  if (identity.contains("--by"))
    return {.cpu_chains = 32, .gpu_chains = 32, .ess = 400, .keep = 1024};
  return {.cpu_chains = 256, .gpu_chains = 65536, .ess = 10000, .keep = 100000};
}

}  // namespace manychain::detail::version_1
