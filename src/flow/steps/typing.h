#pragma once

#include <string>
#include <vector>

#include "flow/steps/stage.h"

namespace haul::flow {

/// How a source's options say that its text is read as other types.
class Typing {
 public:
  static Result<Typing> Read(Stage& stage);

  /// In the column's own format, or else by the source's. What fails is counted.
  [[nodiscard]] Result<Term> Convert(const Term& term, const DeclaredColumn& column) const;

  /// Gives each drifted text column of the stage's input the first type that all its values fit.
  [[nodiscard]] Result<> InferDriftedTypes() const;

 private:
  struct Guess {
    FlowType type;
    std::string shape;  ///< A regular expression for its texts; empty if converting is the test.
  };

  explicit Typing(Stage& stage) : stage_(&stage) {}

  /// By the source's formats alone, and without counting. Empty if it has none for the type.
  [[nodiscard]] Result<std::vector<std::string>> Attempts(const Term& text,
                                                          const FlowType& type) const;
  [[nodiscard]] Result<std::string> Fits(const Term& text, const Guess& guess) const;

  Stage* stage_;
  std::vector<std::string> date_formats_;
  std::vector<std::string> timestamp_formats_;
  std::vector<std::string> boolean_words_;  ///< For true and false, if given.
  std::vector<Guess> guesses_;
};

}  // namespace haul::flow
