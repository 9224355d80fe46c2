#include "types/tree_path.h"

#include <fmt/format.h>

#include <charconv>

#include "base/text.h"

namespace haul {
namespace {

// Each takes its step off the front of `text`.

std::optional<TreePath::Step> TakeQuotedName(std::string_view& text) {
  const std::string end = {text[0], ']'};
  std::string name;
  for (text.remove_prefix(1); !text.empty(); text.remove_prefix(1)) {
    if (Consume(text, end)) return name;
    if (text.size() > 1 && text[0] == '\\' && (text[1] == end[0] || text[1] == '\\')) {
      text.remove_prefix(1);
    }
    name += text[0];
  }
  return std::nullopt;
}

std::optional<TreePath::Step> TakeIndex(std::string_view& text) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  text = {end, text.end()};
  if (error != std::errc() || !Consume(text, "]")) return std::nullopt;
  return index;
}

std::optional<TreePath::Step> TakeBareName(std::string_view& text) {
  std::string name(text.substr(0, text.find_first_of(".[")));
  text.remove_prefix(name.size());
  if (name.empty() || name == "*") return std::nullopt;
  return name;
}

}  // namespace

std::optional<TreePath> TreePath::Parse(std::string_view text) {
  TreePath path;
  path.is_relative = text != "$" && !text.starts_with("$.") && !text.starts_with("$[");
  if (!path.is_relative) text.remove_prefix(1);
  while (!text.empty()) {
    const bool may_be_bare = Consume(text, ".") || path.steps.empty();
    std::optional<Step> step;
    if (Consume(text, "[")) {
      step =
          text.starts_with('\'') || text.starts_with('"') ? TakeQuotedName(text) : TakeIndex(text);
    } else if (may_be_bare) {
      step = TakeBareName(text);
    }
    if (!step) return std::nullopt;
    path.steps.push_back(*std::move(step));
  }
  return path;
}

std::string TreePath::Text() const {
  std::string text = is_relative ? "" : "$";
  for (const Step& step : steps) {
    const auto* name = std::get_if<std::string>(&step);
    text += name != nullptr ? fmt::format("['{}']", *name)
                            : fmt::format("[{}]", std::get<std::size_t>(step));
  }
  return text;
}

std::optional<std::string> TreePath::OnlyName() const {
  if (steps.size() != 1 || !std::holds_alternative<std::string>(steps[0])) return std::nullopt;
  return std::get<std::string>(steps[0]);
}

}  // namespace haul
