#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace haul {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr int kBarWidth = 16;

// A line that wrapped could not be drawn over, so wrapping is off while it is written.
constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr std::string_view kWrapOff = "\x1b[?7l";
constexpr std::string_view kWrapOn = "\x1b[?7h";

void Draw(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

std::string TimeLeft(double seconds) {
  const std::int64_t whole = std::llround(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                      : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::Show(const std::string& activity, const Progress& progress) {
  if (!is_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (std::exchange(phase_, progress.phase) != progress.phase) phase_start_ = last_heard_;
  last_heard_ = now;
  if (now - last_drawn_ < kRedrawInterval || progress.bytes == 0) return;
  last_drawn_ = now;
  is_shown_ = true;

  const auto done = static_cast<double>(progress.bytes);
  const auto total = static_cast<double>(std::max(progress.total_bytes, progress.bytes));
  const double rate = done / std::chrono::duration<double>(now - phase_start_).count();
  const auto filled = static_cast<int>(kBarWidth * done / total);
  Draw(fmt::format("{}{}{} {} {:█<{}}{:░<{}} {} of {}{}, {}/s, {} left{}", kEraseLine, kWrapOff,
                   Quote(activity), progress.phase, "", filled, "", kBarWidth - filled,
                   ByteSize(done), ByteSize(total),
                   progress.rows > 0 ? ", " + Count(progress.rows, "row") : "", ByteSize(rate),
                   TimeLeft((total - done) / rate), kWrapOn));
}

void ProgressBar::Clear() {
  if (std::exchange(is_shown_, false)) Draw(kEraseLine);
  phase_ = {};
  last_heard_ = Clock::now();
  last_drawn_ = {};
}

}  // namespace haul
