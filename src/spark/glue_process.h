#pragma once

#include <sys/types.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "base/json.h"

namespace haul {

/// glue.py, running: a Python that holds Spark's driver. They exchange lines of JSON.
class GlueProcess {
 public:
  static Result<std::unique_ptr<GlueProcess>> Start(const std::filesystem::path& log_file);

  GlueProcess(pid_t id, int socket);

  /// Ends it, and all that it has started.
  ~GlueProcess();
  GlueProcess(const GlueProcess&) = delete;
  GlueProcess& operator=(const GlueProcess&) = delete;

  /// Any thread may call this. A glue that has ended shows in Receive().
  void Send(const Json& message);

  /// Nothing once it has ended. For one thread only.
  std::optional<Json> Receive();

  /// Asks it to stop Spark and end.
  void CloseInput() const;

  /// Makes Receive() give nothing from now on.
  void CloseOutput() const;

 private:
  const pid_t id_;
  const int socket_;
  std::FILE* const lines_;  // It owns the socket.
  std::mutex sending_;
};

}  // namespace haul
