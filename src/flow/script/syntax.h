#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul::flow {

inline constexpr std::size_t kMaxScriptSize = 4 << 20;
/// No tree is deeper. Each `+` of a chain is a level; chains of `&&` and `||` are balanced.
inline constexpr int kMaxNesting = 200;

/// Both count from 1.
struct Place {
  int line = 1;
  int column = 1;

  /// "line 3, column 14"
  [[nodiscard]] std::string Describe() const;

  [[nodiscard]] std::unexpected<Error> Fail(std::string message, std::string remedy = {},
                                            Fault fault = Fault::kBadDefinition) const;
};

/// A node of a script: an expression, a step's argument, a declaration or a type.
///
/// An operator is a call of the function that it stands for: or, and, bitwiseOr, bitwiseXor,
/// bitwiseAnd, equals, notEquals, equalsNullSafe (`===`), equalsIgnoreCase (`<=>`), lesser,
/// lesserOrEqual, greater, greaterOrEqual, add, minus, multiply, divide, mod, not, negate.
struct Syntax {
  enum class Kind : std::uint8_t {
    kNull,
    kBoolean,        ///< `text` is "true" or "false".
    kNumber,         ///< `text` is as written, with any minus sign: -7, 1L, 1.5f, 2e3, 0xff.
    kString,         ///< `text` is the value.
    kInterpolation,  ///< "a {$b}": the children's texts, joined.
    kColumn,         ///< `qualifier@text`. The qualifier may be empty, or itself `split@branch`.
    kParameter,      ///< `$text`
    kMatched,        ///< In a pattern: `text` is "$" for `$$`, or the digits of `$0`, `$1`...
    kVariable,       ///< In a lambda: `#text`, such as `#item`.
    kCall,           ///< `text(children)`
    kCacheCall,      ///< `qualifier#text(children)`
    kArray,          ///< `[children]`
    kMap,            ///< `[key -> value]`: keys and values take turns.
    kStructure,      ///< `@(children)`, each a kAssignment.
    kIndex,          ///< `children[0][children[1]]`
    kField,          ///< `children[0].text`
    kTyped,          ///< `children[0] ? children[1]`, which is a type.

    // Only among a call's arguments, or a structure's children.
    kOption,       ///< `text: children[0]`
    kAssignment,   ///< `children[0] = children[1]`. A plain name on the left is a kColumn.
    kDeclaration,  ///< `text as children[0] 'qualifier' (children[1])`: type, format, any default.

    kNamedType,      ///< `text`, or `text(children)` with kNumbers.
    kStructureType,  ///< `(children)`, each a kDeclaration.
    kMapType,        ///< `[children[0], children[1]]`
    kArrayType,      ///< `children[0][]`
  };

  Kind kind = Kind::kNull;
  std::string text;
  std::string qualifier;
  std::vector<Syntax> children;
  Place place;
  int height = 1;            ///< The levels of this tree.
  bool is_enclosed = false;  ///< It stood in parentheses.

  /// Whether it calls `function`, in any letter case.
  [[nodiscard]] bool Calls(std::string_view function) const;

  /// An error whose `where` is this node's place. The compiler adds the step.
  [[nodiscard]] std::unexpected<Error> Fail(std::string message, std::string remedy = {},
                                            Fault fault = Fault::kBadDefinition) const;
};

/// `inputs call ~> name@(branches)`
struct Step {
  std::vector<std::string> inputs;  ///< Each `step` or `step@branch`.
  Syntax call;                      ///< Its `text` is the transformation, such as "derive".
  std::string name;
  std::vector<std::string> branches;

  /// The value in `option: value`, or null.
  [[nodiscard]] const Syntax* Option(std::string_view option) const;
  /// The first argument that calls `function`, such as `output(...)`, or null.
  [[nodiscard]] const Syntax* Clause(std::string_view function) const;
};

struct Script {
  std::vector<Syntax> parameters;  ///< Each a kDeclaration.
  std::vector<Step> steps;         ///< As written, which need not be the order of the data.
};

/// `name(arguments) as result = body`. The body knows its arguments as the columns i1, i2...
struct LibraryFunction {
  std::string name;
  std::vector<Syntax> arguments;  ///< Their types.
  Syntax result;
  Syntax body;
};

/// For an old flow, with a script on each step, join those with line feeds.
Result<Script> ParseScript(std::string_view text);
Result<Syntax> ParseExpression(std::string_view text);
Result<std::vector<LibraryFunction>> ParseLibrary(std::string_view text);

}  // namespace haul::flow
