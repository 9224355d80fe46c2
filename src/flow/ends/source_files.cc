#include "flow/ends/source_files.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "base/text.h"
#include "store/path.h"

namespace haul::flow {
namespace {

constexpr std::string_view kWildcards = "*?[{";
constexpr std::size_t kMostChoices = 1000;

std::vector<std::string> NamesIn(std::string_view path) {
  return std::views::split(path, '/') | std::ranges::to<std::vector<std::string>>();
}

/// The patterns that one with `{a,b}` stands for. Past the limit, braces mean themselves.
std::vector<std::string> ChoicesOf(const std::string& pattern) {
  std::vector<std::string> choices = {pattern};
  for (std::size_t i = 0; i < choices.size() && choices.size() < kMostChoices;) {
    const std::string whole = choices[i];
    const std::size_t close = whole.find('}');
    const std::size_t open = whole.rfind('{', close);
    if (close == std::string::npos || open == std::string::npos) {
      ++i;
      continue;
    }
    choices.erase(choices.begin() + static_cast<std::ptrdiff_t>(i));
    for (const auto part : std::views::split(whole.substr(open + 1, close - open - 1), ',')) {
      choices.push_back(whole.substr(0, open).append_range(part) + whole.substr(close + 1));
    }
  }
  return choices;
}

bool MatchesNames(const std::vector<std::string>& names, const std::vector<std::string>& patterns) {
  // reached[n]: the patterns so far match the first n names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& pattern : patterns) {
    for (std::size_t n = 1; pattern.contains("**") && n <= names.size(); ++n) {
      reached[n] = reached[n] || reached[n - 1];
    }
    if (pattern == "**") continue;
    for (std::size_t n = names.size(); n > 0; --n) {
      reached[n] = reached[n - 1] && fnmatch(pattern.c_str(), names[n - 1].c_str(), 0) == 0;
    }
    reached[0] = false;
  }
  return reached.back();
}

/// Hadoop's wildcards: `*`, `?`, `[ab]` and `{a,b}` within a name, and `**` for any folders.
bool MatchesGlob(std::string_view path, std::string_view pattern) {
  const std::vector<std::string> names = NamesIn(path);
  return std::ranges::any_of(ChoicesOf(std::string(pattern)), [&](const std::string& choice) {
    return MatchesNames(names, NamesIn(choice));
  });
}

bool IsHidden(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
}

/// Undoes the `%XX` with which Spark writes a partition's folder.
std::string Unescaped(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool is_escape = text[0] == '%' && text.size() > 2 &&
                           std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2 &&
                           byte < 0x80;
    plain += is_escape ? static_cast<char>(byte) : text[0];
    if (is_escape) text.remove_prefix(2);
  }
  return plain;
}

class Finder {
 public:
  Finder(const FlowSource& source, const Cancellation& cancellation,
         std::vector<std::string>& warnings)
      : source_(source), cancellation_(cancellation), warnings_(warnings) {}

  Result<std::vector<SourceFile>> Find() {
    const Selection& own = source_.source.selection;
    const std::string path = JoinPath(own.folder, own.file_name);
    if (source_.has_file_list) {
      for (const std::string& list :
           source_.wildcards.empty() ? std::vector{path} : source_.wildcards) {
        HAUL_TRY(AddListed(list));
      }
    } else if (!source_.wildcards.empty()) {
      for (const std::string& pattern : source_.wildcards) HAUL_TRY(AddMatching(pattern));
    } else if (own.folder_patterns.empty() && own.file_pattern.empty()) {
      HAUL_TRY(AddBelow(path));
    } else {
      for (SourceFile& file : HAUL_TRY(Select(own))) Add(std::move(file));
    }
    if (!files_.empty() || source_.allows_no_files) return std::move(files_);
    return Fail({.fault = Fault::kNotFound,
                 .code = "DFExecutorInvalidPath",
                 .where = source_.source.store->Describe(
                     source_.wildcards.empty() ? path : source_.wildcards[0]),
                 .message = "no file is there to be read",
                 .remedy = "If that is no fault, set ignoreNoFilesFound."});
  }

