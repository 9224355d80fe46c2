#include "cli/copy_place.h"

#include <filesystem>

#include "cli/database_url.h"
#include "cli/store_url.h"
#include "factory/node.h"
#include "store/path.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

bool IsPattern(const fs::path& part) {
  return part.native().find_first_of("*?") != std::string::npos;
}

/// For ADF's wildcards, in which each of `special` is to stand for itself.
std::string Escaped(const std::string& text, std::string_view special) {
  std::string escaped;
  for (const char c : text) escaped += special.contains(c) ? std::string{'^', c} : std::string{c};
  return escaped;
}

/// The folder is the service's host, as no character is special there.
Result<CopyPlace> InFolder(const fs::path& folder, const char* settings_type) {
  std::error_code error;
  fs::path host = fs::weakly_canonical(fs::current_path(error) / folder, error);
  if (error) return Node({}, folder).Invalid(error.message());
  if (!host.has_filename()) host = host.parent_path();
  return CopyPlace{.service = {{"type", "FileServer"}, {"typeProperties", {{"host", host}}}},
                   .location = {{"type", "FileServerLocation"}},
                   .store_settings = {{"type", settings_type}}};
}

Result<CopyPlace> SourceIn(const fs::path& folder, bool is_recursive) {
  CopyPlace place = HAUL_TRY(InFolder(folder, "FileServerReadSettings"));
  place.store_settings["recursive"] = is_recursive;
  return place;
}

Result<CopyPlace> SourceFileAt(const fs::path& path) {
  CopyPlace place = HAUL_TRY(SourceIn(path.parent_path(), false));
  place.is_one_file = true;
  const std::string name = path.filename();
  if (name.find_first_of("*\\") == std::string::npos) {
    place.location["fileName"] = name;
  } else {  // In a fileName, they would be a wildcard and a slash.
    place.store_settings["wildcardFileName"] = Escaped(name, "*?^");
  }
  return place;
}

Result<CopyPlace> SourceMatching(const fs::path& pattern) {
  fs::path parent = pattern.parent_path();
  const bool is_recursive = parent.filename() == "**";
  if (is_recursive) parent = parent.parent_path();
  fs::path folder;
  std::string folder_pattern;
  for (const fs::path& part : parent) {
    if (folder_pattern.empty() && !IsPattern(part)) {
      folder /= part;
    } else {
      folder_pattern = JoinPath(folder_pattern, Escaped(part, "^"));
    }
  }
  CopyPlace place = HAUL_TRY(SourceIn(folder, is_recursive || !pattern.has_filename()));
  if (!folder_pattern.empty()) place.store_settings["wildcardFolderPath"] = folder_pattern;
  if (pattern.has_filename()) {
    place.store_settings["wildcardFileName"] = Escaped(pattern.filename(), "^");
  }
  return place;
}

CopyPlace InRemoteFolder(const StoreUrl& url, const std::string& folder, const char* role) {
  CopyPlace place{
      .service = url.Service(),
      .location = {{"type", url.type + "Location"}},
      .store_settings = {{"type", (url.type == "FtpServer" ? "Ftp" : url.type) + role}}};
  if (!url.container_key.empty()) place.location[url.container_key] = url.container;
  place.location["folderPath"] = url.root + folder;
  return place;
}

/// To ask the store whether a name is a folder's would take a request, so its slash must say.
Result<CopyPlace> RemoteSource(const std::string& text) {
  const StoreUrl url = HAUL_TRY(StoreUrl::Parse(text));
  if (url.is_download()) {
    return CopyPlace{.service = url.Service(),
                     .location = {{"type", "HttpServerLocation"}},
                     .store_settings = {{"type", "HttpReadSettings"}},
                     .is_one_file = true};
  }
  std::string folder = ParentOf(url.path);
  const std::string name = NameOf(url.path);
  const bool is_deep = NameOf(folder) == "**";
  if (is_deep) folder = ParentOf(folder);
  CopyPlace place = InRemoteFolder(url, IsPattern(folder) ? "" : folder, "ReadSettings");
  place.store_settings["recursive"] = is_deep || name.empty();
  if (IsPattern(folder))
    place.store_settings["wildcardFolderPath"] = url.root + Escaped(folder, "^");
  place.is_one_file = !name.empty() && !IsPattern(url.path);
  if (place.is_one_file) {
    place.location["fileName"] = name;
  } else if (!name.empty()) {
    place.store_settings["wildcardFileName"] = Escaped(name, "^");
  }
  return place;
}

Result<CopyPlace> RemoteSink(const std::string& text, bool may_be_file) {
  const StoreUrl url = HAUL_TRY(StoreUrl::Parse(text));
  if (url.is_download()) {
    return Node({}, StoreUrl::Shown(text)).Invalid("an HTTP address can only be a source");
  }
  const bool is_file = may_be_file && !NameOf(url.path).empty();
  CopyPlace place = InRemoteFolder(url, is_file ? ParentOf(url.path) : url.path, "WriteSettings");
  place.is_one_file = is_file;
  if (is_file) place.location["fileName"] = NameOf(url.path);
  return place;
}

Result<CopyPlace> InDatabase(const std::string& text) {
  const DatabaseUrl url = HAUL_TRY(DatabaseUrl::Parse(text));
  return CopyPlace{.service = {{"type", url.type}, {"typeProperties", url.properties}},
                   .location = url.table.empty() ? Json::object() : Json{{"tableName", url.table}},
                   .store_settings = Json::object(),
                   .is_one_file = true,
                   .is_table = true};
}

}  // namespace

Result<CopyPlace> CopyPlace::OfSource(const std::string& text) {
  if (DatabaseUrl::IsOne(text)) return InDatabase(text);
  if (StoreUrl::IsOne(text)) return RemoteSource(text);
  std::error_code ignored;  // Reading it gives the reason.
  if (fs::is_directory(text, ignored)) return SourceIn(text, true);
  if (IsPattern(text) && !fs::exists(text, ignored)) return SourceMatching(text);
  return text.ends_with('/') ? SourceIn(text, true) : SourceFileAt(text);
}

Result<CopyPlace> CopyPlace::OfSink(const std::string& text, bool may_be_file) {
  if (DatabaseUrl::IsOne(text)) return InDatabase(text);
  if (StoreUrl::IsOne(text)) return RemoteSink(text, may_be_file);
  std::error_code error;
  const fs::file_status status = fs::status(text, error);
  const bool is_file = may_be_file && !text.ends_with('/') && !fs::is_directory(status);
  if (!is_file) return InFolder(text, "FileServerWriteSettings");
  // A copy is published by a rename, which would replace a device, or a link to the file.
  if (fs::is_other(status)) return Node({}, text).Invalid("a device or pipe cannot be a sink");
  const fs::path path = fs::exists(status) ? fs::canonical(text, error) : fs::path(text);
  if (path.empty()) return Node({}, text).Invalid(error.message());
  if (path.filename().native().find_first_of("*\\") != std::string::npos) {
    return Node({}, text).Invalid("a sink's name cannot hold * or \\",
                                  "For one file of each source, name a folder and give --to.");
  }
  CopyPlace place = HAUL_TRY(InFolder(path.parent_path(), "FileServerWriteSettings"));
  place.location["fileName"] = path.filename();
  place.is_one_file = true;
  return place;
}

}  // namespace haul
