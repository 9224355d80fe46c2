#include "store/share/sftp_session.h"

#include <fmt/format.h>
#include <libssh2_sftp.h>

#include <array>

#include "store/path.h"
#include "store/share/ssh_connection.h"

namespace haul {
namespace {

using Handle = std::unique_ptr<LIBSSH2_SFTP_HANDLE, int (*)(LIBSSH2_SFTP_HANDLE*)>;

// The server's umask narrows these.
constexpr long kFileMode = 0666;
constexpr long kFolderMode = 0777;

ObjectState StateOf(const LIBSSH2_SFTP_ATTRIBUTES& facts) {
  const bool is_folder = LIBSSH2_SFTP_S_ISDIR(facts.permissions);
  ObjectState state = FileState(is_folder ? 0 : static_cast<std::int64_t>(facts.filesize),
                                static_cast<std::int64_t>(facts.mtime));
  state.is_folder = is_folder;
  return state;
}

class SftpSession final : public ShareSession {
 public:
  SftpSession(std::unique_ptr<SshConnection> ssh, std::string root)
      : ssh_(std::move(ssh)),
        root_(std::move(root)),
        sftp_(libssh2_sftp_init(ssh_->session()), libssh2_sftp_shutdown) {}

  Result<> CheckBegun() { return Check(sftp_ ? 0 : -1); }

  [[nodiscard]] bool is_broken() const override { return ssh_->is_broken(); }

  Result<ObjectState> Stat(const std::string& path) override {
    return FactsOf(path).transform(StateOf);
  }

  Result<std::vector<ListedObject>> List(const std::string& folder,
                                         const std::string& prefix) override {
    const Handle listing = HAUL_TRY(Open(folder, 0, LIBSSH2_SFTP_OPENDIR));
    std::vector<ListedObject> children;
    std::array<char, PATH_MAX> buffer{};
    while (true) {
      LIBSSH2_SFTP_ATTRIBUTES facts{};
      const int size = libssh2_sftp_readdir(listing.get(), buffer.data(), buffer.size(), &facts);
      HAUL_TRY(Check(size));
      if (size == 0) return children;
      const std::string name(buffer.data(), static_cast<std::size_t>(size));
      if (!name.starts_with(prefix)) continue;
      if (LIBSSH2_SFTP_S_ISLNK(facts.permissions) || (facts.flags & LIBSSH2_SFTP_ATTR_SIZE) == 0) {
        const Result<LIBSSH2_SFTP_ATTRIBUTES> target = FactsOf(JoinPath(folder, name));
        if (is_broken()) return Fail(target.error());
        if (target && !LIBSSH2_SFTP_S_ISDIR(target->permissions)) facts = *target;
      }
      children.push_back({.path = name, .state = StateOf(facts)});
    }
  }

  Result<std::string> Read(const std::string& path, std::int64_t offset,
                           std::int64_t size) override {
    const Handle file = HAUL_TRY(Open(path, LIBSSH2_FXF_READ));
    libssh2_sftp_seek64(file.get(), static_cast<libssh2_uint64_t>(offset));
    std::string bytes(static_cast<std::size_t>(size), '\0');
    std::size_t filled = 0;
    for (ssize_t count = 1; count > 0 && filled < bytes.size();
         filled += static_cast<std::size_t>(count)) {
      // The library asks for four times the room that it is given, and what is past the range is
      // waste.
      count = libssh2_sftp_read(file.get(), &bytes[filled], (bytes.size() - filled + 3) / 4);
      HAUL_TRY(Check(count));
    }
    bytes.resize(filled);
    return bytes;
  }

