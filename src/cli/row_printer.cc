#include "cli/row_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/process.h"

namespace haul {
namespace {

constexpr std::size_t kWidestColumn = 60;

std::string Shown(const std::string& json) {
  if (json == "null") return "";
  std::string text = json.starts_with('"') ? Json::parse(json).get<std::string>() : json;
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return text;
}

}  // namespace

void RowPrinter::Print(const ResultRows& part) {
  prints_json_ ? PrintObjects(part) : PrintColumns(part);
}

void RowPrinter::Finish() {
  if (prints_json_) PrintResult(held_line_ + "\n]");
}

void RowPrinter::PrintObjects(const ResultRows& part) {
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : part.rows) {
    std::vector<std::string> members;
    for (std::size_t i = 0; i < row.size(); ++i) {
      members.push_back(fmt::format("{}: {}", Dump(part.columns[i]), row[i]));
    }
    lines.push_back(held_line_ == "[" ? held_line_ : held_line_ + ',');
    held_line_ = fmt::format("  {{{}}}", fmt::join(members, ", "));
  }
  if (!lines.empty()) PrintResult(fmt::format("{}", fmt::join(lines, "\n")));
}

void RowPrinter::PrintColumns(const ResultRows& part) {
  const bool is_first = widths_.empty();
  std::vector<std::vector<std::string>> table;
  if (is_first) table.push_back(part.columns);
  for (const std::vector<std::string>& row : part.rows) {
    std::ranges::transform(row, std::back_inserter(table.emplace_back()), Shown);
  }
  widths_.resize(part.columns.size());
  for (std::size_t i = 0; is_first && i + 1 < widths_.size(); ++i) {
    for (const std::vector<std::string>& row : table) {
      widths_[i] = std::max(widths_[i], std::min(row[i].size(), kWidestColumn));
    }
  }
  std::vector<std::string> lines;
  for (std::vector<std::string>& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = fmt::format("{:{}}", row[i], widths_[i]);
    lines.push_back(fmt::format("{}", fmt::join(row, "  ")));
  }
  PrintResult(fmt::format("{}", fmt::join(lines, "\n")));
}

}  // namespace haul
