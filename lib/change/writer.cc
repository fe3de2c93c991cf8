#include "change/changer.h"
#include "kinds/table.h"

namespace bitsieve {

Changer::Feed feed_of(const Key& key) {
  return [&key](const Reading& reading, unsigned, const TakeKeys& take) {
    feed_key(reading, key, take);
  };
}

Writer::Writer(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Writer::Writer(Writer&& other) noexcept = default;

Writer& Writer::operator=(Writer&& other) noexcept {
  const Writer old(std::exchange(impl_, std::move(other.impl_)));
  return *this;
}

Writer::~Writer() {
  try {
    close();
  } catch (...) {
    // The file is left unclean, and the next writer recovers it.
  }
}

Writer Writer::open(const fs::path& file, const Resources& resources) {
  const KindOps* const kind =
      find_kind(HeaderPage(open_filter_file(file, true), false).header().kind);
  const bool is_rebuilt = kind != nullptr && kind->is_rebuilt();
  return Writer(std::make_unique<Impl>(
      Impl{(is_rebuilt ? change_by_rebuilding : change_in_place)(file, resources)}));
}

Writer::Impl& Writer::impl() const {
  require(impl_ != nullptr, "the writer is closed");
  impl_->changer->require_own();
  return *impl_;
}

void Writer::add(Key key) {
  Changer& changer = *impl().changer;
  if (!changer.add_quickly(key)) changer.add(feed_of(key));
}

bool Writer::add_new(Key key) {
  bool fresh = false;
  add_new_keys(impl().changer->editor(), feed_of(key), {&fresh, 1});
  return fresh;
}

void Writer::add_new(Keys keys, Hits fresh) {
  require(fresh.size() == keys.size(), "there must be one answer for each key");
  add_new_keys(impl().changer->editor(), feed_of(keys), fresh);
}

void Writer::add(Keys keys) {
  impl().changer->add(keys);
}

InputStats Writer::add(const Input& input) {
  return impl().changer->add(input);
}

void Writer::add_range(Key first, Key last) {
  impl().changer->add([&](const Reading& reading, unsigned, const TakeKeys& take) {
    feed_range(reading, first, last, take);
  });
}

void Writer::remove(Key key) {
  impl().changer->remove(feed_of(key));
}

void Writer::remove(Keys keys) {
  impl().changer->remove(feed_of(keys));
}

InputStats Writer::remove(const Input& input) {
  return impl().changer->remove(input);
}

void Writer::sync() {
  impl().changer->sync();
}

void Writer::close() {
  if (const std::unique_ptr<Impl> closing = std::move(impl_)) closing->changer->close();
}

Info Writer::info() const {
  return impl().changer->info();
}

}  // namespace bitsieve
