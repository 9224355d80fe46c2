#pragma once

#include <functional>
#include <memory>
#include <string>

#include "factory/node.h"
#include "format/reader.h"
#include "format/writer.h"
#include "store/compression.h"

namespace haul {

/// All that haul knows of one format. Its source and sink types are `<name>Source` and
/// `<name>Sink`.
struct FormatConnector {
  std::string name;  ///< The dataset's type.
  Properties dataset;
  Properties read_settings;
  Properties write_settings;

  /// Each takes the dataset's `typeProperties` and the activity's `formatSettings`.
  /// A format without rows has neither, and one that cannot be written has only the first.
  std::function<Result<std::shared_ptr<const ReadFormat>>(const Node&, const Node&)> reader;
  std::function<Result<std::shared_ptr<const WriteFormat>>(const Node&, const Node&)> writer;

  /// Reads how the dataset's files are compressed as a whole, if this format's can be.
  std::function<Result<Compression>(const Node&)> compression;
};

/// For a dataset that has the usual `compression` object.
Result<Compression> ReadCompression(const Node& dataset);

FormatConnector AvroConnector();
FormatConnector BinaryConnector();
FormatConnector DelimitedTextConnector();
FormatConnector ExcelConnector();
FormatConnector JsonConnector();
FormatConnector OrcConnector();
FormatConnector ParquetConnector();
FormatConnector XmlConnector();

}  // namespace haul
