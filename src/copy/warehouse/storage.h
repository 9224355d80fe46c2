#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "factory/dataset.h"
#include "net/access.h"

namespace haul::warehouse {

enum class StoreKind : std::uint8_t { kBlob, kLakeGen2, kLakeGen1, kOther };

enum class SignIn : std::uint8_t {
  kAccountKey,
  kSignature,
  kServicePrincipal,
  kSystemIdentity,
  kUserIdentity,
  kAnonymous,
  kUnknown,  ///< Only a run, or a binding, tells.
};

/// "an account key".
std::string_view TitleOf(SignIn sign_in);

/// A store as its factory defines it, whatever stands in for it.
struct DefinedStore {
  static DefinedStore Of(const LinkedService& service, const Factory& factory);

  std::string type;
  StoreKind kind = StoreKind::kOther;
  SignIn sign_in = SignIn::kUnknown;
  bool is_premium = false;
};

/// How a real pool finds a storage account, and signs in to it.
struct Account {
  /// Follows bindings. Its secret is added to the run's.
  static Result<Account> Of(const LinkedService& service, const Access& access);

  [[nodiscard]] bool has_token() const {
    return sign_in == SignIn::kSystemIdentity || sign_in == SignIn::kServicePrincipal;
  }

  std::string address;  ///< Of the Blob endpoint, with no `/` at its end.
  bool is_lake = false;
  SignIn sign_in = SignIn::kUnknown;
  std::string principal;  ///< `<client id>@<token endpoint>`.
  std::string secret;
};

}  // namespace haul::warehouse
