#pragma once

namespace manychain::cli {

/// From now on SIGTERM, SIGUSR1 and SIGINT only set `stop_requested`. A second SIGINT kills.
void catch_stop_signals();
bool stop_requested();

}  // namespace manychain::cli
