#include "base/secrets.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"

namespace haul {

void Secrets::Add(const std::string& secret) {
  if (secret.empty()) return;
  const std::string quoted = Quote(secret);  // Messages hold it escaped, and perhaps shortened.
  spellings_.push_back(secret);
  spellings_.push_back(quoted.substr(1, quoted.rfind('"') - 1));
  std::ranges::sort(spellings_, std::greater(), &std::string::size);
}

std::string Secrets::Redact(std::string text) const {
  for (const std::string& secret : spellings_) {
    for (auto at = text.find(secret); at != std::string::npos;
         at = text.find(secret, at + kMask.size())) {
      text.replace(at, secret.size(), kMask);
    }
  }
  return text;
}

void Secrets::RedactAll(Json& value) const {
  if (value.is_string()) value = Redact(value.get<std::string>());
  if (!value.is_structured()) return;
  for (Json& child : value) RedactAll(child);
}

}  // namespace haul
