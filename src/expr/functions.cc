#include "expr/functions.h"

#include <fmt/format.h>

#include <map>

namespace haul {
namespace {

const std::map<std::string, const Function*>& ByLowerCaseName() {
  static const auto kFunctions = [] {
    std::map<std::string, const Function*> functions;
    for (const std::span<const Function> family :
         {AccessorFunctions(), ArithmeticFunctions(), CollectionFunctions(), ConversionFunctions(),
          DateFunctions(), EncodingFunctions(), LogicFunctions(), StringFunctions()}) {
      for (const Function& function : family) functions.emplace(ToLower(function.name), &function);
    }
    return functions;
  }();
  return kFunctions;
}

}  // namespace

Result<std::string_view> Call::Text(std::size_t index) const {
  if (!(*this)[index].is_string()) return IsNot(index, "a string");
  return TextOf((*this)[index]);
}

Result<std::string_view> Call::TextOr(std::size_t index, std::string_view absent) const {
  return index < size() ? Text(index) : absent;
}

Result<std::int64_t> Call::Integer(std::size_t index) const {
  if (const auto integer = IntegerOf((*this)[index])) return *integer;
  return IsNot(index, "an integer");
}

Result<bool> Call::Boolean(std::size_t index) const {
  if (!(*this)[index].is_boolean()) return IsNot(index, "a Boolean");
  return (*this)[index].get<bool>();
}

Result<std::span<const Json>> Call::Elements(std::size_t index) const {
  if (!(*this)[index].is_array()) return IsNot(index, "an array");
  return (*this)[index].get_ref<const Json::array_t&>();
}

std::unexpected<Error> Call::IsNot(std::size_t index, std::string_view expected) const {
  return BadValue(fmt::format("argument {} of {}() must be {}, not {}", index + 1, name_, expected,
                              TypeNameOf((*this)[index])));
}

std::unexpected<Error> Call::Refuse(std::string_view predicate, std::string remedy) const {
  return BadValue(fmt::format("{}() {}", name_, predicate), std::move(remedy));
}

const Function* FindFunction(std::string_view name) {
  const auto found = ByLowerCaseName().find(ToLower(name));
  return found == ByLowerCaseName().end() ? nullptr : found->second;
}

std::vector<std::string> FunctionNames() {
  std::vector<std::string> names;
  for (const auto& [key, function] : ByLowerCaseName()) names.emplace_back(function->name);
  return names;
}

}  // namespace haul
