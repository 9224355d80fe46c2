#include "store/object/listing.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"

namespace haul {
namespace {

using Objects = std::vector<ListedObject>;

/// A service may give many empty pages as it passes over what was deleted, but not for ever.
constexpr int kMostFruitlessPages = 10'000;

/// With more subfolders than this, a request for each costs more than paging through them does.
constexpr std::size_t kMostBranches = 256;

class Pager {
 public:
  Pager(ObjectService& service, PageRequest request)
      : service_(service), request_(std::move(request)) {}

  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// Goes on until `objects` has `count`, or there are no more.
  Result<> Gather(Objects& objects, std::size_t count = SIZE_MAX) {
    while (!has_ended_ && objects.size() < count) {
      Page page = HAUL_TRY(service_.List(request_));
      const bool is_new = !page.objects.empty() && ends_.insert(page.objects.back().path).second;
      fruitless_pages_ = is_new ? 0 : fruitless_pages_ + 1;
      if (!markers_.insert(page.marker).second || fruitless_pages_ > kMostFruitlessPages) {
        return Fail({.fault = Fault::kIo,
                     .code = "ListingFailed",
                     .message = "the store's listing goes on without getting any further"});
      }
      std::ranges::move(page.objects, std::back_inserter(objects));
      has_ended_ = page.marker.empty();
      request_.marker = std::move(page.marker);
    }
    return {};
  }

 private:
  ObjectService& service_;
  PageRequest request_;
  std::set<std::string> markers_;
  std::set<std::string> ends_;
  int fruitless_pages_ = 0;
  bool has_ended_ = false;
};

bool IsBranch(const ListedObject& object, const std::string& prefix) {
  return object.path.ends_with('/') && object.path != prefix;
}

/// The pages of one listing come one after another, so a long one is cut at its subfolders.
Result<Objects> ListDeep(Endpoint& endpoint, const std::string& prefix) {
  Objects objects;
  Pager whole(endpoint.service(), {.prefix = prefix, .is_deep = true});
  HAUL_TRY(whole.Gather(objects, 1));
  if (whole.has_ended()) return objects;

  Objects top;
  HAUL_TRY(Pager(endpoint.service(), {.prefix = prefix}).Gather(top, kMostBranches + 1));
  if (top.size() > kMostBranches)
    return whole.Gather(objects).transform([&] { return std::move(objects); });
  if (top.size() == 1 && IsBranch(top[0], prefix)) return ListDeep(endpoint, top[0].path);
  std::vector<Objects> branches(top.size());
  HAUL_TRY(InParallel(top.size(), endpoint.channel().connections(), [&](std::size_t i) -> Result<> {
    if (!IsBranch(top[i], prefix)) return {};
    return Pager(endpoint.service(), {.prefix = top[i].path, .is_deep = true}).Gather(branches[i]);
  }));
  std::erase_if(top, [&](const ListedObject& object) { return IsBranch(object, prefix); });
  for (Objects& branch : branches) std::ranges::move(branch, std::back_inserter(top));
  return top;
}

}  // namespace

Result<Objects> ListObjects(Endpoint& endpoint, const std::string& prefix, bool is_deep) {
  Objects objects;
  if (is_deep) {
    objects = HAUL_TRY(ListDeep(endpoint, prefix));
  } else {
    HAUL_TRY(Pager(endpoint.service(), {.prefix = prefix}).Gather(objects));
  }
  std::ranges::stable_sort(objects, {}, &ListedObject::path);
  objects.erase(std::ranges::unique(objects, {}, &ListedObject::path).begin(), objects.end());
  return objects;
}

Result<Objects> ListSteadfastly(Endpoint& endpoint, const std::string& prefix) {
  Objects objects;
  HAUL_TRY(Pager(endpoint.steadfast(), {.prefix = prefix}).Gather(objects));
  return objects;
}

Result<Objects> ListSomeObjects(Endpoint& endpoint, const std::string& prefix, int count) {
  Objects objects;
  HAUL_TRY(Pager(endpoint.service(), {.prefix = prefix, .most = count})
               .Gather(objects, static_cast<std::size_t>(count)));
  return objects;
}

}  // namespace haul
