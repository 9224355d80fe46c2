#include "database/embedded/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/errors.h"

namespace haul::embedded {
namespace {

using tsql::IsTemporary;
using tsql::Translator;

SqlColumns ColumnsOf(const tsql::Rows& rows) {
  SqlColumns columns;
  for (const auto& [name, term] : rows.columns) columns.push_back(ColumnOf(name, term.type));
  return columns;
}

/// The target may be the alias of a source.
bool ChangesTemporary(const tsql::Modification& modification) {
  const SqlName& target = modification.target.table;
  return IsTemporary(target) ||
         std::ranges::any_of(modification.from, [&](const tsql::Source& source) {
           return modification.verb != tsql::Verb::kMerge && target.schema.empty() &&
                  EqualsIgnoringCase(source.alias, target.name) && IsTemporary(source.table);
         });
}

}  // namespace

Result<std::unique_ptr<Results>> Interpreter::Run(std::span<const tsql::Script> scripts,
                                                  const Parameters& parameters,
                                                  tsql::Variables variables) {
  auto results = std::make_unique<ScriptResults>(session_);
  results_ = results.get();
  last_query_.reset();
  raised_.reset();
  HAUL_TRY(DropDiscarded());
  HAUL_TRY(AddParameters(parameters, variables));
  for (const tsql::Script& script : scripts) {
    Frame frame{.variables = variables};
    HAUL_TRY(RunIn(frame, script, &script == &scripts.back()));
    for (auto& [name, variable] : variables) variable = frame.variables[name];
  }
  results->aftermath_so_far().outputs = HAUL_TRY(Outputs(parameters, variables));
  if (last_query_) HAUL_TRY(results->Stream(last_query_->sql, ColumnsOf(*last_query_)));
  return results;
}

Result<const tsql::Surroundings*> Interpreter::Look() {
  here_.catalog = HAUL_TRY(store_.Get());
  here_.variables = frame_ != nullptr ? &frame_->variables : &no_variables_;
  here_.procedure = frame_ != nullptr ? frame_->procedure : std::nullopt;
  here_.now = std::chrono::system_clock::now();
  here_.transaction_count = session_.depth();
  here_.is_doomed = session_.is_doomed();
  return &here_;
}

Result<Definer> Interpreter::NewDefiner() { return Definer(session_, store_, *HAUL_TRY(Look())); }

Result<> Interpreter::RunIn(Frame& frame, const tsql::Script& script, bool is_last) {
  Frame* const caller = std::exchange(frame_, &frame);
  Result<> done;
  for (const tsql::Declaration& declaration : script.variables) {
    if (done) done = Declare(declaration, frame);
  }
  if (done) done = Do(script.statements, is_last).transform([](Flow /*flow*/) {});
  frame_ = caller;
  discarded_.append_range(frame.tables);
  // The last query may still read them.
  return done && !last_query_ ? DropDiscarded() : done;
}

Result<> Interpreter::Declare(const tsql::Declaration& declaration, Frame& frame) {
  tsql::Variable variable{.value = Constant(std::nullopt, declaration.type)};
  if (declaration.table || !declaration.table_type.name.empty()) {
    variable.table = HAUL_TRY(MakeTableVariable(declaration));
    frame.tables.push_back(variable.table);
  }
  if (frame.variables.emplace(ToLower(declaration.name), std::move(variable)).second) return {};
  return tsql::Mistake("the variable {} is declared twice", declaration.name);
}

Result<std::string> Interpreter::MakeTableVariable(const tsql::Declaration& declaration) {
  const tsql::Object* type = declaration.table
                                 ? &*declaration.table
                                 : HAUL_TRY(Look())->catalog->Find(declaration.table_type, true);
  if (type == nullptr)
    return tsql::Mistake("there is no table type {}", Quote(declaration.table_type.Plain()));
  const tsql::Creation creation{
      .object = {.name = fmt::format("{}${}", declaration.name, ++table_variables_),
                 .columns = type->columns,
                 .constraints = type->constraints}};
  std::ignore = HAUL_TRY(Change(true, [&](Definer define) { return define(creation); }));
  return creation.object.name;
}

Result<> Interpreter::DropDiscarded() {
  if (discarded_.empty() || session_.is_doomed()) return {};
  tsql::Removal removal{.ignores_missing = true};
  for (std::string& table : std::exchange(discarded_, {}))
    removal.names.push_back({.name = std::move(table)});
  return session_.Change(true, [&] {
    return NewDefiner()
        .and_then([&](Definer define) { return define(removal); })
        .transform([](std::int64_t /*rows*/) {});
  });
}

Interpreter::Done Interpreter::Do(const tsql::Statements& statements, bool is_last) {
  for (const tsql::Statement& statement : statements) {
    Done done = std::visit(
        [&](const auto& what) { return Do(what, is_last && &statement == &statements.back()); },
        statement.what);
    if (!done) Note(done.error(), statement.line);
    if (done != Flow::kNext) return done;
  }
  return Flow::kNext;
}

Result<bool> Interpreter::Holds(const tsql::Expression& condition) {
  const std::string sql = HAUL_TRY(Translator(*HAUL_TRY(Look())).Condition(condition));
  here_.row_count = 0;
  return HAUL_TRY(session_.Texts("SELECT " + sql))[0][0] == "true";
}

Interpreter::Done Interpreter::Do(const tsql::Branch& branch, bool is_last) {
  return Do(HAUL_TRY(Holds(branch.condition)) ? branch.then : branch.otherwise, is_last);
}

Interpreter::Done Interpreter::Do(const tsql::Loop& loop, bool /*is_last*/) {
  while (HAUL_TRY(Holds(loop.condition))) {
    const Flow flow = HAUL_TRY(Do(loop.body, false));
    if (flow == Flow::kBreak) break;
    if (flow == Flow::kReturn) return flow;
  }
  return Flow::kNext;
}

Interpreter::Done Interpreter::Do(const tsql::Attempt& attempt, bool is_last) {
  Done done = Do(attempt.body, false);
  if (done || !raised_) return done;
  std::optional<tsql::Raised> outer =
      std::exchange(here_.caught, std::exchange(raised_, std::nullopt));
  done = DropDiscarded().and_then([&] { return Do(attempt.handler, is_last); });
  here_.caught = std::move(outer);
  return done;
}

Result<tsql::Rows> Interpreter::Translate(const tsql::Query& query) {
  Translator translator(*HAUL_TRY(Look()));
  tsql::Rows rows = HAUL_TRY(translator.Translate(query));
  if (!translator.locks()) return rows;
  HAUL_TRY(session_.TakeTurn());
  return Translator(*HAUL_TRY(Look())).Translate(query);
}

Interpreter::Done Interpreter::Do(const tsql::Query& query, bool is_last) {
  const tsql::Select& first = query.selects[0];
  if (std::ranges::any_of(first.items,
                          [](const tsql::SelectItem& item) { return !item.variable.empty(); })) {
    return Assign(query);
  }
  if (!first.into.name.empty()) {
    return Do(
        tsql::Creation{.object = {.schema = tsql::SchemaFor(first.into), .name = first.into.name},
                       .query = query},
        is_last);
  }
  tsql::Rows rows = HAUL_TRY(Translate(query));
  if (is_last) {
    last_query_ = std::move(rows);
  } else {
    here_.row_count = HAUL_TRY(results_->Keep(rows.sql, ColumnsOf(rows)));
  }
  return Flow::kNext;
}

Interpreter::Done Interpreter::Change(bool is_temporary,
                                      const std::function<Result<std::int64_t>(Definer)>& work) {
  HAUL_TRY(session_.Change(is_temporary, [&]() -> Result<> {
    here_.row_count = HAUL_TRY(work(HAUL_TRY(NewDefiner())));
    return {};
  }));
  if (here_.row_count > 0) results_->aftermath_so_far().rows_affected += here_.row_count;
  return Flow::kNext;
}

Interpreter::Done Interpreter::Do(const tsql::Modification& modification, bool /*is_last*/) {
  return Change(ChangesTemporary(modification), [&](Definer define) -> Result<std::int64_t> {
    const tsql::Change change = HAUL_TRY(TranslateChange(modification, here_));
    const std::int64_t rows = HAUL_TRY(define(change));
    if (change.inserts && rows > 0)
      here_.last_identity = HAUL_TRY(define.LastIdentity(*change.table));
    return rows;
  });
}

Interpreter::Done Interpreter::Do(const tsql::Creation& creation, bool /*is_last*/) {
  const tsql::Object& object = creation.object;
  std::ignore = HAUL_TRY(Change(object.is_temporary() && object.form == tsql::Object::Form::kTable,
                                [&](Definer define) { return define(creation); }));
  if (object.is_temporary() && frame_->depth > 0 && !object.name.starts_with("##"))
    frame_->tables.push_back(object.name);
  return Flow::kNext;
}

Interpreter::Done Interpreter::Do(const tsql::Alteration& alteration, bool /*is_last*/) {
  return Change(IsTemporary(alteration.table) && !alteration.new_name,
                [&](Definer define) { return define(alteration); });
}

Interpreter::Done Interpreter::Do(const tsql::Removal& removal, bool /*is_last*/) {
  return Change(
      removal.form == tsql::Object::Form::kTable && std::ranges::all_of(removal.names, IsTemporary),
      [&](Definer define) { return define(removal); });
}

Interpreter::Done Interpreter::Do(const tsql::SchemaChange& change, bool /*is_last*/) {
  return Change(false, [&](Definer define) { return define(change); });
}

Interpreter::Done Interpreter::Do(const tsql::Truncation& truncation, bool /*is_last*/) {
  return Change(IsTemporary(truncation.table), [&](Definer define) { return define(truncation); });
}

Interpreter::Done Interpreter::Do(const tsql::IdentityInsert& setting, bool /*is_last*/) {
  const tsql::Object* table = HAUL_TRY(Translator(*HAUL_TRY(Look())).FindObject(setting.table));
  if (table->identity_column() == nullptr)
    return tsql::Mistake("{} has no identity column", table->FullName());
  here_.identity_insert = setting.is_on ? table->FullName() : "";
  return Flow::kNext;
}

}  // namespace haul::embedded
