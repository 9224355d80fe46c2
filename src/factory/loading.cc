// Finds factories in folders, whatever their layout.

#include <nlohmann/json.hpp>

#include <algorithm>

#include "factory/arm_template.h"
#include "factory/bindings_file.h"
#include "factory/definition_file.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestSearch = 3;

struct Document {
  fs::path path;
  std::optional<Resource> kind;  // As its folder says.
  Result<Node> root;
};

std::optional<Resource> KindByShape(const Node& properties) {
  if (properties["activities"].exists()) return Resource::kPipeline;
  if (properties["linkedServiceName"].exists()) return Resource::kDataset;
  if (properties["runtimeState"].exists()) return Resource::kTrigger;
  if (!properties["typeProperties"].exists()) return {};
  if (properties["typeProperties"]["sinks"].exists()) return Resource::kDataFlow;
  return Resource::kLinkedService;
}

void AddDocuments(const fs::path& folder, std::optional<Resource> kind, const fs::path& top,
                  std::vector<Document>& documents) {
  for (const fs::path& child : ChildrenOf(folder)) {
    std::error_code ignored;
    if (IsJsonFile(child) && child.filename() != kBindingsFileName) {
      documents.emplace_back(child, kind, ReadJsonFile(child, child.lexically_relative(top)));
    } else if (kind && fs::is_directory(fs::symlink_status(child, ignored))) {
      AddDocuments(child, kind, top, documents);
    }
  }
}

std::vector<Document> DocumentsIn(const fs::path& folder, const fs::path& top) {
  std::vector<Document> documents;
  for (const fs::path& child : ChildrenOf(folder)) {
    if (const std::optional<Resource> kind = ResourceNamed(child.filename().string())) {
      AddDocuments(child, kind, top, documents);
    }
  }
  // Beside pipeline/ lie settings, perhaps data, and exports of the same definitions.
  if (std::ranges::contains(documents, Resource::kPipeline, &Document::kind)) return documents;
  AddDocuments(folder, std::nullopt, top, documents);
  // A template that links to others brings them in itself, with their parameters' values.
  const auto links = [](const Document& each) {
    return each.root && HasLinkedTemplates(*each.root);
  };
  if (std::ranges::any_of(documents, links)) {
    std::erase_if(documents, [&](const Document& each) {
      return !each.kind && each.root && IsArmTemplate(*each.root) && !links(each);
    });
  }
  return documents;
}

void AddDefinitions(const Document& document, const Node& bindings,
                    std::vector<StoredDefinition>& definitions) {
  const auto add_broken = [&](const Error& error) {
    definitions.emplace_back(document.kind.value_or(Resource::kPipeline),
                             document.path.stem().string(), Fail(error));
  };
  if (!document.root) return add_broken(document.root.error());
  const Node& root = *document.root;
  if (IsArmTemplate(root)) {
    Result<std::vector<StoredDefinition>> read =
        ReadArmTemplate(document.path, root, bindings["templateParameters"]);
    if (!read) return add_broken(read.error());
    std::ranges::move(*read, std::back_inserter(definitions));
  } else if (const auto kind = document.kind ? document.kind : KindByShape(root["properties"])) {
    definitions.emplace_back(*kind, root["name"].RequiredText().value_or(document.path.stem()),
                             root["properties"]);
  }
}

class Search {
 public:
  Search(fs::path top, std::optional<fs::path> bindings_file)
      : top_(std::move(top)), bindings_file_(std::move(bindings_file)) {}

  Result<> AddFile(const fs::path& file) {
    return Add(top_, {{.path = file, .root = ReadJsonFile(file, file.filename())}});
  }

  Result<> AddFolder(const fs::path& folder, int depth = 0) {
    const std::size_t before = found.size();
    HAUL_TRY(Add(folder, DocumentsIn(folder, top_)));
    if (found.size() > before || depth == kDeepestSearch) return {};
    for (const fs::path& child : ChildrenOf(folder)) {
      std::error_code ignored;
      if (fs::is_directory(child, ignored)) HAUL_TRY(AddFolder(child, depth + 1));
    }
    return {};
  }

  std::vector<Factory> found;

 private:
  Result<> Add(const fs::path& folder, const std::vector<Document>& documents) {
    if (documents.empty()) return {};
    std::error_code ignored;
    const fs::path own = folder / kBindingsFileName;
    const fs::path file =
        bindings_file_.value_or(fs::exists(own, ignored) ? own : top_ / kBindingsFileName);
    Node bindings;
    if (bindings_file_ || fs::exists(file, ignored)) bindings = HAUL_TRY(ReadBindingsFile(file));

    std::vector<StoredDefinition> definitions;
    for (const Document& document : documents) AddDefinitions(document, bindings, definitions);
    if (std::ranges::contains(definitions, Resource::kPipeline, &StoredDefinition::kind)) {
      found.emplace_back(folder, std::move(definitions), bindings,
                         fs::absolute(file).parent_path());
    }
    return {};
  }

  fs::path top_;
  std::optional<fs::path> bindings_file_;
};

}  // namespace

Result<std::vector<Factory>> Factory::LoadAll(const fs::path& path,
                                              const std::optional<fs::path>& bindings_file) {
  const Node place({}, path);
  std::error_code error;
  const fs::path whole = (fs::absolute(path, error) / "").lexically_normal().parent_path();
  const bool is_folder = fs::is_directory(whole, error);
  if (error) return place.Invalid(error.message());
  Search search(is_folder ? whole : whole.parent_path(), bindings_file);
  HAUL_TRY(is_folder ? search.AddFolder(whole) : search.AddFile(whole));
  if (search.found.empty()) {
    return place.Invalid("there is no pipeline here",
                         "Name the folder that holds pipeline/, dataset/ and linkedService/, or an "
                         "ARM template.");
  }
  for (const Factory& factory : search.found) {
    HAUL_TRY(CheckAllAreUsed(factory.bindings(), search.found));
  }
  return std::move(search.found);
}

}  // namespace haul
