#pragma once

// cpp-httplib, with the settings that all its users must share.

#define CPPHTTPLIB_OPENSSL_SUPPORT

// curl sends any body as a form unless told otherwise, and httplib holds forms to 8 kB. Each server
// has its own limit for all bodies.
#define CPPHTTPLIB_FORM_URL_ENCODED_PAYLOAD_MAX_LENGTH SIZE_MAX

// Its usual backlog of 5 makes clients that come at once wait a second.
#define CPPHTTPLIB_LISTEN_BACKLOG SOMAXCONN

#include <httplib.h>
