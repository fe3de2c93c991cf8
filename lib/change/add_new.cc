#include "change/changer.h"

namespace bitsieve {
namespace {

// `answers` has one for each item, and is right even if this throws.
void add_batch(Editor& editor, const KeyList& list, const Admitted& admitted, bool* answers) {
  const Store& store = editor.store();
  const HashedKeys& keys = admitted.keys();
  std::array<bool, kBatchKeys> fresh;
  const auto find_absent = [&] {
    store.test(keys, fresh.data());
    for (size_t i = 0; i < keys.size; ++i) fresh[i] = !fresh[i];
    return std::memchr(fresh.data(), 1, keys.size) != nullptr;
  };
  // Where most keys have been seen, most calls take no turn.
  if (!find_absent()) return;
  editor.file().take_turn(store.budget().cancel, [&] {
    find_absent();
    std::array<bool, kBatchKeys> first;
    mark_firsts(store.scheme(), keys, first.data());
    for (size_t i = 0; i < keys.size; ++i) fresh[i] = fresh[i] && first[i];
    HashBuffer buffer;
    const HashedKeys chosen = buffer.select(keys, fresh.data(), true);
    size_t next = 0;
    size_t told = 0;
    const auto tell = [&](size_t count) {
      for (; told < count; ++next) {
        if (fresh[next]) answers[list.item_of(next)] = true;
        told += fresh[next] ? 1 : 0;
      }
    };
    size_t announced = 0;
    try {
      editor.add_new(chosen, [&](size_t from, size_t count) {
        tell(from);
        announced = from + count;
      });
    } catch (const Error& error) {
      // It finds that it is full between two runs.
      if (error.code() == ErrorCode::full) tell(announced);
      throw;
    }
    tell(announced);
  });
}

}  // namespace

void add_new_keys(Editor& editor, const Changer::Feed& feed, Hits fresh) {
  std::ranges::fill(fresh, false);
  const Reading reading{editor.store().scheme(), Purpose::dedup};
  if (fresh.size() > kBatchKeys) {
    feed(reading, 1, [&](unsigned, const KeyList& list, const Reject& reject) {
      const Admitted all(list, editor.admission(), reject);
    });
  }
  bool* answers = fresh.data();
  feed(reading, 1, [&](unsigned, const KeyList& list, const Reject& reject) {
    add_batch(editor, list, Admitted(list, editor.admission(), reject), answers);
    answers += list.view().size + list.skips().size();
  });
}

}  // namespace bitsieve
