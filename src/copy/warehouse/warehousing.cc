#include "copy/warehouse/warehousing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "copy/warehouse/advice.h"
#include "copy/warehouse/criteria.h"
#include "database/load/sink.h"
#include "database/sql_server/dialect.h"

namespace haul {
namespace warehouse {
namespace {

constexpr const char* kDefaultContainer = "haul-staging";

Result<> CheckStagingStore(const DefinedStore& store, Method method, const Node& reference,
                           std::vector<std::string>& warnings) {
  if (store.kind != StoreKind::kBlob && store.kind != StoreKind::kLakeGen2) {
    return reference.Invalid(fmt::format("a pool cannot read from {}", store.type),
                             "Stage in Azure Blob Storage or ADLS Gen2.");
  }
  if (store.is_premium) {
    return reference.Invalid("a Premium storage account cannot be used for staging",
                             "Stage in a Standard one, whose accountKind is StorageV2.");
  }
  using enum SignIn;
  if (store.sign_in == kAnonymous || (store.sign_in == kSignature && method == Method::kPolyBase)) {
    return reference.Invalid(
        fmt::format("{} cannot read staged files by {}", TitleOf(method), TitleOf(store.sign_in)),
        "Use an account key or a managed identity.");
  }
  if (store.sign_in == kSignature || store.sign_in == kServicePrincipal) {
    warnings.emplace_back("ADF stages only with an account key or a managed identity.");
  }
  return {};
}

class Router {
 public:
  Router(const Candidate& source, const Surroundings& surroundings, CopyDefinition& copy,
         Settings settings)
      : source_(source),
        surroundings_(surroundings),
        copy_(copy),
        sink_(*copy.sink.database),
        method_(settings.method),
        plan_{.settings = std::move(settings)} {}

  /// Nothing for bulk insert.
  Result<std::optional<Warehousing>> Choose() {
    if (sink_.upsert) {
      Warn(fmt::format("An upsert loads by bulk insert, so {} has no effect.", FlagOf(method_)));
      return std::nullopt;
    }
    const std::vector<std::string> unmet = UnmetCriteria(method_, source_);
    if (HAUL_TRY(Stages(unmet.empty()))) {
      HAUL_TRY(PlanStaging());
    } else if (unmet.empty()) {
      HAUL_TRY(PlanDirect());
    } else if (method_ == Method::kPolyBase) {
      Warn(
          fmt::format("PolyBase cannot read the source, so the load falls back to bulk insert: {}. "
                      "Change that, or set enableStaging.",
                      fmt::join(unmet, "; ")));
      return std::nullopt;
    } else {
      return copy_.input["sink"][FlagOf(method_)].Invalid(
          fmt::format("COPY cannot read the source: {}", fmt::join(unmet, "; ")),
          "Change that, or set enableStaging and stagingSettings.");
    }
    HAUL_TRY(FollowOptions());
    WarnOfPlan();
    return plan_;
  }

 private:
  void Warn(std::string warning) { copy_.warnings.push_back(std::move(warning)); }

  [[nodiscard]] bool is_real() const {
    const Database& database = sink_.dataset.database;
    return !database.is_embedded && database.dialect == &SqlPoolDialect();
  }

  /// Microsoft's sample of a staged COPY has the settings without the flag.
  [[nodiscard]] Result<bool> Stages(bool can_go_direct) const {
    const Node flag = copy_.input["enableStaging"];
    return flag.BooleanOr(!can_go_direct && copy_.input["stagingSettings"].IsSet());
  }

  Result<> PlanStaging() {
    const Node given = HAUL_TRY(copy_.input["stagingSettings"].RequiredObject());
    HAUL_TRY(
        given.Check({.used = {"linkedServiceName", "path"}, .cosmetic = {"enableCompression"}}));
    const Surroundings& around = surroundings_;
    const LinkedService service = HAUL_TRY(FollowLinkedService(
        around.factory, given["linkedServiceName"], around.scope, around.secrets));
    const DefinedStore defined = DefinedStore::Of(service, around.factory);
    HAUL_TRY(CheckStagingStore(defined, method_, given["linkedServiceName"], copy_.warnings));

    static const AttemptCancellation kNever;
    const Access steadfast = {.factory = around.factory,
                              .bindings = around.bindings,
                              .scope = around.scope,
                              .secrets = around.secrets,
                              .cancellation = kNever};
    Warehousing::Stage& stage = plan_.stage.emplace(defined.type);
    stage.store = HAUL_TRY(BindStore(service, around.connectors.stores, around)).store;
    stage.cleaner = HAUL_TRY(BindStore(service, around.connectors.stores, steadfast)).store;
    stage.folder = HAUL_TRY(PathOf(given["path"]));
    if (stage.folder.empty()) stage.folder = kDefaultContainer;
    if (is_real()) plan_.account = HAUL_TRY(Account::Of(service, around));
    return {};
  }

