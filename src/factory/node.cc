#include "factory/node.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "types/time_text.h"

namespace haul {
namespace {

bool Lists(const std::vector<std::string_view>& names, std::string_view key) {
  return std::ranges::any_of(names, [&](auto name) { return EqualsIgnoringCase(name, key); });
}

}  // namespace

Properties Properties::operator+(const Properties& more) const {
  Properties both = *this;
  for (const auto list : {&Properties::used, &Properties::cosmetic, &Properties::unsupported}) {
    std::ranges::copy(more.*list, std::back_inserter(both.*list));
  }
  return both;
}

Node::Node(Json value, std::string where) : where_(std::move(where)) {
  if (!value.is_null()) value_ = std::make_shared<const Json>(std::move(value));
}

Node Node::operator[](std::string_view key) const {
  return Child(is_unknown() ? &json() : FindMember(json(), key), fmt::format(".{}", key));
}

const Json& Node::json() const {
  static const Json kNull;
  return exists() ? *value_ : kNull;
}

bool Node::IsSet() const {
  if (!json().is_string()) return !json().empty() && json() != false;
  const std::string text = ToText(json());
  return !text.empty() && !EqualsIgnoringCase(text, "false");
}

Result<Node> Node::Resolved(const Scope& scope) const {
  return Node(HAUL_TRY(Resolve(json(), scope, where_)), where_);
}

Result<Node> Node::RequiredObject() const {
  if (!json().is_object() && !is_unknown()) return IsNot("an object");
  return *this;
}

Result<std::string> Node::RequiredText() const {
  if (is_unknown()) return ToText(json());
  std::string text = HAUL_TRY(TextOr(""));
  if (text.empty()) return Invalid("it is missing or empty");
  return text;
}

Result<std::string> Node::TextOr(std::string_view fallback) const {
  if (!exists() || is_unknown()) return std::string(fallback);
  if (const Node secret = (*this)["value"]; secret.exists()) return secret.TextOr(fallback);
  if (json().is_structured()) return IsNot("text");
  return ToText(json());
}

Result<bool> Node::BooleanOr(bool fallback) const {
  const std::string text = ToLower(ToText(json()));
  if (text.empty() || is_unknown()) return fallback;
  if (text != "true" && text != "false") return IsNot("true or false");
  return text == "true";
}

Result<std::int64_t> Node::IntegerOr(std::int64_t fallback, std::int64_t lowest,
                                     std::int64_t highest) const {
  const std::string text = ToText(json());
  if (text.empty() || is_unknown()) return fallback;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || number < lowest || number > highest) {
    return IsNot(highest == INT64_MAX
                     ? fmt::format("a whole number of at least {}", lowest)
                     : fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return number;
}

Result<std::chrono::seconds> Node::DurationOr(std::chrono::seconds fallback) const {
  const std::string text = HAUL_TRY(TextOr(""));
  if (text.empty()) return fallback;
  Moment span;
  if (ParseTimeSpan(text, span) != Verdict::kExact || span.seconds < 0) {
    return IsNot("a duration such as 0.12:00:00");
  }
  return std::chrono::seconds(span.seconds);
}

Result<std::size_t> Node::Choice(const std::vector<std::string>& choices) const {
  const std::string text = HAUL_TRY(TextOr(""));
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (text.empty() || EqualsIgnoringCase(text, choices[i])) return i;
  }
  return Invalid(fmt::format("{} is not one of its values", Quote(text)), Suggest(text, choices));
}

Result<std::vector<Node>> Node::Elements() const {
  std::vector<Node> elements;
  if (is_unknown()) return elements;
  if (exists() && !json().is_array()) return IsNot("an array");
  for (const Json& element : json()) {
    elements.push_back(Child(&element, fmt::format("[{}]", elements.size())));
  }
  return elements;
}

Result<> Node::Check(const Properties& properties) const {
  if (exists()) HAUL_TRY(RequiredObject());
  for (const std::string& key : KeysOf(json())) {
    const Node member = (*this)[key];
    if (!member.exists() || Lists(properties.used, key) || Lists(properties.cosmetic, key)) {
      continue;
    }
    if (!Lists(properties.unsupported, key)) {
      const std::vector<std::string> known(properties.used.begin(), properties.used.end());
      return member.Unsupported("haul does not know this property", Suggest(key, known));
    }
    if (member.IsSet()) return member.Unsupported(fmt::format("haul does not support {}", key));
  }
  return {};
}

std::unexpected<Error> Node::Invalid(std::string message, std::string remedy,
                                     std::string code) const {
  return Fail({.fault = Fault::kBadDefinition,
               .code = std::move(code),
               .where = where_,
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

std::unexpected<Error> Node::Unsupported(std::string message, std::string remedy) const {
  auto failure = Invalid(std::move(message), std::move(remedy), "NotSupported");
  failure.error().fault = Fault::kUnsupported;
  return failure;
}

Node Node::Child(const Json* value, std::string_view step) const {
  Node child;
  child.where_ = where_ + std::string(step);
  if (value != nullptr && !value->is_null()) child.value_ = {value_, value};
  return child;
}

std::unexpected<Error> Node::IsNot(std::string_view expected) const {
  if (!exists()) return Invalid(fmt::format("it is missing, and must be {}", expected));
  return Invalid(fmt::format(
      "it must be {}, not {}", expected,
      json().is_structured() ? fmt::format("an {}", json().type_name()) : Quote(ToText(json()))));
}

}  // namespace haul
