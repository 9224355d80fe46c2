#include "copy/cluster/row_parcel.h"

#include <nlohmann/json.hpp>

namespace haul {

// NOLINTBEGIN(misc-use-internal-linkage): they are found by their arguments' namespace.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Oddities, short_rows, blank_lines, unprotected_values,
                                   empty_collections, unsaved_results)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Receipt, bytes_read, rows_read, rows_kept, oddities,
                                   truncated_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checksums, rows, columns, whole_rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fragment, rows)  // Its metadata and bytes follow as frames.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Portion, file_number, fragment, checksums)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowOrigin, line, text, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BadRow, origin, column, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rejects, input, heading, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, unit, receipt, portions, rejects, demands, is_written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadProgress, begin, end, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TentativePart::Failure, input, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TentativePart, part, progress, failure, is_last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrittenFile, staged, target, checksums, verdict)
// NOLINTEND(misc-use-internal-linkage)

Result<> PackPart(const TentativePart& part, ParcelWriter& parcel) {
  HAUL_TRY(parcel.AddMessage(part));
  for (const Portion& portion : part.part.portions) {
    HAUL_TRY(parcel.Add(portion.fragment.metadata));
    HAUL_TRY(parcel.Add(portion.fragment.bytes));
  }
  return {};
}

Result<> PackFiles(const std::vector<WrittenFile>& files, ParcelWriter& parcel) {
  HAUL_TRY(parcel.AddMessage(nullptr));
  return parcel.AddMessage(files);
}

Result<std::optional<TentativePart>> UnpackPart(ParcelReader& parcel, const Plan& plan,
                                                std::size_t first_unit) {
  auto next = HAUL_TRY(parcel.NextMessage<std::optional<TentativePart>>());
  if (!next) return next;
  for (Portion& portion : next->part.portions) {
    portion.fragment.metadata = View(HAUL_TRY(parcel.Next()));
    portion.fragment.bytes.push_back(HAUL_TRY(parcel.Next()));
  }
  const std::size_t first_input = plan.units[first_unit].first_input;
  next->part.unit += first_unit;
  for (Rejects& rejects : next->part.rejects) rejects.input += first_input;
  if (next->failure) next->failure->input += first_input;
  return next;
}

Result<std::vector<WrittenFile>> UnpackFiles(ParcelReader& parcel, const Plan& plan,
                                             std::size_t first_unit) {
  auto files = HAUL_TRY(parcel.NextMessage<std::vector<WrittenFile>>());
  for (WrittenFile& file : files) file.target += plan.units[first_unit].target;
  return files;
}

}  // namespace haul
