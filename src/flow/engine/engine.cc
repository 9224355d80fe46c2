#include "flow/engine/engine.h"

#include <fmt/format.h>

#include <chrono>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "base/text.h"
#include "flow/engine/callbacks.h"
#include "flow/engine/spill_folder.h"

namespace haul::flow {
namespace {

using duck::Api;
using duck::Calls;
using duck::Handle;
using duck::Owned;
using duck::State;

constexpr const char* kMoversOfFilters =
    "filter_pushdown,filter_pullup,join_filter_pushdown,join_order,reorder_filter";

/// DuckDB's first line has the cause. The rest quotes SQL that the user never wrote.
Error EngineError(std::string_view message) {
  message = Trim(message.substr(0, message.find('\n')));
  if (message.ends_with('.')) message.remove_suffix(1);
  Error error{.fault = Fault::kBadData, .code = "DFExecutorUserError"};
  if (message.starts_with("Out of Memory")) {
    error.fault = Fault::kIo;
    error.remedy = "Raise $HAUL_FLOW_MEMORY_MB, or make room in $TMPDIR.";
  }
  Consume(message, "Invalid Input Error: ");  // What error() puts before its text.
  error.message = message;
  return error;
}

class Outcome {
 public:
  Outcome() = default;
  Outcome(const Outcome&) = delete;
  Outcome& operator=(const Outcome&) = delete;
  ~Outcome() { Calls().destroy_result(&result_); }

  duck::QueryResult* get() { return &result_; }

 private:
  duck::QueryResult result_;
};

class DuckEngine final : public Engine {
 public:
  explicit DuckEngine(Cancellation cancellation) : cancellation_(std::move(cancellation)) {}

  Result<> Start(const EngineOptions& options) {
    spill_ = HAUL_TRY(SpillFolder::Create());
    Owned<&Api::destroy_config> config;
    Calls().create_config(config.out());
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, std::string>>{
             {"threads", std::to_string(options.threads)},
             {"memory_limit", fmt::format("{}B", options.memory_bytes)},
             {"temp_directory", spill_->path()},
             {"preserve_insertion_order", "false"},
             {"disabled_optimizers", options.keeps_filters_in_place ? kMoversOfFilters : ""},
             {"max_expression_depth", "100000"},
             {"autoinstall_known_extensions", "false"},
             {"autoload_known_extensions", "false"}}) {
      if (Calls().set_config(config.get(), name, value.c_str()) != State::kSuccess) {
        return Fail({.message = fmt::format("DuckDB refused its setting {}", name)});
      }
    }
    char* message = nullptr;
    if (Calls().open_ext(nullptr, database_.out(), config.get(), &message) != State::kSuccess) {
      Error error = EngineError(message == nullptr ? "DuckDB could not start" : message);
      Calls().free(message);
      return Fail(std::move(error));
    }
    Calls().connect(database_.get(), connection_.out());
    guard_ = std::jthread([this](const std::stop_token& stop) {
      while (Cancellation(stop).Sleep(std::chrono::milliseconds(50))) {
        if (!cancellation_.Check()) Calls().interrupt(connection_.get());
      }
    });
    // Only when it is set after the start does this leave the temporary folder within reach.
    return Execute("SET enable_external_access = false; SET TimeZone = 'UTC'");
  }

  Result<> Define(ScalarFunction function) override { return Register(std::move(function)); }
  Result<> Define(AggregateFunction function) override { return Register(std::move(function)); }
  Result<> Define(TableFunction function) override { return Register(std::move(function)); }

  Result<> Execute(const std::string& sql) override {
    HAUL_TRY(cancellation_.Check());
    Outcome outcome;
    Calls().query(connection_.get(), sql.c_str(), outcome.get());
    return Judge(Calls().result_error(outcome.get()));
  }

  Result<> Stream(const std::string& sql,
                  const std::function<Result<>(const Chunk&)>& take) override {
    const Statement statement = HAUL_TRY(Prepare(sql));
    Outcome outcome;
    if (Calls().execute_prepared_streaming(statement.get(), outcome.get()) == State::kSuccess) {
      while (true) {
        const Owned<&Api::destroy_data_chunk> chunk(Calls().fetch_chunk(*outcome.get()));
        if (chunk.get() == nullptr) break;
        HAUL_TRY(take(Chunk(chunk.get())));
      }
    }
    return Judge(Calls().result_error(outcome.get()));
  }

 private:
  using Statement = Owned<&Api::destroy_prepare>;

  Result<Statement> Prepare(const std::string& sql) {
    HAUL_TRY(cancellation_.Check());
    Statement statement;
    Calls().prepare(connection_.get(), sql.c_str(), statement.out());
    HAUL_TRY(Judge(Calls().prepare_error(statement.get())));
    return statement;
  }

  /// `message` is null if DuckDB has succeeded.
  Result<> Judge(const char* message) {
    std::optional<Error> own = errors_.Take();
    if (message == nullptr) return {};
    HAUL_TRY(cancellation_.Check());
    return Fail(own ? *std::move(own) : EngineError(message));
  }

  template <typename Function>
  Result<> Register(Function&& function) {
    if (!defined_.insert(function.name).second) return {};
    return flow::Register(
        connection_.get(), std::forward<Function>(function),
        [this](const std::string& sql) { return TypeNamed(sql); }, errors_);
  }

  Result<Handle> TypeNamed(const std::string& sql) {
    duck::LogicalType& type = types_[sql];
    if (type.get() != nullptr) return type.get();
    if (sql == "ANY") {
      type = duck::LogicalType(Calls().create_logical_type(duck::TypeId::kAny));
    } else {
      const Statement typed = HAUL_TRY(Prepare("SELECT NULL::" + sql));
      type = duck::LogicalType(Calls().prepared_statement_column_logical_type(typed.get(), 0));
    }
    return type.get();
  }

  // Each needs those before it.
  Cancellation cancellation_;
  FirstError errors_;
  std::set<std::string> defined_;
  std::map<std::string, duck::LogicalType> types_;
  std::unique_ptr<SpillFolder> spill_;
  Owned<&Api::close> database_;
  Owned<&Api::disconnect> connection_;
  std::jthread guard_;
};

}  // namespace

Result<std::unique_ptr<Engine>> Engine::Open(const EngineOptions& options) {
  HAUL_TRY(duck::Load());
  auto engine = std::make_unique<DuckEngine>(options.cancellation);
  HAUL_TRY(engine->Start(options));
  return engine;
}

Result<std::vector<Engine::TextRow>> Engine::Texts(const std::string& sql) {
  std::vector<TextRow> rows;
  HAUL_TRY(Stream(sql, [&](const Chunk& chunk) -> Result<> {
    const std::size_t first = rows.size();
    rows.resize(first + chunk.rows(), TextRow(chunk.columns()));
    for (std::size_t column = 0; column < chunk.columns(); ++column) {
      const Vector texts = chunk[column];
      for (std::size_t row = first; row < rows.size(); ++row) {
        if (!texts.IsNull(row - first)) rows[row][column] = texts.Text(row - first);
      }
    }
    return {};
  }));
  return rows;
}

}  // namespace haul::flow
