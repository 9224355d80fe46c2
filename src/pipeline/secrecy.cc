#include "pipeline/secrecy.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"

namespace haul {
namespace {

constexpr std::size_t kShortestInItsActivity = 3;
constexpr std::size_t kShortestInTheRun = 8;

void AddTexts(const Json& value, Secrets& own, Secrets& run) {
  if (value.is_structured()) {
    for (const Json& child : value) AddTexts(child, own, run);
  } else if (const std::string text = ToText(value); !value.is_boolean()) {
    if (text.size() >= kShortestInItsActivity) own.Add(text);
    if (text.size() >= kShortestInTheRun) run.Add(text);
  }
}

/// An activity's status and error are no part of what it keeps secret.
bool ReadsOnlyHowItEnded(const Reference& reference) {
  const std::string text = ToLower(reference.expression);
  std::string_view rest =
      std::string_view(text).substr(text.find(reference.name.empty() ? "(" : "')") + 1);
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(")?.[' ")));
  return text.starts_with("@activity") && (rest.starts_with("status") || rest.starts_with("error"));
}

}  // namespace

void SecretSources::Add(Reference::Kind kind, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  // A reference without a name may be to any of its kind.
  sources_.insert({{kind, ToLower(name)}, {kind, ""}});
}

bool SecretSources::Has(const Reference& reference) const {
  const std::scoped_lock lock(mutex_);
  return !sources_.empty() && sources_.contains({reference.kind, ToLower(reference.name)}) &&
         !ReadsOnlyHowItEnded(reference);
}

void NoteSecretValues(std::span<const Use* const> uses, const Scope& scope, Secrets& own,
                      Secrets& run) {
  for (const Use* use : uses) {
    for (const std::string& text : {use->reference.expression, ToText(use->text.json())}) {
      if (const Result<Json> value = Evaluate(text, scope)) AddTexts(*value, own, run);
    }
  }
}

void NoteSecureStrings(const Json& value, Secrets& secrets) {
  const Json* type = FindMember(value, "type");
  const Json* text = FindMember(value, "value");
  if (type != nullptr && text != nullptr && type->is_string() &&
      EqualsIgnoringCase(ToText(*type), "SecureString")) {
    secrets.Add(ToText(*text));
  } else if (value.is_structured()) {
    for (const Json& child : value) NoteSecureStrings(child, secrets);
  }
}

std::string Requote(std::string_view message, bool hides, char mark) {
  std::string rewritten;
  bool is_quoted = false;
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (message[i] == '"') {
      is_quoted = !is_quoted;
      rewritten += mark;
      if (is_quoted && hides) rewritten += Secrets::kMask;
      continue;
    }
    const std::string_view piece = message.substr(i, is_quoted && message[i] == '\\' ? 2 : 1);
    i += piece.size() - 1;
    if (is_quoted && hides) continue;
    rewritten += piece == "\\\"" ? std::string_view(&mark, 1) : piece;
  }
  return rewritten;
}

void MaskSecretParts(const Json& definition, std::span<const Use* const> uses, Json& value) {
  const Json* type = FindMember(definition, "type");
  const Json* wrapped = FindMember(definition, "value");
  if (type != nullptr && wrapped != nullptr && definition.size() == 2 &&
      EqualsIgnoringCase(ToText(*type), "Expression")) {
    return MaskSecretParts(*wrapped, uses, value);
  }
  if (std::ranges::any_of(uses, [&](const Use* use) { return use->text.json() == definition; })) {
    value = Secrets::kMask;
  } else if (definition.is_array() && value.is_array()) {
    for (std::size_t i = 0; i < std::min(definition.size(), value.size()); ++i) {
      MaskSecretParts(definition[i], uses, value[i]);
    }
  } else if (definition.is_object() && value.is_object()) {
    for (const auto& [key, part] : value.items()) {
      if (const Json* defined = FindMember(definition, key)) MaskSecretParts(*defined, uses, part);
    }
  }
}

}  // namespace haul
