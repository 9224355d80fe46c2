#include "database/connection.h"

#include "base/text.h"

namespace haul {

Error SqlError(std::string_view state, std::string_view message, std::string remedy) {
  message = Trim(message);
  if (message.ends_with('.')) message.remove_suffix(1);
  Error error{.fault = Fault::kIo,
              .code = "SqlOperationFailed",
              .message = std::string(message),
              .remedy = std::move(remedy)};
  if (state.starts_with("22") || state.starts_with("23") || state.starts_with("44")) {
    error.fault = Fault::kBadData;
  } else if (state.starts_with("28") || state == "42501") {
    error.fault = Fault::kDenied;
    error.code = "SqlUnauthorizedAccess";
  } else if (state.starts_with("08")) {
    error.code = "SqlFailedToConnect";
  }
  return error;
}

}  // namespace haul
