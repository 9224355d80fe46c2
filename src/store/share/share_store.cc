#include "store/share/share_store.h"

#include <fmt/format.h>

#include <map>

#include "store/object/journal.h"
#include "store/object/object_store.h"
#include "store/path.h"
#include "store/share/session_pool.h"

namespace haul {
namespace {

bool IsGone(const Result<ObjectState>& state) {
  return !state && state.error().fault == Fault::kNotFound;
}

Result<> MakeFolders(ShareSession& session, const std::string& folder) {
  if (folder.empty()) return {};
  const Result<ObjectState> state = session.Stat(folder);
  if (state && state->is_folder) return {};
  if (!state && !IsGone(state)) return Fail(state.error());
  HAUL_TRY(MakeFolders(session, ParentOf(folder)));
  const Result<> made = session.MakeFolder(folder);
  if (made || session.is_broken()) return made;
  const Result<ObjectState> now = session.Stat(folder);  // Another session may have made it.
  return now && now->is_folder ? Result<>() : made;
}

/// Most files go into a folder that is there, so that is made only after a failure.
Result<> InItsFolder(ShareSession& session, const std::string& path,
                     const std::function<Result<>()>& act) {
  Result<> done = act();
  if (done || session.is_broken()) return done;
  return MakeFolders(session, ParentOf(path)).and_then(act);
}

/// For a server whose rename does not replace. The old file comes back if the new one cannot move.
Result<> Swap(ShareSession& session, const std::string& from, const std::string& to) {
  const std::string aside = from + "-replaced";
  HAUL_TRY(session.Rename(to, aside));
  const Result<> renamed = session.Rename(from, to);
  std::ignore = renamed ? session.Delete(aside) : session.Rename(aside, to);
  return renamed;
}

Result<> Replace(ShareSession& session, const std::string& from, const std::string& to) {
  const Result<ObjectState> old = session.Stat(to);
  if (!old && !IsGone(old)) return Fail(old.error());
  if (!old) return InItsFolder(session, to, [&] { return session.Rename(from, to); });
  if (old->is_folder) {
    return Fail(
        {.fault = Fault::kIo, .code = "UserErrorFailedFileOperation", .message = "it is a folder"});
  }
  const ObjectState staged = HAUL_TRY(session.Stat(from));
  HAUL_TRY(session.MatchPermissions(from, to));
  // Times are whole seconds, and the new file must not pass for the old.
  if (staged.size == old->size && staged.modified <= old->modified) {
    std::ignore = session.SetTime(from, old->modified + 1);
  }
  const Result<> renamed = session.Rename(from, to);
  return renamed || session.is_broken() ? renamed : Swap(session, from, to);
}

/// The tag of a file that must have come whole.
Result<std::string> TagOf(ShareSession& session, const std::string& path, std::int64_t size) {
  const ObjectState state = HAUL_TRY(session.Stat(path));
  if (state.size == size) return state.tag;
  return Fail(
      {.fault = Fault::kIo,
       .code = "UserErrorFailedFileOperation",
       .message = fmt::format("the server was sent {} bytes, and has {}", size, state.size)});
}

/// What the services of one store share.
struct Share {
  Share(Connect connect, std::size_t connections) : sessions(std::move(connect), connections) {}

  /// It keeps one session, since not every server lets a file be opened again.
  struct Sending {
    std::int64_t bytes = 0;
    std::unique_ptr<ShareSession> session;
  };

  SessionPool sessions;
  std::mutex mutex;
  std::map<std::string, Sending> uploads;
};

class ShareService final : public ObjectService {
 public:
  ShareService(std::shared_ptr<Share> share, Channel channel)
      : share_(std::move(share)), channel_(std::move(channel)) {}

  Result<ObjectState> Head(const std::string& path) override {
    return Run([&](ShareSession& session) {
      return session.Stat(path.ends_with('/') ? ParentOf(path) : path);
    });
  }

  Result<ObjectRange> Get(const std::string& path, std::int64_t offset,
                          std::int64_t size) override {
    return Run([&](ShareSession& session) -> Result<ObjectRange> {
      Result<std::string> bytes = session.Read(path, offset, size);
      if (!bytes && session.is_broken()) return Fail(bytes.error());
      // Afterwards: if it is still the version that was listed, it was that during the read.
      ObjectState state = HAUL_TRY(session.Stat(path));
      if (!state.is_folder) {
        return bytes.transform([&](std::string& read) {
          return ObjectRange{.state = state, .bytes = std::move(read)};
        });
      }
      return Fail(
          {.fault = Fault::kIo,
           .code = "UserErrorFailedFileOperation",
           .message = "it is a link to a folder, which haul does not follow here",
           .remedy = "Name it as the dataset's folderPath, or leave it out with a wildcard."});
    });
  }

