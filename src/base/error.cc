#include "base/error.h"

namespace haul {

std::string Error::Describe() const {
  std::string text = where.empty() ? message : where + ": " + message;
  if (!text.ends_with('.')) text += '.';
  if (!remedy.empty()) text += ' ' + remedy;
  return text;
}

Error Error::Within(const std::string& outer) const {
  Error placed = *this;
  placed.where = where.empty() ? outer : outer + ", " + where;
  return placed;
}

}  // namespace haul
