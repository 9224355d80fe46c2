#pragma once

#include <functional>
#include <memory>
#include <string>

#include "factory/node.h"
#include "format/reader.h"
#include "format/writer.h"

namespace haul {

/// All that haul knows of one format. Its source and sink types are `<name>Source` and
/// `<name>Sink`.
struct FormatConnector {
  std::string name;  ///< The dataset's type.
  Properties dataset;
  Properties read_settings;
  Properties write_settings;

  /// Each takes the dataset's `typeProperties` and the activity's `formatSettings`.
  /// A format without rows has neither.
  std::function<Result<std::shared_ptr<const ReadFormat>>(const Node&, const Node&)> reader;
  std::function<Result<std::shared_ptr<const WriteFormat>>(const Node&, const Node&)> writer;
};

FormatConnector BinaryConnector();
FormatConnector DelimitedTextConnector();
FormatConnector ParquetConnector();

}  // namespace haul
