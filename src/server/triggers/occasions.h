#pragma once

// When each type of trigger fires. Each function notes its firings together with how far it has
// come, so that a crash neither loses nor repeats one.

#include "pipeline/project.h"
#include "server/triggers/ledger.h"
#include "server/triggers/trigger.h"

namespace haul {

/// Of the times that passed while no server ran, only the last fires.
Result<> FireSchedule(const Trigger& trigger, Second now, Ledger& ledger);

/// A backfill gets its windows some at a time.
Result<> FireWindows(const Trigger& trigger, Second now, Ledger& ledger);

Result<Ledger::Versions> ListFiles(const Trigger& trigger, const Project& project,
                                   const Cancellation& cancellation);

/// A file counts once two listings agree on it, as it may still be growing. Those that are there
/// when the trigger starts do not fire.
Result<> FireFiles(const Trigger& trigger, const Ledger::Versions& before,
                   const Ledger::Versions& listed, Second now, Ledger& ledger);

}  // namespace haul
