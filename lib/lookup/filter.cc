#include "lookup/filter.h"

#include "kinds/describe.h"
#include "lookup/keys_in_memory.h"
#include "lookup/lookup.h"

namespace bitsieve {
namespace {

template <class T>
[[gnu::noinline]] bool look_up_as_batch(const Store& store, T key) {
  bool hit = false;
  if constexpr (std::is_same_v<T, u64>) {
    // Such a key is in its canonical form already.
    if (store.scheme().rule == KeyRule::integer && store.scheme().funnel == Funnel::bytes) {
      Lookup(store).answer({1, nullptr, &key}, false, &hit, 0);
      return hit;
    }
  }
  look_up(store, std::span(&key, 1), &hit);
  return hit;
}

template <class T>
[[gnu::noinline]] bool look_up_one(const CurrentFile& filter, T key) {
  return filter.with_view([key](const CurrentFile::View& view) {
    return view.direct.contains(key, [&] { return look_up_as_batch(view.store, key); });
  });
}

}  // namespace

Filter::Filter(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Filter Filter::open(const fs::path& file, const OpenOptions& options) {
  return Filter(std::make_shared<const Impl>(file, options));
}

[[gnu::flatten]] bool Filter::contains_text(std::string_view text) const {
  return impl_->fixed().contains(text, [&] { return look_up_one(*impl_, text); });
}

bool Filter::contains_integer(std::uint64_t bits, bool negative) const {
  if (negative) [[unlikely]]
    return look_up_one(*impl_, static_cast<i64>(bits));
  return impl_->fixed().contains(bits, [&] { return look_up_one(*impl_, bits); });
}

void Filter::contains(Keys keys, std::span<bool> hits) const {
  require(hits.size() == keys.size(), "there must be one hit for each key");
  if (keys.size() > kBatchKeys)
    return look_up_many(*impl_->store(), impl_->options().resources.threads, keys, hits.data());
  impl_->with_view(
      [&](const CurrentFile::View& view) { look_up(view.store, view.direct, keys, hits.data()); });
}

Info Filter::info() const {
  return describe(*impl_->store());
}

Kind Filter::kind() const {
  return impl_->store()->kind().id;
}

KeyRule Filter::key_rule() const {
  return impl_->store()->scheme().rule;
}

std::string Filter::identity() const {
  const std::shared_ptr<const Store> store = impl_->store();
  // An inode's number can be reused. Its device and its time of birth differ among NFS clients.
  return phrase("{}-{}-{}", store->id().inode, store->plain(kFixedChecksumAt).load(),
                store->origin());
}

}  // namespace bitsieve
