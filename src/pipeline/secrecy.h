#pragma once

// Looking for a secret's text would miss what is made from it, such as base64(). So haul also
// follows where secrets go: from secure parameters and outputs, into variables, items and children.

#include <mutex>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "base/secrets.h"
#include "pipeline/uses.h"

namespace haul {

/// The parameters, variables and activities of one run whose values are secret.
class SecretSources {
 public:
  void Add(Reference::Kind kind, const std::string& name);

  [[nodiscard]] bool Has(const Reference& reference) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::pair<Reference::Kind, std::string>> sources_;
};

/// Adds the texts that secret `uses` yield: all to the activity's `own`, and to the `run`'s those
/// that are too long to occur by chance.
void NoteSecretValues(std::span<const Use* const> uses, const Scope& scope, Secrets& own,
                      Secrets& run);

/// Adds the value of each `{"type": "SecureString"}` inside `value`.
void NoteSecureStrings(const Json& value, Secrets& secrets);

/// Rewrites each text that a message has from Quote(): between `mark`s, and masked if it `hides`.
std::string Requote(std::string_view message, bool hides, char mark);

/// Masks each part of `value` for which `definition` has an expression with a secret use.
void MaskSecretParts(const Json& definition, std::span<const Use* const> uses, Json& value);

}  // namespace haul
