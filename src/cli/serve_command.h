#pragma once

#include "cli/open_project.h"
#include "cli/process.h"
#include "server/listener.h"

namespace haul {

struct ServeArguments {
  ProjectArguments project;
  Listening listening;
  double poll_seconds = 10;
};

ExitStatus ServeCommand(ServeArguments arguments);

}  // namespace haul
