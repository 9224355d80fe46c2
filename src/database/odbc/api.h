#pragma once

// ODBC, with the extensions for SQL Server that FreeTDS and Microsoft's driver number alike.

#include <cstddef>  // odbcss.h uses NULL.
// In this order, as each needs those before it.
#include <sql.h>
#include <sqlext.h>
#define TDSODBC_BCP
#include <odbcss.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace haul::odbc {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

/// All text crosses as UTF-16: what a driver takes narrow text to be depends on its settings.
std::u16string Utf16Of(std::string_view text);

/// Half of a surrogate pair becomes U+FFFD, as it does when .NET writes it.
void AssignUtf8(std::u16string_view text, std::string& utf8);

/// What a driver has put in `buffer`, up to its zero.
std::string TextIn(std::u16string_view buffer);

inline SQLWCHAR* Wide(std::u16string& text) { return reinterpret_cast<SQLWCHAR*>(text.data()); }

/// ODBC passes a number in place of a pointer.
inline SQLPOINTER Attribute(std::uintptr_t value) {
  return reinterpret_cast<SQLPOINTER>(value);  // NOLINT(performance-no-int-to-ptr)
}

/// Owns an environment, a connection or a statement. It is null if it could not be allocated.
class Handle {
 public:
  Handle(SQLSMALLINT type, SQLHANDLE parent) : type_(type) {
    SQLAllocHandle(type, parent, &handle_);
  }
  ~Handle() { SQLFreeHandle(type_, handle_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  [[nodiscard]] SQLSMALLINT type() const { return type_; }
  [[nodiscard]] SQLHANDLE get() const { return handle_; }

 private:
  SQLSMALLINT type_;
  SQLHANDLE handle_ = SQL_NULL_HANDLE;
};

struct EnvironmentHandle : Handle {
  EnvironmentHandle() : Handle(SQL_HANDLE_ENV, SQL_NULL_HANDLE) {
    SQLSetEnvAttr(get(), SQL_ATTR_ODBC_VERSION, Attribute(SQL_OV_ODBC3), 0);
  }
};

}  // namespace haul::odbc
