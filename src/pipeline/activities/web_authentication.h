#pragma once

#include "base/secrets.h"
#include "factory/node.h"
#include "net/http_message.h"

namespace haul {

/// Checks an activity's `authentication`, which may be absent, without looking for any secret.
Result<> CheckAuthentication(const Node& authentication);

/// Gives `request` the credentials that a checked `authentication` names.
Result<> Authenticate(const Node& authentication, Secrets& secrets, HttpRequest& request);

/// Gives `request` a Microsoft Entra token for `resource`. Fails with kNeedsCredential.
Result<> AddEntraToken(const Node& resource, Secrets& secrets, HttpRequest& request);

}  // namespace haul
