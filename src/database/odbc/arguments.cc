#include "database/odbc/arguments.h"

#include <algorithm>

#include "base/text.h"
#include "database/odbc/decoder.h"
#include "database/recast.h"

namespace haul::odbc {
namespace {

constexpr int kMostDigits = 38;
constexpr int kScaleOfOutput = 18;
constexpr std::size_t kTerminator = sizeof(SQLWCHAR);

/// In bytes.
std::size_t RoomForOutput(const Parameter& parameter) {
  constexpr std::size_t kUnsaid = 1 << 20;
  if (parameter.kind != Kind::kString && parameter.kind != Kind::kBytes) return 64;
  // Whatever its `size`: a server cuts an output to the size that it is told, without a word.
  return std::max(2 * parameter.size, kUnsaid);
}

/// A decimal has no type of its own to say how many zeros it ends in.
std::string_view WithoutZeros(std::string_view number) {
  if (!number.contains('.')) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.ends_with('.') ? number.substr(0, number.size() - 1) : number;
}

}  // namespace

Type TypeOf(const Parameter& parameter) {
  if (parameter.kind != Kind::kDecimal) return {.kind = parameter.kind};
  const std::string text = parameter.value.value_or("");
  const std::size_t mark = text.find('.');
  const int given = mark == std::string::npos ? 0 : static_cast<int>(text.size() - mark - 1);
  return {.kind = Kind::kDecimal,
          .precision = kMostDigits,
          .scale = std::clamp(given, parameter.is_output ? kScaleOfOutput : 0, kMostDigits)};
}

Result<Arguments> Arguments::From(const Parameters& parameters) {
  Arguments all;
  for (const Parameter& parameter : parameters) {
    Argument& argument = all.arguments_.emplace_back(parameter);
    argument.column = {.name = parameter.name, .type = TypeOf(parameter)};
    const Type& type = argument.column.type;
    ConstantColumn text(parameter.value);
    Recast parse(parameter.name, {}, type, {.boolean_as_number = true});
    Encoder encode(type, ParameterTypeOf(type.kind));
    if (const Cell cell = encode(HAUL_TRY(parse(text.View(1))))[0]) {
      argument.bytes.assign_range(*cell);
      argument.size = std::ssize(*cell);
    }
    const std::size_t room = parameter.is_output ? RoomForOutput(parameter) : 0;
    argument.bytes.resize(std::max(argument.bytes.size(), room) + kTerminator);
  }
  return all;
}

Result<> Arguments::Bind(Statement& statement) {
  SQLUSMALLINT number = 0;
  for (auto& [parameter, column, bytes, size] : arguments_) {
    const auto shape =
        ParameterShape::Of(column, bytes.size() - kTerminator, statement.link().is_microsoft());
    HAUL_TRY(statement.Check(SQLBindParameter(
        statement.get(), ++number, parameter.is_output ? SQL_PARAM_INPUT_OUTPUT : SQL_PARAM_INPUT,
        ParameterTypeOf(parameter.kind), shape.sql_type, shape.size, shape.fraction_digits,
        bytes.data(), std::ssize(bytes), &size)));
  }
  return {};
}

Result<Parameters> Arguments::Outputs() const {
  Parameters outputs;
  for (const auto& [parameter, column, bytes, size] : arguments_) {
    if (!parameter.is_output) continue;
    std::optional<std::string>& value = outputs.emplace_back(parameter).value;
    value.reset();
    if (size == SQL_NULL_DATA) continue;
    if (static_cast<std::size_t>(size) > bytes.size() - kTerminator) {
      return Fail(SqlError("HY000", "the output " + Quote(parameter.name) + " is too long",
                           "Raise its size."));
    }
    Decoder decoder(column, ParameterTypeOf(parameter.kind));
    decoder.Add({bytes.data(), static_cast<std::size_t>(size)});
    ColumnBuffer scratch;
    const Type spelt = parameter.kind == Kind::kBoolean ? Type{.kind = Kind::kByte} : column.type;
    const std::string_view text = ValueText(spelt, HAUL_TRY(decoder.Finish()), 0, scratch);
    value = parameter.kind == Kind::kDecimal ? WithoutZeros(text) : text;
  }
  return outputs;
}

}  // namespace haul::odbc
