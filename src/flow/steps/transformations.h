#pragma once

// Each turns its stage's first input into the step's result.

#include "base/error.h"
#include "flow/steps/stage.h"

namespace haul::flow {

// row_steps.cc
Result<> CompileDerive(Stage& stage);
Result<> CompileFilter(Stage& stage);
Result<> CompileSplit(Stage& stage);
Result<> CompileAlterRow(Stage& stage);

// joins.cc
Result<> CompileJoin(Stage& stage);
Result<> CompileExists(Stage& stage);
Result<> CompileLookup(Stage& stage);

// union.cc
Result<> CompileUnion(Stage& stage);

// grouping.cc
Result<> CompileAggregate(Stage& stage);
Result<> CompilePivot(Stage& stage);

// ordering.cc
Result<> CompileSort(Stage& stage);
Result<> CompileWindow(Stage& stage);
Result<> CompileRank(Stage& stage);
Result<> CompileKeyGenerate(Stage& stage);

// unrolling.cc
Result<> CompileUnpivot(Stage& stage);
Result<> CompileFoldDown(Stage& stage);

// assertions.cc
Result<> CompileAssert(Stage& stage);
Result<> CompileCast(Stage& stage);

// documents.cc
Result<> CompileParse(Stage& stage);
Result<> CompileStringify(Stage& stage);

}  // namespace haul::flow
