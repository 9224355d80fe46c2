#include "base/secrets.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <mutex>

#include "base/text.h"

namespace haul {

void Secrets::Add(const std::string& secret) {
  if (secret.empty()) return;
  const std::scoped_lock lock(mutex_);
  spellings_.insert(secret);
  // Messages and JSON text hold it escaped, and messages perhaps shortened.
  for (const std::string& quoted : {Quote(secret), Dump(secret)}) {
    spellings_.insert(quoted.substr(1, quoted.rfind('"') - 1));
  }
}

std::string Secrets::Redact(std::string text) const {
  const std::shared_lock lock(mutex_);
  if (spellings_.empty()) return text;
  std::string redacted;
  std::size_t hidden_until = 0;  // Secrets that overlap share one mask.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t size = LongestAtStartOf(std::string_view(text).substr(at));
    if (at >= hidden_until) redacted += size > 0 ? kMask : std::string_view(&text[at], 1);
    hidden_until = std::max(hidden_until, at + size);
  }
  return redacted;
}

bool Secrets::RedactAll(Json& value) const {
  if (auto* text = value.get_ptr<std::string*>()) {
    std::string redacted = Redact(*text);
    text->swap(redacted);
    return redacted != *text;
  }
  if (!value.is_structured()) return false;
  bool has_changed = false;
  for (Json& child : value) has_changed |= RedactAll(child);
  return has_changed;
}

std::size_t Secrets::LongestAtStartOf(std::string_view text) const {
  // The longest prefix sorts last among the prefixes, and shares its start with all that follow it.
  for (auto after = spellings_.upper_bound(text); after != spellings_.begin();
       after = spellings_.upper_bound(text)) {
    const std::string& before = *std::prev(after);
    if (text.starts_with(before)) return before.size();
    text = {text.begin(), std::ranges::mismatch(text, before).in1};
  }
  return 0;
}

}  // namespace haul
