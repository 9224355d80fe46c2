#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "infer/inference.h"

namespace haul::infer {

struct SinkTraits {
  static SinkTraits Of(std::string_view dataset_type);

  bool has_documents = false;
  bool is_text = false;                   ///< So each decimal may keep its own digits.
  std::vector<std::string> text_columns;  ///< Of a table. They get their text as it is written.
};

/// A Copy's `translator`.
struct Mapping {
  /// Completes a `given` translator with types and cultures. Without one, it maps every column.
  /// Fails if a column that it needs reads in two ways.
  static Result<Mapping> Of(const Inference& inference, const Node& given, const SinkTraits& sink);

  /// Spells out what a copy without a mapping does to columns that have their types.
  static Json Listing(const Schema& schema, bool has_documents, const SinkTraits& sink);

  Json translator;
  std::vector<Choice> choices;
};

}  // namespace haul::infer