  Result<Page> List(const PageRequest& request) override {
    const std::string folder = ParentOf(request.prefix);
    const std::string start = request.prefix.substr(PrefixOf(folder).size());
    Page page;
    for (ListedObject& child :
         HAUL_TRY(Run([&](ShareSession& session) { return session.List(folder, start); }))) {
      if (!child.path.starts_with(start) || child.path == "." || child.path == "..") continue;
      page.objects.push_back(
          {.path = PrefixOf(folder) + child.path, .state = std::move(child.state)});
    }
    return page;
  }

  Result<std::string> Put(const std::string& path, std::string_view bytes,
                          const Attributes& /*attributes*/) override {
    // All else is hidden until it is whole, but a journal is rewritten where it counts.
    const std::string draft = path.ends_with(ObjectJournal::kExtension) ? path + "-draft" : path;
    return Run([&](ShareSession& session) -> Result<std::string> {
      HAUL_TRY(InItsFolder(session, path, [&] { return session.Write(draft, 0, bytes); }));
      HAUL_TRY(session.FinishWriting());
      if (draft != path) HAUL_TRY(Replace(session, draft, path));
      return TagOf(session, path, std::ssize(bytes));
    });
  }

  Result<std::string> BeginUpload(const Upload& upload) override { return upload.path; }

  Result<std::string> PutPart(const Upload& upload, int /*number*/,
                              std::string_view bytes) override {
    Share::Sending& sending = SendingOf(upload);
    const std::int64_t offset = std::exchange(sending.bytes, sending.bytes + std::ssize(bytes));
    const auto write = [&](ShareSession& session) {
      return InItsFolder(session, upload.path,
                         [&] { return session.Write(upload.path, offset, bytes); });
    };
    HAUL_TRY(share_->sessions.Run(write, channel_.cancellation(), &sending.session));
    return "";
  }

  Result<std::string> Commit(const Upload& upload) override {
    const std::int64_t size = HAUL_TRY(FinishSending(upload));
    return Run([&](ShareSession& session) { return TagOf(session, upload.path, size); });
  }

  Result<> Abort(const Upload& upload) override {
    std::ignore = FinishSending(upload);
    return Delete(upload.path);
  }

  Result<std::string> Copy(const std::string& from, const ObjectState& state,
                           const std::string& to) override {
    bool has_tried = false;
    HAUL_TRY(Run([&](ShareSession& session) -> Result<> {
      // The rename may have happened, and only its answer been lost.
      if (std::exchange(has_tried, true) && IsGone(session.Stat(from))) return {};
      return Replace(session, from, to);
    }));
    // Whoever watches a drop box may have taken the file by now.
    return Head(to).value_or(state).tag;
  }

  Result<> Delete(const std::string& path) override {
    return Run([&](ShareSession& session) {
      return path.ends_with('/') ? session.DeleteFolder(ParentOf(path)) : session.Delete(path);
    });
  }

  [[nodiscard]] std::string MarkerOf(const std::string& folder) const override {
    return folder + '/';
  }

  Result<> CreateContainer(const std::string& /*name*/) override { return {}; }

 private:
  template <typename Work>
  std::invoke_result_t<Work, ShareSession&> Run(const Work& work) {
    std::invoke_result_t<Work, ShareSession&> outcome;
    HAUL_TRY(share_->sessions.Run(
        [&](ShareSession& session) -> Result<> {
          outcome = work(session);
          return outcome ? Result<>() : Fail(outcome.error());
        },
        channel_.cancellation()));
    return outcome;
  }

  Share::Sending& SendingOf(const Upload& upload) {
    const std::scoped_lock lock(share_->mutex);
    return share_->uploads[upload.path];
  }

  /// Returns the file's size.
  Result<std::int64_t> FinishSending(const Upload& upload) {
    Share::Sending& sending = SendingOf(upload);
    if (std::unique_ptr<ShareSession> session = std::move(sending.session)) {
      const Result<> finished = session->FinishWriting();
      share_->sessions.GiveBack(session->is_broken() ? nullptr : std::move(session));
      HAUL_TRY(finished);
    }
    return sending.bytes;
  }

  const std::shared_ptr<Share> share_;
  const Channel channel_;
};

}  // namespace

std::shared_ptr<Store> OpenShareStore(const std::string& address, Connect connect,
                                      const Channel& channel) {
  const auto share = std::make_shared<Share>(std::move(connect), channel.connections());
  constexpr int kNoLimitOnParts = INT32_MAX / 16;
  return OpenObjectStore({.shown = address,
                          .server = address,
                          .most_parts = kNoLimitOnParts,
                          .is_share = true,
                          .connect =
                              [share](const Channel& through) {
                                return std::make_unique<ShareService>(share, through);
                              }},
                         channel);
}

}  // namespace haul
