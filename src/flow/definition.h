#pragma once

#include <string>
#include <vector>

#include "copy/definition.h"
#include "flow/steps/compiler.h"

namespace haul::flow {

/// What the JSON and the script say of one source or sink.
struct EndDefinition {
  std::string name;
  Node entry;              ///< In the flow's `sources` or `sinks`.
  Node options;            ///< The script's, evaluated.
  Node dataset_arguments;  ///< The activity's, for this end.
  Node service_arguments;  ///< Likewise.
};

Properties FlowProperties();

/// An ExecuteDataFlow activity with its flow, parsed. Making one touches no store.
struct FlowDefinition {
  /// `input` is its evaluated `typeProperties`, already checked against FlowProperties().
  static Result<FlowDefinition> From(const Node& input, const Surroundings& surroundings);

  [[nodiscard]] EndDefinition End(const EndStep& step) const;

  /// Puts an error that starts at one of its steps in this flow.
  [[nodiscard]] Error Placed(const Error& error) const;

  std::string name;
  Node input;
  Script script;
  std::vector<LibraryFunction> library;
  std::vector<Argument> arguments;
  std::vector<Node> entries;  ///< Its `sources` and `sinks`.
  bool counts_steps = false;
  bool continues_on_error = false;
  bool returns_first_rows = false;  ///< Only, of each cache sink.
};

}  // namespace haul::flow