  Result<> Write(const std::string& path, std::int64_t offset, std::string_view bytes) override {
    Handle file = std::move(unfinished_);
    if (!file || offset == 0) {
      file = HAUL_TRY(Open(
          path, LIBSSH2_FXF_WRITE | (offset == 0 ? LIBSSH2_FXF_CREAT | LIBSSH2_FXF_TRUNC : 0)));
      libssh2_sftp_seek64(file.get(), static_cast<libssh2_uint64_t>(offset));
    }
    while (!bytes.empty()) {
      const ssize_t count = libssh2_sftp_write(file.get(), bytes.data(), bytes.size());
      HAUL_TRY(Check(count));
      bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    unfinished_ = std::move(file);
    return {};
  }

  /// Only some servers can flush. Any tells of a failed write when the file is closed.
  Result<> FinishWriting() override {
    if (Result<> flushed = Check(libssh2_sftp_fsync(unfinished_.get())); is_broken())
      return flushed;
    return Check(libssh2_sftp_close(unfinished_.release()));
  }

  Result<> Rename(const std::string& from, const std::string& to) override {
    const std::string source = At(from);
    const std::string target = At(to);
    const int status = libssh2_sftp_posix_rename(sftp_.get(), source.c_str(), target.c_str());
    if (status != LIBSSH2_FX_OP_UNSUPPORTED) return Check(-std::abs(status));
    return Check(libssh2_sftp_rename(sftp_.get(), source.c_str(), target.c_str()));
  }

  Result<> SetTime(const std::string& path, std::int64_t seconds) override {
    const auto time = static_cast<unsigned long>(seconds);
    return SetFacts(path, {.flags = LIBSSH2_SFTP_ATTR_ACMODTIME, .atime = time, .mtime = time});
  }

  Result<> MatchPermissions(const std::string& path, const std::string& model) override {
    constexpr unsigned long kAccess = 0777;
    const unsigned long wanted =
        (HAUL_TRY(FactsOf(model)).permissions & kAccess) | LIBSSH2_SFTP_S_IRUSR;
    // A server without permissions shows the same for all files, and may refuse to set them.
    if ((HAUL_TRY(FactsOf(path)).permissions & kAccess) == wanted) return {};
    return SetFacts(path, {.flags = LIBSSH2_SFTP_ATTR_PERMISSIONS, .permissions = wanted});
  }

  Result<> Delete(const std::string& path) override {
    return Check(libssh2_sftp_unlink(sftp_.get(), At(path).c_str()));
  }
  Result<> MakeFolder(const std::string& path) override {
    return Check(libssh2_sftp_mkdir(sftp_.get(), At(path).c_str(), kFolderMode));
  }
  Result<> DeleteFolder(const std::string& path) override {
    return Check(libssh2_sftp_rmdir(sftp_.get(), At(path).c_str()));
  }

 private:
  [[nodiscard]] std::string At(const std::string& path) const {
    return root_.empty() && path.empty() ? "." : root_ + path;
  }

  Result<Handle> Open(const std::string& path, unsigned long flags,
                      int kind = LIBSSH2_SFTP_OPENFILE) {
    const std::string name = At(path);
    Handle handle(libssh2_sftp_open_ex(sftp_.get(), name.c_str(),
                                       static_cast<unsigned>(name.size()), flags, kFileMode, kind),
                  libssh2_sftp_close_handle);
    HAUL_TRY(Check(handle ? 0 : -1));
    return handle;
  }

  Result<LIBSSH2_SFTP_ATTRIBUTES> FactsOf(const std::string& path) {
    LIBSSH2_SFTP_ATTRIBUTES facts{};
    HAUL_TRY(Check(libssh2_sftp_stat(sftp_.get(), At(path).c_str(), &facts)));
    return facts;
  }

  Result<> SetFacts(const std::string& path, LIBSSH2_SFTP_ATTRIBUTES facts) {
    return Check(libssh2_sftp_setstat(sftp_.get(), At(path).c_str(), &facts));
  }

  /// A status below 0 is a failure, of the request or else of the connection.
  Result<> Check(ssize_t status) {
    if (status >= 0) return {};
    if (!sftp_ || libssh2_session_last_errno(ssh_->session()) != LIBSSH2_ERROR_SFTP_PROTOCOL) {
      return ssh_->Break();
    }
    switch (const unsigned long reason = libssh2_sftp_last_error(sftp_.get())) {
      case LIBSSH2_FX_NO_SUCH_FILE:
      case LIBSSH2_FX_NO_SUCH_PATH:
        return Fail({.fault = Fault::kNotFound,
                     .code = "SftpPathNotFound",
                     .message = "the server has no such file or folder"});
      case LIBSSH2_FX_PERMISSION_DENIED:
        return Fail({.fault = Fault::kDenied,
                     .code = "SftpPermissionDenied",
                     .message = "the server denies permission"});
      default:
        return Fail({.fault = Fault::kIo,
                     .code = "SftpOperationFail",
                     .message = fmt::format("the server refuses, with SFTP status {}", reason),
                     .remedy = "Its disk may be full."});
    }
  }

  const std::unique_ptr<SshConnection> ssh_;
  const std::string root_;
  const std::unique_ptr<LIBSSH2_SFTP, int (*)(LIBSSH2_SFTP*)> sftp_;
  Handle unfinished_{nullptr, libssh2_sftp_close_handle};
};

}  // namespace

Result<std::unique_ptr<ShareSession>> ConnectToSftp(const SftpAccount& account) {
  std::unique_ptr<SshConnection> ssh = HAUL_TRY(SshConnection::To(account));
  auto session = std::make_unique<SftpSession>(std::move(ssh), account.root);
  HAUL_TRY(session->CheckBegun());
  return session;
}

}  // namespace haul
