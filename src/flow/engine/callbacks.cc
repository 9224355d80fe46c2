#include "flow/engine/callbacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

namespace haul::flow {
namespace {

using duck::Api;
using duck::Calls;
using duck::Handle;
using duck::Index;
using duck::Owned;
using duck::State;

struct Scalar {
  ScalarFunction function;
  FirstError& errors;
};

struct Table {
  TableFunction function;
  std::vector<Handle> types;
  FirstError& errors;
};

/// Gives `value` to DuckDB, by one of the calls that take a pointer and its destructor.
template <typename T>
void HandOver(void (*set)(Handle, void*, duck::Destructor), Handle owner, T value) {
  set(owner, std::make_unique<T>(std::move(value)).release(),
      [](void* held) { std::default_delete<T>()(static_cast<T*>(held)); });
}

Result<> Registered(State state, const std::string& name) {
  if (state == State::kSuccess) return {};
  return Fail({.message = fmt::format("DuckDB refused the function {}", name)});
}

void CallScalar(Handle info, Handle input, Handle output) {
  const auto& scalar = *static_cast<Scalar*>(Calls().scalar_function_get_extra_info(info));
  Vector result(output);
  if (const Result<> done = scalar.function.call(Chunk(input), result); !done) {
    scalar.errors.Keep(done.error());
    Calls().scalar_function_set_error(info, done.error().message.c_str());
  }
}

void BindTable(Handle info) {
  const auto& table = *static_cast<Table*>(Calls().bind_get_extra_info(info));
  for (const auto& [column, type] : std::views::zip(table.function.columns, table.types)) {
    Calls().bind_add_result_column(info, column.name.c_str(), type);
  }
  Calls().bind_set_cardinality(info, static_cast<Index>(table.function.estimated_rows), false);
}

void OpenScan(Handle info) {
  const auto& table = *static_cast<Table*>(Calls().init_get_extra_info(info));
  std::vector<std::size_t> wanted(Calls().init_get_column_count(info));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i] = Calls().init_get_column_index(info, i);
  }
  Result<std::unique_ptr<Scan>> scan = table.function.open(wanted);
  if (!scan) {
    table.errors.Keep(scan.error());
    return Calls().init_set_error(info, scan.error().message.c_str());
  }
  Calls().init_set_max_threads(info, std::max<Index>(1, (*scan)->threads()));
  HandOver(Calls().init_set_init_data, info, *std::move(scan));
}

/// The scan cannot be reached from here, so the part is made when it is first needed.
void OpenPart(Handle info) { HandOver(Calls().init_set_init_data, info, ScanPart()); }

void FillChunk(Handle info, Handle output) {
  auto& part = *static_cast<ScanPart*>(Calls().function_get_local_init_data(info));
  if (!part) {
    part = (*static_cast<std::unique_ptr<Scan>*>(Calls().function_get_init_data(info)))->NewPart();
  }
  const Result<std::size_t> rows = part(Chunk(output));
  if (rows) return Calls().data_chunk_set_size(output, *rows);
  static_cast<Table*>(Calls().function_get_extra_info(info))->errors.Keep(rows.error());
  Calls().function_set_error(info, rows.error().message.c_str());
}

}  // namespace

Result<> Register(Handle connection, ScalarFunction function, const TypeMaker& type_of,
                  FirstError& errors) {
  const Api& api = Calls();
  const Owned<&Api::destroy_scalar_function> made(api.create_scalar_function());
  const std::string name = function.name;
  api.scalar_function_set_name(made.get(), name.c_str());
  for (const std::string& type : function.parameters) {
    api.scalar_function_add_parameter(made.get(), HAUL_TRY(type_of(type)));
  }
  if (!function.rest.empty()) {
    api.scalar_function_set_varargs(made.get(), HAUL_TRY(type_of(function.rest)));
  }
  api.scalar_function_set_return_type(made.get(), HAUL_TRY(type_of(function.result)));
  if (function.heeds_nulls) api.scalar_function_set_special_handling(made.get());
  if (function.is_volatile) api.scalar_function_set_volatile(made.get());
  api.scalar_function_set_function(made.get(), CallScalar);
  HandOver(api.scalar_function_set_extra_info, made.get(),
           Scalar{.function = std::move(function), .errors = errors});
  return Registered(api.register_scalar_function(connection, made.get()), name);
}

Result<> Register(Handle connection, const AggregateFunction& function, const TypeMaker& type_of,
                  FirstError& /*errors*/) {
  const Api& api = Calls();
  const Owned<&Api::destroy_aggregate_function> made(api.create_aggregate_function());
  api.aggregate_function_set_name(made.get(), function.name.c_str());
  api.aggregate_function_add_parameter(made.get(), HAUL_TRY(type_of(function.parameter)));
  api.aggregate_function_set_return_type(made.get(), HAUL_TRY(type_of(function.result)));
  api.aggregate_function_set_functions(made.get(), function.state_size, function.start,
                                       function.update, function.combine, function.finish);
  return Registered(api.register_aggregate_function(connection, made.get()), function.name);
}

Result<> Register(Handle connection, TableFunction function, const TypeMaker& type_of,
                  FirstError& errors) {
  const Api& api = Calls();
  const Owned<&Api::destroy_table_function> made(api.create_table_function());
  const std::string name = function.name;
  std::vector<Handle> types;
  for (const TableFunction::Column& column : function.columns) {
    types.push_back(HAUL_TRY(type_of(column.type)));
  }
  api.table_function_set_name(made.get(), name.c_str());
  api.table_function_supports_projection_pushdown(made.get(), true);
  api.table_function_set_bind(made.get(), BindTable);
  api.table_function_set_init(made.get(), OpenScan);
  api.table_function_set_local_init(made.get(), OpenPart);
  api.table_function_set_function(made.get(), FillChunk);
  HandOver(api.table_function_set_extra_info, made.get(),
           Table{.function = std::move(function), .types = std::move(types), .errors = errors});
  return Registered(api.register_table_function(connection, made.get()), name);
}

}  // namespace haul::flow
