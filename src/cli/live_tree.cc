#include "cli/live_tree.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace haul {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(80);
constexpr int kBarWidth = 16;

// A line that wrapped could not be drawn over, so wrapping is off while they are written.
constexpr std::string_view kWrapOff = "\x1b[?7l";
constexpr std::string_view kWrapOn = "\x1b[?7h";

void Write(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

std::string Erasing(std::size_t lines) {
  std::string codes;
  for (; lines > 0; --lines) codes += lines > 1 ? "\r\x1b[K\x1b[A" : "\r\x1b[K";
  return codes;
}

std::size_t RoomOnScreen() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_row == 0 ? 20 : std::clamp<std::size_t>(size.ws_row - 1U, 2, 30);
}

}  // namespace

void LiveTree::Add(const ActivityRun& run) {
  branches_.push_back({.id = run.id, .container_id = run.container_id, .title = TitleOf(run)});
}

void LiveTree::Update(const ActivityRun& run, const Progress& progress) {
  const auto branch = std::ranges::find(branches_, run.id, &Branch::id);
  if (branch == branches_.end()) return;
  if (branch->progress.phase != progress.phase) branch->phase_start = branch->last_heard;
  branch->last_heard = Clock::now();
  branch->progress = progress;
  if (progress.bytes > 0 && !std::exchange(has_shown_progress_, true)) last_drawn_ = {};
}

void LiveTree::Remove(const ActivityRun& run) {
  std::erase_if(branches_, [&](const Branch& branch) { return branch.id == run.id; });
}

void LiveTree::Draw() {
  if (Clock::now() - last_drawn_ < kRedrawInterval) return;
  last_drawn_ = Clock::now();
  std::vector<std::string> lines;
  AddLines("", "", lines);
  if (const std::size_t room = RoomOnScreen(); lines.size() > room) {
    lines[room - 1] = fmt::format("and {} more", lines.size() - room + 1);
    lines.resize(room);
  }
  Write(fmt::format("{}{}{}{}", Erasing(lines_shown_), kWrapOff, fmt::join(lines, "\n"), kWrapOn));
  lines_shown_ = lines.size();
}

void LiveTree::Erase() { Write(Erasing(std::exchange(lines_shown_, 0))); }

void LiveTree::AddLines(const std::string& container_id, const std::string& indent,
                        std::vector<std::string>& lines) const {
  std::vector<const Branch*> inside;
  for (const Branch& branch : branches_) {
    if (branch.container_id == container_id) inside.push_back(&branch);
  }
  for (const Branch* branch : inside) {
    const bool is_last = branch == inside.back();
    lines.push_back(indent + (is_last ? "└ " : "├ ") + branch->Line());
    AddLines(branch->id, indent + (is_last ? "  " : "│ "), lines);
  }
}

std::string LiveTree::Branch::Line() const {
  if (progress.bytes == 0) {
    // A query does not tell how much it will give.
    return fmt::format("{} {}{}", title, Elapsed(Clock::now() - start),
                       progress.rows > 0 ? ", " + Count(progress.rows, "row") : "");
  }
  const auto done = static_cast<double>(progress.bytes);
  const auto total = static_cast<double>(std::max(progress.total_bytes, progress.bytes));
  const double rate = done / std::chrono::duration<double>(last_heard - phase_start).count();
  const auto filled = static_cast<int>(kBarWidth * done / total);
  return fmt::format("{} {} {:█<{}}{:░<{}} {} of {}{}, {}/s, {} left", title, progress.phase, "",
                     filled, "", kBarWidth - filled, ByteSize(done), ByteSize(total),
                     progress.rows > 0 ? ", " + Count(progress.rows, "row") : "", ByteSize(rate),
                     Elapsed(std::chrono::duration<double>((total - done) / rate)));
}

std::string TitleOf(const ActivityRun& run) {
  std::string title = fmt::format("{} {}", run.type, Quote(run.name));
  if (!run.iteration.empty()) title += " in " + run.iteration;
  if (run.run->parent != nullptr) title += " of " + Quote(run.run->pipeline);
  std::ranges::replace_if(title, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
  return title;
}

std::string Elapsed(std::chrono::duration<double> duration) {
  const double seconds = duration.count();
  if (seconds < 1) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const std::int64_t whole = std::llround(seconds);
  return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                      : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace haul
