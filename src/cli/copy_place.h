#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "base/json.h"

namespace haul {

/// The SOURCE or SINK of `haul copy`, in ADF's terms. Only this knows what place a text names.
struct CopyPlace {
  /// A file, a folder or, if there is none of that name, a pattern.
  static Result<CopyPlace> OfSource(const std::string& text);

  /// A file if it `may_be_file`, is no folder already, and does not end in a slash.
  static Result<CopyPlace> OfSink(const std::string& text, bool may_be_file);

  Json service;         ///< The linked service's `properties`.
  Json location;        ///< Of a table: its dataset's properties, which are none without a name.
  Json store_settings;  ///< Of a table: those of its source or sink.
  bool is_one_file = false;
  bool is_table = false;  ///< It counts as one file too.
};

}  // namespace haul