  Result<> PlanDirect() {
    plan_.format = FileFormat::Of(source_.dataset).value_or(FileFormat());
    if (const Option* first = plan_.settings.Find("FIRSTROW"); first != nullptr) {
      plan_.format.has_header = first->value != "1";
    }
    if (is_real()) plan_.account = HAUL_TRY(Account::Of(source_.dataset.service, surroundings_));
    copy_.source.format = HAUL_TRY(plan_.format.Reader());
    copy_.source.selection.file_pattern.clear();  // `*.*` too means all to a pool.
    copy_.translator.style.boolean_as_number = true;
    return {};
  }

  /// Whether haul's own reading can do what the option says, or is not changed by it.
  bool Follow(const Option& option) {
    if (option.key == "FIRSTROW")
      return !plan_.stage && (option.value == "1" || option.value == "2");
    if (option.key == "DATEFORMAT") {
      constexpr std::array<std::string_view, 3> kOrders = {"mdy", "dmy", "ymd"};
      const auto* order = std::ranges::find(kOrders, option.Word());
      if (order == kOrders.end()) return false;
      Culture culture = *copy_.translator.style.culture;
      culture.is_default = false;
      culture.date_order = static_cast<Culture::DateOrder>(order - kOrders.begin());
      copy_.translator.style.culture = std::make_shared<const Culture>(std::move(culture));
      return true;
    }
    if (option.key == "ERRORFILE" && (plan_.stage || !is_real())) {
      Warn("Rejected rows go to the copy's log, and not to ERRORFILE.");
    }
    return option.key.starts_with("ERRORFILE") || option.key == "CREDENTIAL" ||
           option.key == "IDENTITY_INSERT";
  }

  Result<> FollowOptions() {
    for (const Option& option : plan_.settings.options) {
      if (Follow(option)) continue;
      if (plan_.stage || !is_real() || copy_.verifies) {
        return option.node.Unsupported(
            "haul cannot follow this option, as it must to stage, to verify or to stand in for a "
            "pool",
            "Say it in the source's dataset.");
      }
      plan_.can_read_alike = false;
    }
    if (plan_.stage) {  // These are for text, and what is staged is not.
      std::erase_if(plan_.settings.options, [](const Option& option) {
        return option.key == "DATEFORMAT" || option.key.starts_with("ERRORFILE");
      });
    }
    return {};
  }

  void WarnOfPlan() {
    const RejectLimit& limit = plan_.settings.rejects;
    if (copy_.tolerance.incompatible_rows && !limit.allows_any()) {
      Warn(fmt::format("enableSkipIncompatibleRow has no effect, as {} is 0.", limit.setting));
    }
    if (!plan_.can_read_alike && limit.allows_any()) {
      Warn("With these additionalOptions, haul cannot tell which rows the pool rejects.");
    }
    if (is_real()) {
      Warn(
          fmt::format("haul's {} statements follow the published grammar, but have never met a "
                      "real pool.",
                      TitleOf(method_)));
    }
  }

  const Candidate& source_;
  const Surroundings& surroundings_;
  CopyDefinition& copy_;
  const DatabaseSink& sink_;
  const Method method_;
  Warehousing plan_;
};

}  // namespace
}  // namespace warehouse

bool LoadsPool(const CopyDefinition& copy) {
  return copy.sink.database &&
         copy.sink.database->dataset.database.connector->engine == Engine::kSqlPool;
}

Result<> ChoosePoolRoute(const Dataset& source, const Surroundings& surroundings,
                         CopyDefinition& copy) {
  using namespace warehouse;
  const CopyDefinition as_defined = copy;
  const Candidate candidate = {.copy = as_defined,
                               .dataset = source,
                               .store = DefinedStore::Of(source.service, surroundings.factory)};
  if (auto settings = HAUL_TRY(Settings::From(copy.input, surroundings.secrets))) {
    if (auto plan =
            HAUL_TRY(Router(candidate, surroundings, copy, *std::move(settings)).Choose())) {
      copy.tolerance.incompatible_rows = plan->settings.rejects.allows_any();
      copy.warehousing = std::make_shared<const Warehousing>(*std::move(plan));
    }
  }
  if (surroundings.scope.is_rehearsal) {
    copy.warnings.append_range(AdviceOn(candidate, copy.warehousing.get()));
  }
  return {};
}

std::string LoadMethodOf(const CopyDefinition& copy) {
  if (!copy.warehousing) return "bulk insert";
  return fmt::format("{}{}", copy.warehousing->stage ? "staged " : "",
                     TitleOf(copy.warehousing->settings.method));
}

}  // namespace haul
