#include "database/duck/c_api.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <string>
#include <tuple>

namespace haul::duck {
namespace {

struct Library {
  void* handle = dlopen("libduckdb.so", RTLD_LAZY | RTLD_NODELETE);
  std::string failure = handle == nullptr ? dlerror() : "";  // NOLINT(concurrency-mt-unsafe)
};

Library& TheLibrary() {
  static Library library;
  return library;
}

}  // namespace

Symbol::Symbol(const char* name)
    : address_(dlsym(TheLibrary().handle, fmt::format("duckdb_{}", name).c_str())) {
  if (address_ == nullptr) TheLibrary().failure = fmt::format("it lacks duckdb_{}", name);
}

Result<> Load() {
  const Library& library = TheLibrary();
  if (library.handle != nullptr) std::ignore = Calls();
  if (library.failure.empty()) return {};
  return Fail({.fault = Fault::kUnsupported,
               .message = "DuckDB could not be loaded: " + library.failure,
               .remedy = "Install libduckdb 1.5 or later."});
}

}  // namespace haul::duck
