#include <fmt/format.h>

#include <thread>

#include "base/text.h"
#include "database/embedded/interpreter.h"
#include "database/tsql/errors.h"

namespace haul::embedded {
namespace {

using tsql::Base;
using tsql::Expression;

/// RAISERROR's message, with its `%s` and `%d`.
Result<std::string> Formatted(std::string_view pattern, std::span<const std::string> arguments) {
  std::string message;
  while (!pattern.empty()) {
    if (Consume(pattern, "%s") || Consume(pattern, "%d") || Consume(pattern, "%i") ||
        Consume(pattern, "%I64d")) {
      message += arguments.empty() ? "(null)" : arguments[0];
      arguments = arguments.subspan(std::min(1UZ, arguments.size()));
    } else if (Consume(pattern, "%%")) {
      message += '%';
    } else if (pattern[0] == '%' && !arguments.empty()) {
      return tsql::Refusal("RAISERROR with " + Quote(pattern.substr(0, 3)));
    } else {
      message += pattern[0];
      pattern.remove_prefix(1);
    }
  }
  return message;
}

/// What CATCH sees of an error that a value or a definition has caused. Any other may be haul's own
/// doing, which a script must not hide.
std::optional<tsql::Raised> Catchable(const Error& error) {
  std::string_view message = error.message;
  if (Consume(message, "Msg ")) {
    return tsql::Raised{.number = IntegerOf(std::string(message)),
                        .message = std::string(message.substr(message.find(' ') + 1))};
  }
  if (error.fault != Fault::kBadData) return std::nullopt;
  constexpr int kNullRefused = 515;
  constexpr int kOverflow = 8115;
  return tsql::Raised{.number = message.starts_with("Constraint") ? kNullRefused : kOverflow,
                      .message = error.message};
}

}  // namespace

Interpreter::Done Interpreter::Do(const tsql::Command& command, bool /*is_last*/) {
  using enum tsql::Command::Form;
  switch (command.form) {
    case kPrint:
      results_->aftermath_so_far().messages.push_back(HAUL_TRY(TextOf(command.values[0])));
      break;
    case kRaiseError:
      return RaiseError(command.values);
    case kThrow:
      return Throw(command.values);
    case kReturn:
      if (!command.values.empty())
        frame_->status = HAUL_TRY(Evaluate(command.values[0], frame_->status.type));
      return Flow::kReturn;
    case kBreak:
      return Flow::kBreak;
    case kContinue:
      return Flow::kContinue;
    case kWait:
      return Wait(command.values[0]);
    case kBegin:
      HAUL_TRY(session_.Begin());
      HAUL_TRY(session_.TakeTurn());
      break;
    case kCommit:
      HAUL_TRY(session_.Commit());
      break;
    case kRollback:
      if (session_.depth() == 0)
        return Raise({.number = 3903, .message = "there is no transaction to roll back"});
      session_.Rollback();
      break;
  }
  here_.row_count = 0;
  return Flow::kNext;
}

Result<std::int64_t> Interpreter::IntegerFrom(const Expression& value) {
  return session_.Execute("SELECT " + HAUL_TRY(Evaluate(value, tsql::Plain(Base::kBigInt))).sql);
}

Interpreter::Done Interpreter::RaiseError(std::span<const Expression> values) {
  if (values[0].form == Expression::Form::kNumber)
    return tsql::Refusal("RAISERROR with the number of a message");
  std::vector<std::string> arguments;
  for (const Expression& value : values.subspan(3)) {
    arguments.push_back(
        HAUL_TRY(Evaluate(value, tsql::Plain(Base::kNVarChar))).constant.value_or("(null)"));
  }
  tsql::Raised raised;
  raised.message = HAUL_TRY(Formatted(HAUL_TRY(TextOf(values[0])), arguments));
  raised.severity = HAUL_TRY(IntegerFrom(values[1]));
  raised.state = HAUL_TRY(IntegerFrom(values[2]));
  constexpr int kMostForInformation = 10;
  if (raised.severity > kMostForInformation) return Raise(std::move(raised));
  results_->aftermath_so_far().messages.push_back(std::move(raised.message));
  return Flow::kNext;
}

Interpreter::Done Interpreter::Throw(std::span<const Expression> values) {
  if (values.empty()) {
    if (here_.caught) return Raise(*here_.caught);
    return tsql::Mistake("outside CATCH, THROW needs a number, a message and a state");
  }
  tsql::Raised raised;
  raised.number = HAUL_TRY(IntegerFrom(values[0]));
  raised.message = HAUL_TRY(TextOf(values[1]));
  raised.state = HAUL_TRY(IntegerFrom(values[2]));
  return Raise(std::move(raised));
}

Interpreter::Done Interpreter::Wait(const Expression& delay) {
  const tsql::Term time = HAUL_TRY(Evaluate(delay, tsql::Plain(Base::kTime)));
  const std::chrono::microseconds length(
      HAUL_TRY(session_.Execute(fmt::format("SELECT epoch_us({})", time.sql))));
  for (const auto end = Cancellation::Clock::now() + length; Cancellation::Clock::now() < end;) {
    HAUL_TRY(session_.CheckInterrupt());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return Flow::kNext;
}

std::unexpected<Error> Interpreter::Raise(tsql::Raised raised) {
  raised_ = std::move(raised);
  return Fail(SqlError("", tsql::Numbered(raised_->number, raised_->message)));
}

/// Places an error at the innermost statement that has failed.
void Interpreter::Note(Error& error, int line) {
  if (error.where.contains("line ")) return;
  error = error.Within(
      fmt::format("{}line {}", frame_->procedure ? frame_->procedure->Plain() + ", " : "", line));
  if (!raised_) raised_ = Catchable(error);
  if (!raised_ || raised_->line > 0) return;
  raised_->line = line;
  raised_->procedure = frame_->procedure.transform(&SqlName::Plain);
}

}  // namespace haul::embedded
