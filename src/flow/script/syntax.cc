#include "flow/script/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace haul::flow {

std::string Place::Describe() const { return fmt::format("line {}, column {}", line, column); }

std::unexpected<Error> Place::Fail(std::string message, std::string remedy, Fault fault) const {
  return haul::Fail({.fault = fault,
                     .code = "DFExecutorUserError",
                     .where = Describe(),
                     .message = std::move(message),
                     .remedy = std::move(remedy)});
}

bool Syntax::Calls(std::string_view function) const {
  return kind == Kind::kCall && EqualsIgnoringCase(text, function);
}

std::unexpected<Error> Syntax::Fail(std::string message, std::string remedy, Fault fault) const {
  return place.Fail(std::move(message), std::move(remedy), fault);
}

const Syntax* Step::Option(std::string_view option) const {
  const auto found = std::ranges::find_if(call.children, [&](const Syntax& argument) {
    return argument.kind == Syntax::Kind::kOption && EqualsIgnoringCase(argument.text, option);
  });
  return found == call.children.end() ? nullptr : &found->children.front();
}

const Syntax* Step::Clause(std::string_view function) const {
  const auto found = std::ranges::find_if(
      call.children, [&](const Syntax& argument) { return argument.Calls(function); });
  return found == call.children.end() ? nullptr : &*found;
}

}  // namespace haul::flow
