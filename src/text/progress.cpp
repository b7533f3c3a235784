#include "text/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "text/format.hpp"

namespace manychain::detail::text {
namespace {

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() {
  const char* terminal = std::getenv("TERM");
  enabled_ =
      ::isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ProgressBar::show(const Progress& progress) {
  const bool compiling = progress.phase == "compiling";
  if (!enabled_ || (progress.seconds < next_draw_ && !compiling)) return;
  std::string line(progress.phase);
  if (!compiling) {
    constexpr int cells = 24;
    const double fraction = progress.fraction > 0 ? std::min(progress.fraction, 1.0) : 0.0;
    line = fmt::format("{:<9} [{:<{}}] {:3.0f}%  {} steps  {:.1f} s", progress.phase,
                       std::string(static_cast<std::size_t>(fraction * cells), '#'), cells,
                       100 * fraction, with_commas(progress.steps), progress.seconds);
  }
  // A line that wrapped could not be erased.
  line.resize(std::min(line.size(), terminal_columns() - 1));
  std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
  visible_ = true;
  next_draw_ = progress.seconds + 0.1;
}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace manychain::detail::text
