#include "lookup/filter.h"

#include "kinds/describe.h"
#include "lookup/keys_in_memory.h"
#include "lookup/lookup.h"

namespace bitsieve {
namespace {

// Vector loads of a filter's lines need this.
constexpr u64 kAlignment = kLineBytes;

template <class T>
[[gnu::noinline]] bool look_up_as_batch(CurrentFile::View& view, T key) {
  const Store& store = view.store;
  bool hit = false;
  if constexpr (std::is_same_v<T, u64>) {
    // Such a key is in its canonical form already.
    if (store.scheme().rule == KeyRule::integer && store.scheme().funnel == Funnel::bytes) {
      Lookup(store).answer({1, nullptr, &key}, false, &hit, 0);
      view.update();
      return hit;
    }
  }
  look_up(store, std::span(&key, 1), &hit);
  view.update();
  return hit;
}

template <class T>
bool look_up_one(const CurrentFile& filter, T key) {
  return filter.with_view([key](CurrentFile::View& view) {
    const std::optional<bool> hit = view.contains(key);
    return hit ? *hit : look_up_as_batch(view, key);
  });
}

}  // namespace

Filter::Filter(std::shared_ptr<const Impl> impl)
    : fixed_(impl->fixed()), current_(&impl->current()), impl_(std::move(impl)) {}

Filter Filter::open(const fs::path& file, const OpenOptions& options) {
  return Filter(std::make_shared<const Impl>(file, options));
}

Filter Filter::open(int descriptor, std::uint64_t offset, std::uint64_t size,
                    const OpenOptions& options) {
  File part = File::part_of(descriptor, offset, size);
  return Filter(std::make_shared<const Impl>(
      offset % kAlignment == 0 ? std::move(part) : copy_to_memory(part), options));
}

Filter Filter::from_bytes(std::span<const std::byte> bytes, const OpenOptions& options) {
  File part = File::of_bytes(bytes);
  const bool is_aligned = reinterpret_cast<u64>(bytes.data()) % kAlignment == 0;
  return Filter(
      std::make_shared<const Impl>(is_aligned ? std::move(part) : copy_to_memory(part), options));
}

[[gnu::flatten]] bool Filter::contains_text(std::string_view text) const {
  return look_up_one(*impl_, text);
}

[[gnu::flatten]] bool Filter::contains_integer(std::uint64_t bits, bool negative) const {
  return negative ? look_up_one(*impl_, static_cast<i64>(bits)) : look_up_one(*impl_, bits);
}

void Filter::contains(Keys keys, Hits hits) const {
  require(hits.size() == keys.size(), "there must be one hit for each key");
  if (keys.size() > kBatchKeys) {
    const auto view = impl_->view();
    return look_up_many(view->store, *view, impl_->options().resources.threads, keys, hits.data());
  }
  impl_->with_view(
      [&](const CurrentFile::View& view) { look_up(view.store, view, keys, hits.data()); });
}

void Filter::refresh() const {
  impl_->refresh();
}

std::optional<Error> Filter::rejection() const {
  return impl_->rejection();
}

Info Filter::info() const {
  return describe(*impl_->store());
}

Kind Filter::kind() const {
  return impl_->with_view([](const CurrentFile::View& view) { return view.store.kind().id; });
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
