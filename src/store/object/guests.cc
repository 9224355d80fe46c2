#include "store/object/guests.h"

#include <fmt/format.h>

#include <atomic>

#include "base/parallel.h"
#include "base/text.h"
#include "store/object/listing.h"

namespace haul {
namespace {

std::string MarkOf(const std::string& place) { return place + ".open"; }

Result<> CheckHost(Endpoint& endpoint, const std::string& place) {
  HAUL_TRY(endpoint.At(MarkOf(place), endpoint.service().Head(MarkOf(place))));
  return {};
}

/// Uploads first, as one may become an object at any time.
void Clear(Endpoint& endpoint, const std::string& prefix) {
  ObjectService& service = endpoint.steadfast();
  for (const Upload& upload : service.ListUploads(prefix).value_or(std::vector<Upload>())) {
    std::ignore = service.Abort(upload);
  }
  const auto objects = ListSteadfastly(endpoint, prefix).value_or(std::vector<ListedObject>());
  std::ignore = InParallel(objects.size(), endpoint.channel().connections(), [&](std::size_t i) {
    std::ignore = service.Delete(objects[i].path);
    return Result<>();
  });
}

class ObjectGuest final : public Staging {
 public:
  ObjectGuest(Endpoint& endpoint, StagedObjects& staged, std::string place)
      : endpoint_(endpoint), staged_(staged), place_(std::move(place)) {}

  ObjectGuest(const ObjectGuest&) = delete;
  ObjectGuest& operator=(const ObjectGuest&) = delete;

  ~ObjectGuest() override {
    staged_.RemoveAll(prefix_);
    if (!has_handed_over_) Clear(endpoint_, prefix_);
  }

  Result<std::unique_ptr<OutputFile>> Create(const NewFile& file) override {
    NewFile hidden = file;
    hidden.path = prefix_ + std::to_string(files_++);
    return NewObjectOutput(endpoint_, staged_, hidden, hidden.path, false);
  }

  Result<std::vector<Entry>> Publish(std::span<const StagedFile> files) override {
    HAUL_TRY(InParallel(files.size(), endpoint_.channel().connections(),
                        [&](std::size_t i) { return Complete(files[i].hidden); }));
    HAUL_TRY(CheckHost(endpoint_, place_));
    std::vector<Entry> handed;
    for (const StagedFile& file : files) {
      staged_.Remove(file.hidden.path)->Release();
      handed.push_back(file.hidden);
    }
    has_handed_over_ = true;
    return handed;
  }

 private:
  /// Waits until it is an object, or commits its parts.
  Result<> Complete(const Entry& hidden) {
    const Unveiling step = HAUL_TRY(staged_.Find(hidden.path)->Step());
    if (step.hidden_path.empty()) HAUL_TRY(Unveil(endpoint_, step));
    return {};
  }

  Endpoint& endpoint_;
  StagedObjects& staged_;
  const std::string place_;
  const std::string prefix_ = fmt::format("{}.{}-", place_, NewGuid());
  std::atomic<std::size_t> files_ = 0;
  bool has_handed_over_ = false;
};

}  // namespace

Result<> InviteGuests(Endpoint& endpoint, const std::string& place) {
  HAUL_TRY(endpoint.At(MarkOf(place), endpoint.service().Put(MarkOf(place), "", {})));
  return {};
}

void DismissGuests(Endpoint& endpoint, const std::string& place) {
  std::ignore = endpoint.steadfast().Delete(MarkOf(place));
  Clear(endpoint, place);
}

Result<Unveiling> StepForGuest(Endpoint& endpoint, const StagedFile& file) {
  const std::string& path = file.hidden.path;
  const ObjectState state = HAUL_TRY(endpoint.At(path, endpoint.service().Head(path)));
  if (state.size != file.hidden.size) return Fail(ChangedWhileRead(endpoint.Describe(path)));
  return Unveiling{.target = file.path, .hidden_path = path, .hidden = state};
}

Result<std::unique_ptr<Staging>> JoinObjectStaging(Endpoint& endpoint, StagedObjects& staged,
                                                   const std::string& place) {
  HAUL_TRY(CheckHost(endpoint, place));
  return std::make_unique<ObjectGuest>(endpoint, staged, place);
}

}  // namespace haul