 private:
  [[nodiscard]] Selection Below(const std::string& folder) const {
    const Selection& own = source_.source.selection;
    return {.folder = folder,
            .recursive = own.recursive,
            .modified_from = own.modified_from,
            .modified_before = own.modified_before,
            .partition_root = source_.partition_root};
  }

  Result<std::vector<SourceFile>> Select(const Selection& selection) {
    const auto tolerate = [&](const Error& error) -> Result<> {
      if (error.fault == Fault::kNotFound && source_.allows_no_files) return {};
      return Fail(error);
    };
    Result<std::vector<SourceFile>> files = SelectFiles(
        *source_.source.store, selection, cancellation_,
        [&](const std::string& /*path*/, const Error& error) { return tolerate(error); });
    if (files) return files;
    HAUL_TRY(tolerate(files.error()));
    return {};
  }

  Result<> AddListed(const std::string& list) {
    Selection selection = Below(source_.container);
    selection.file_list = list;
    for (SourceFile& file : HAUL_TRY(Select(selection))) {
      if (selection.IsInTime(file.entry)) Add(std::move(file));
    }
    return {};
  }

  /// `path` is a file or a folder.
  Result<> AddBelow(const std::string& path) {
    Selection selection = Below(path);
    if (!selection.partition_root) selection.partition_root = path;
    std::string passed_over;
    for (SourceFile& file : HAUL_TRY(Select(selection))) {
      const std::vector<std::string> names = NamesIn(file.relative_path);
      if (file.entry.path != path && std::ranges::any_of(names, IsHidden)) continue;
      const auto is_partition = [](const std::string& name) { return name.contains('='); };
      if (std::all_of(names.begin(), names.end() - 1, is_partition)) {
        Add(std::move(file));
      } else if (passed_over.empty()) {
        passed_over = file.relative_path;
      }
    }
    if (passed_over.empty() || source_.move) return {};
    warnings_.push_back(fmt::format(
        "The source {} does not read subfolders, so it left out {}. A wildcard with ** would.",
        Quote(source_.name), Quote(passed_over)));
    return {};
  }

  Result<> AddMatching(const std::string& pattern) {
    const std::size_t wildcard = pattern.find_first_of(kWildcards);
    if (wildcard == std::string::npos) return AddBelow(pattern);
    const std::string start = pattern.substr(0, wildcard) + '*';
    Selection selection = Below(ParentOf(start));
    if (!pattern.substr(wildcard).starts_with("**"))
      selection.prefix = BeforeWildcard(NameOf(start));
    for (SourceFile& file : HAUL_TRY(Select(selection))) {
      if (std::ranges::any_of(NamesIn(file.relative_path), IsHidden)) continue;
      // The file itself may match, or its folder, or the one above its partitions.
      std::string path = file.entry.path;
      bool is_match = MatchesGlob(path, pattern);
      for (bool climbs = true; climbs && !is_match; climbs = NameOf(path).contains('=')) {
        path = ParentOf(path);
        is_match = MatchesGlob(path, pattern);
      }
      if (is_match) Add(std::move(file));
    }
    return {};
  }

  void Add(SourceFile file) {
    if (!seen_.insert(file.entry.path).second) return;
    for (auto& [key, value] : file.partitions) {
      key = Unescaped(key);
      value = Unescaped(value);
    }
    files_.push_back(std::move(file));
  }

  const FlowSource& source_;
  const Cancellation& cancellation_;
  std::vector<std::string>& warnings_;
  std::set<std::string> seen_;
  std::vector<SourceFile> files_;
};

}  // namespace

Result<std::vector<SourceFile>> FindFiles(const FlowSource& source,
                                          const Cancellation& cancellation,
                                          std::vector<std::string>& warnings) {
  if (!source.source.is_table) return Finder(source, cancellation, warnings).Find();
  return SelectFiles(*source.source.store, source.source.selection, cancellation,
                     [](const std::string& /*path*/, const Error& error) { return Fail(error); });
}

}  // namespace haul::flow
