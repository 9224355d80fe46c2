#include "store/selection.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "store/path.h"

namespace haul {
namespace {

class Selector {
 public:
  Selector(Store& store, const Selection& selection, const Cancellation& cancellation,
           const Unreachable& unreachable)
      : store_(store),
        selection_(selection),
        cancellation_(cancellation),
        unreachable_(unreachable) {}

  Result<std::vector<SourceFile>> Select() {
    if (!selection_.file_list.empty()) {
      HAUL_TRY(AddListed());
      return std::move(files_);
    }
    const Result<Entry> top = store_.Stat(JoinPath(selection_.folder, selection_.file_name));
    if (!top) return Fail(WithNearMatch(top.error()));
    if (top->is_folder) {
      HAUL_TRY(Walk(top->path, 0, true));
    } else if (selection_.IsInTime(*top)) {
      Add(*top, NameOf(top->path));
    }
    std::ranges::sort(files_, {}, &SourceFile::relative_path);
    return std::move(files_);
  }

 private:
  Result<> AddListed() {
    const std::string text = HAUL_TRY(ReadWhole(store_, selection_.file_list));
    std::string_view rest = text;
    Consume(rest, "\uFEFF");
    std::set<std::string> seen;
    while (!rest.empty()) {
      HAUL_TRY(cancellation_.Check());
      const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      const std::string relative =
          HAUL_TRY(Within(store_.Describe(selection_.file_list), CleanPath(Trim(line))));
      if (relative.empty() || !seen.insert(relative).second) continue;
      const std::string path = JoinPath(selection_.folder, relative);
      if (const Result<Entry> entry = store_.Stat(path)) {
        Add(*entry, relative);
      } else {
        HAUL_TRY(unreachable_(path, entry.error()));
      }
    }
    return {};
  }

  /// `matched` of the folder patterns lead to `folder`.
  Result<> Walk(const std::string& folder, std::size_t matched, bool is_top) {
    HAUL_TRY(cancellation_.Check());
    const Result<std::vector<Entry>> children = store_.List(folder);
    if (!children) return is_top ? Fail(children.error()) : unreachable_(folder, children.error());
    const bool is_chosen = matched == selection_.folder_patterns.size();
    for (const Entry& child : *children) {
      const std::string name = NameOf(child.path);
      if (is_top && !name.starts_with(selection_.prefix)) continue;
      if (!child.is_folder || (!selection_.follows_links && store_.DetailsOf(child.path).is_link)) {
        if (is_chosen && selection_.IsInTime(child) && IsChosenName(name)) {
          Add(child, RelativeTo(child.path, selection_.folder));
        }
      } else if (is_chosen ? selection_.recursive
                           : Matches(name, selection_.folder_patterns[matched])) {
        HAUL_TRY(Walk(child.path, is_chosen ? matched : matched + 1, false));
      }
    }
    return {};
  }

  void Add(const Entry& entry, std::string relative_path) {
    SourceFile& file = files_.emplace_back(entry, std::move(relative_path));
    const std::string folder = ParentOf(entry.path);
    if (!selection_.partition_root || !IsWithin(folder, *selection_.partition_root)) return;
    for (const auto range :
         std::views::split(RelativeTo(folder, *selection_.partition_root), '/')) {
      const std::string_view part(range);
      if (const std::size_t equals = part.find('=');
          equals != 0 && equals != std::string_view::npos) {
        file.partitions.emplace_back(part.substr(0, equals), part.substr(equals + 1));
      }
    }
  }

  Error WithNearMatch(Error error) {
    if (error.fault != Fault::kNotFound) return error;
    for (std::string path = JoinPath(selection_.folder, selection_.file_name); !path.empty();
         path = ParentOf(path)) {
      const Result<std::vector<Entry>> siblings = store_.List(ParentOf(path));
      if (!siblings) continue;
      std::vector<std::string> names;
      for (const Entry& sibling : *siblings) names.push_back(NameOf(sibling.path));
      std::ranges::sort(names);
      if (!names.empty()) error.remedy = Suggest(NameOf(path), names);
      break;
    }
    return error;
  }

  [[nodiscard]] bool Matches(const std::string& name, const std::string& pattern) const {
    return MatchesWildcard(name, pattern, selection_.ignore_case);
  }

  [[nodiscard]] bool IsChosenName(const std::string& name) const {
    return selection_.file_pattern.empty() || Matches(name, selection_.file_pattern);
  }

  Store& store_;
  const Selection& selection_;
  const Cancellation& cancellation_;
  const Unreachable& unreachable_;
  std::vector<SourceFile> files_;
};

}  // namespace

std::string Selection::Describe(const Store& store) const {
  if (!file_list.empty()) return "the files listed in " + store.Describe(file_list);
  std::string path = folder;
  for (const std::string& pattern : folder_patterns) path = JoinPath(path, pattern);
  if (is_one_file()) return store.Describe(JoinPath(path, file_name));
  return store.Describe(JoinPath(path, prefix + (file_pattern.empty() ? "*" : file_pattern))) +
         (recursive ? ", in subfolders too" : "");
}

Result<std::vector<SourceFile>> SelectFiles(Store& store, const Selection& selection,
                                            const Cancellation& cancellation,
                                            const Unreachable& unreachable) {
  return Selector(store, selection, cancellation, unreachable).Select();
}

}  // namespace haul
