#include "cli/junit.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "store/descriptor.h"
#include "types/utf8.h"

namespace haul {
namespace {

std::string Attribute(const std::string& text) {
  std::string escaped = "\"";
  for (const char c : ValidUtf8(text)) {
    if (std::string_view("\"&<>\t\n\r").contains(c)) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? '?' : c;  // XML cannot hold those at all.
    }
  }
  return escaped + '"';
}

std::string Case(const std::string& pipeline, const std::string& name, double seconds,
                 const std::string& verdict) {
  return fmt::format("    <testcase classname={} name={} time=\"{:.3f}\">{}</testcase>\n",
                     Attribute(pipeline), Attribute(name), seconds, verdict);
}

std::string Failure(const std::string& type, const std::string& message) {
  return fmt::format("<failure type={} message={}/>", Attribute(type), Attribute(message));
}

}  // namespace

void JunitReport::ActivityEnded(const ActivityRun& run) {
  Suite& suite = CountCaseIn(run.run->pipeline);
  std::string verdict;
  if (run.status == Status::kSkipped || run.status == Status::kInactive) {
    ++suite.skipped;
    verdict = "<skipped/>";
  } else if (run.status != Status::kSucceeded) {
    ++suite.failures;
    verdict = Failure(ToText(run.error.at("errorCode")), ToText(run.error.at("message")));
  } else if (!run.stand_in.empty()) {
    verdict = fmt::format("<system-out>A stand-in {} took its place.</system-out>", run.stand_in);
  }
  const std::string name = run.iteration.empty() ? run.name : run.iteration + '/' + run.name;
  suite.cases += Case(suite.name, name, run.period.duration.count(), verdict);
}

void JunitReport::AddRefusal(const std::string& pipeline, const Error& error) {
  Suite& suite = CountCaseIn(pipeline);
  ++suite.failures;
  suite.cases += Case(pipeline, "definition", 0, Failure(error.code, error.Describe()));
}

Result<> JunitReport::Save(const std::filesystem::path& path) const {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Suite& suite : suites_) {
    xml += fmt::format(
        "  <testsuite name={} tests=\"{}\" failures=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
        Attribute(suite.name), suite.tests, suite.failures, suite.skipped, suite.cases);
  }
  std::error_code ignored;  // Opening the file gives the reason.
  std::filesystem::create_directories(path.parent_path(), ignored);
  Descriptor file = HAUL_TRY(Descriptor::Open(path, O_WRONLY | O_CREAT | O_TRUNC));
  HAUL_TRY(file.Write(xml + "</testsuites>\n"));
  return file.Close();
}

JunitReport::Suite& JunitReport::CountCaseIn(const std::string& pipeline) {
  const auto found = std::ranges::find(suites_, pipeline, &Suite::name);
  Suite& suite = found != suites_.end() ? *found : suites_.emplace_back(pipeline);
  ++suite.tests;
  return suite;
}

}  // namespace haul
