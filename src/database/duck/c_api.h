#pragma once

// The part of DuckDB's stable C API that haul uses. The library is too large to load for every
// command, and its package has no headers.

#include <array>
#include <cstdint>
#include <utility>

#include "base/error.h"

struct ArrowArray;
struct ArrowSchema;

namespace haul::duck {

using Index = std::uint64_t;
using Handle = void*;
using Destructor = void (*)(void*);

enum class State : int { kSuccess, kError };  // NOLINT(performance-enum-size)

/// Only DuckDB looks inside.
struct QueryResult {
  std::array<std::uint64_t, 6> members{};
};

enum class TypeId : int {  // NOLINT(performance-enum-size)
  kBoolean = 1,
  kTinyInt = 2,
  kSmallInt = 3,
  kInteger = 4,
  kBigInt = 5,
  kFloat = 10,
  kDouble = 11,
  kTimestamp = 12,
  kDate = 13,
  kHugeInt = 16,
  kVarchar = 17,
  kBlob = 18,
  kDecimal = 19,
  kList = 24,
  kStruct = 25,
  kMap = 26,
  kAny = 34,
};

/// A function of the library, which takes the type of what it initialises.
class Symbol {
 public:
  /// `name` is without its prefix, `duckdb_`.
  explicit Symbol(const char* name);

  template <typename Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address_);
  }

 private:
  void* address_;
};

#define HAUL_DUCK(result, name, ...) result (*name)(__VA_ARGS__) = Symbol(#name)

struct Api {
  HAUL_DUCK(State, create_config, Handle*);
  HAUL_DUCK(State, set_config, Handle, const char*, const char*);
  HAUL_DUCK(void, destroy_config, Handle*);
  HAUL_DUCK(State, open_ext, const char*, Handle*, Handle, char**);
  HAUL_DUCK(void, close, Handle*);
  HAUL_DUCK(State, connect, Handle, Handle*);
  HAUL_DUCK(void, disconnect, Handle*);
  HAUL_DUCK(void, interrupt, Handle);
  HAUL_DUCK(void, free, void*);

  HAUL_DUCK(State, prepare, Handle, const char*, Handle*);
  HAUL_DUCK(const char*, prepare_error, Handle);
  HAUL_DUCK(Handle, prepared_statement_column_logical_type, Handle, Index);
  HAUL_DUCK(void, destroy_prepare, Handle*);
  HAUL_DUCK(State, execute_prepared_streaming, Handle, QueryResult*);
  HAUL_DUCK(State, query, Handle, const char*, QueryResult*);
  HAUL_DUCK(const char*, result_error, QueryResult*);
  HAUL_DUCK(Handle, fetch_chunk, QueryResult);
  HAUL_DUCK(void, destroy_result, QueryResult*);

  HAUL_DUCK(Index, extract_statements, Handle, const char*, Handle*);
  HAUL_DUCK(const char*, extract_statements_error, Handle);
  HAUL_DUCK(State, prepare_extracted_statement, Handle, Handle, Index, Handle*);
  HAUL_DUCK(void, destroy_extracted, Handle*);
  HAUL_DUCK(State, execute_prepared, Handle, QueryResult*);
  HAUL_DUCK(Index, column_count, QueryResult*);
  HAUL_DUCK(const char*, column_name, QueryResult*, Index);
  HAUL_DUCK(Handle, column_logical_type, QueryResult*, Index);

  // Those that give a Handle here give an error, if there is one.
  HAUL_DUCK(Handle, to_arrow_schema, Handle, Handle*, const char**, Index, ArrowSchema*);
  HAUL_DUCK(Handle, data_chunk_to_arrow, Handle, Handle, ArrowArray*);
  HAUL_DUCK(Handle, schema_from_arrow, Handle, ArrowSchema*, Handle*);
  HAUL_DUCK(Handle, data_chunk_from_arrow, Handle, ArrowArray*, Handle, Handle*);
  HAUL_DUCK(const char*, error_data_message, Handle);
  HAUL_DUCK(int, error_data_error_type, Handle);
  HAUL_DUCK(void, destroy_error_data, Handle*);

  HAUL_DUCK(Handle, result_get_arrow_options, QueryResult*);
  HAUL_DUCK(void, destroy_arrow_options, Handle*);
  HAUL_DUCK(void, destroy_arrow_converted_schema, Handle*);

  HAUL_DUCK(State, appender_create_query, Handle, const char*, Index, Handle*, const char*,
            const char**, Handle*);
  HAUL_DUCK(State, append_data_chunk, Handle, Handle);
  HAUL_DUCK(State, appender_flush, Handle);
  HAUL_DUCK(State, appender_clear, Handle);
  HAUL_DUCK(Handle, appender_error_data, Handle);
  HAUL_DUCK(State, appender_destroy, Handle*);

  HAUL_DUCK(Handle, create_logical_type, TypeId);
  HAUL_DUCK(TypeId, get_type_id, Handle);
  HAUL_DUCK(void, destroy_logical_type, Handle*);

  HAUL_DUCK(Handle, create_data_chunk, Handle*, Index);
  HAUL_DUCK(void, data_chunk_reset, Handle);
  HAUL_DUCK(Index, data_chunk_get_size, Handle);
  HAUL_DUCK(void, data_chunk_set_size, Handle, Index);
  HAUL_DUCK(Index, data_chunk_get_column_count, Handle);
  HAUL_DUCK(Handle, data_chunk_get_vector, Handle, Index);
  HAUL_DUCK(void, destroy_data_chunk, Handle*);

