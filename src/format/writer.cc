#include "format/writer.h"

#include "types/calendar.h"

namespace haul {

void Demands::Observe(const Type& type, const Column& column) {
  if (type.storage() != Storage::kMoment) return;
  const bool is_span = type.kind == Kind::kTimeSpan;
  for (const Moment& moment : column.values<Moment>()) {
    finer_than_microseconds |= moment.nanos % 1000 != 0;
    outside_a_day |= is_span && (moment.seconds < 0 || moment.seconds >= kSecondsPerDay);
  }
}

Demands& Demands::operator+=(const Demands& more) {
  finer_than_microseconds |= more.finer_than_microseconds;
  outside_a_day |= more.outside_a_day;
  return *this;
}

}  // namespace haul
