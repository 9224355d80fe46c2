#include "database/dialect.h"

namespace haul {
namespace {

std::string Enclosed(std::string_view text, char open, char close) {
  std::string enclosed(1, open);
  for (const char c : text) enclosed.append(c == close ? 2 : 1, c);
  return enclosed + close;
}

}  // namespace

std::string Dialect::Quoted(std::string_view name) const {
  return Enclosed(name, open_quote, close_quote);
}

std::string Dialect::Quoted(const SqlName& name) const {
  std::string text = name.catalog.empty() ? "" : Quoted(name.catalog) + '.';
  if (!name.schema.empty()) text += Quoted(name.schema);
  if (!text.empty()) text += '.';
  return text + Quoted(name.name);
}

std::string Dialect::Literal(std::string_view text) const {
  return std::string(text_prefix) + Enclosed(text, '\'', '\'');
}

}  // namespace haul