  HAUL_DUCK(Handle, vector_get_column_type, Handle);
  HAUL_DUCK(void, vector_reference_vector, Handle, Handle);
  HAUL_DUCK(void*, vector_get_data, Handle);
  HAUL_DUCK(std::uint64_t*, vector_get_validity, Handle);
  HAUL_DUCK(void, vector_ensure_validity_writable, Handle);
  HAUL_DUCK(void, unsafe_vector_assign_string_element_len, Handle, Index, const char*, Index);
  HAUL_DUCK(Handle, list_vector_get_child, Handle);
  HAUL_DUCK(Index, list_vector_get_size, Handle);
  HAUL_DUCK(State, list_vector_set_size, Handle, Index);
  HAUL_DUCK(State, list_vector_reserve, Handle, Index);
  HAUL_DUCK(Handle, struct_vector_get_child, Handle, Index);

  HAUL_DUCK(Handle, create_scalar_function, void);
  HAUL_DUCK(void, destroy_scalar_function, Handle*);
  HAUL_DUCK(void, scalar_function_set_name, Handle, const char*);
  HAUL_DUCK(void, scalar_function_add_parameter, Handle, Handle);
  HAUL_DUCK(void, scalar_function_set_varargs, Handle, Handle);
  HAUL_DUCK(void, scalar_function_set_return_type, Handle, Handle);
  HAUL_DUCK(void, scalar_function_set_special_handling, Handle);
  HAUL_DUCK(void, scalar_function_set_volatile, Handle);
  HAUL_DUCK(void, scalar_function_set_extra_info, Handle, void*, Destructor);
  HAUL_DUCK(void, scalar_function_set_function, Handle, void (*)(Handle, Handle, Handle));
  HAUL_DUCK(State, register_scalar_function, Handle, Handle);
  HAUL_DUCK(void*, scalar_function_get_extra_info, Handle);
  HAUL_DUCK(void, scalar_function_set_error, Handle, const char*);

  HAUL_DUCK(Handle, create_aggregate_function, void);
  HAUL_DUCK(void, destroy_aggregate_function, Handle*);
  HAUL_DUCK(void, aggregate_function_set_name, Handle, const char*);
  HAUL_DUCK(void, aggregate_function_add_parameter, Handle, Handle);
  HAUL_DUCK(void, aggregate_function_set_return_type, Handle, Handle);
  HAUL_DUCK(void, aggregate_function_set_functions, Handle, Index (*)(Handle),
            void (*)(Handle, Handle), void (*)(Handle, Handle, Handle*),
            void (*)(Handle, Handle*, Handle*, Index),
            void (*)(Handle, Handle*, Handle, Index, Index));
  HAUL_DUCK(State, register_aggregate_function, Handle, Handle);

  HAUL_DUCK(Handle, create_table_function, void);
  HAUL_DUCK(void, destroy_table_function, Handle*);
  HAUL_DUCK(void, table_function_set_name, Handle, const char*);
  HAUL_DUCK(void, table_function_set_extra_info, Handle, void*, Destructor);
  HAUL_DUCK(void, table_function_set_bind, Handle, void (*)(Handle));
  HAUL_DUCK(void, table_function_set_init, Handle, void (*)(Handle));
  HAUL_DUCK(void, table_function_set_local_init, Handle, void (*)(Handle));
  HAUL_DUCK(void, table_function_set_function, Handle, void (*)(Handle, Handle));
  HAUL_DUCK(void, table_function_supports_projection_pushdown, Handle, bool);
  HAUL_DUCK(State, register_table_function, Handle, Handle);
  HAUL_DUCK(void*, bind_get_extra_info, Handle);
  HAUL_DUCK(void, bind_add_result_column, Handle, const char*, Handle);
  HAUL_DUCK(void, bind_set_cardinality, Handle, Index, bool);
  HAUL_DUCK(void*, init_get_extra_info, Handle);
  HAUL_DUCK(Index, init_get_column_count, Handle);
  HAUL_DUCK(Index, init_get_column_index, Handle, Index);
  HAUL_DUCK(void, init_set_init_data, Handle, void*, Destructor);
  HAUL_DUCK(void, init_set_max_threads, Handle, Index);
  HAUL_DUCK(void, init_set_error, Handle, const char*);
  HAUL_DUCK(void*, function_get_extra_info, Handle);
  HAUL_DUCK(void*, function_get_init_data, Handle);
  HAUL_DUCK(void*, function_get_local_init_data, Handle);
  HAUL_DUCK(void, function_set_error, Handle, const char*);
};

#undef HAUL_DUCK

/// Loads the library, the first time.
Result<> Load();

/// Load() must have succeeded.
inline const Api& Calls() {
  static const Api kApi;
  return kApi;
}

/// Destroys what DuckDB has made.
template <auto Destroy>
class Owned {
 public:
  explicit Owned(Handle handle = nullptr) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr) (Calls().*Destroy)(&handle_);
  }

  [[nodiscard]] Handle get() const { return handle_; }
  Handle* out() { return &handle_; }

 private:
  Handle handle_;
};

using LogicalType = Owned<&Api::destroy_logical_type>;

}  // namespace haul::duck
