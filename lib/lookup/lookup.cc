#include "lookup/lookup.h"

#include "keys/unicode.h"
#include "kinds/kind.h"

namespace bitsieve {

Lookup::Lookup(const Store& store, const Budget& budget)
    : store_(store), groups_(ops_of(store).group(store, budget)) {}

u64 Lookup::gather(unsigned thread, const KeyList& list) const {
  HashBuffer buffer;
  return groups_->add(thread, buffer.hash(store_.scheme(), list.view()));
}

void Lookup::answer(const KeyView& keys, bool rare_vowels, bool* hits, u64 first) const {
  HashBuffer buffer;
  if (groups_) {
    groups_->answers(first, keys.size, hits);
  } else {
    store_.test(buffer.hash(store_.scheme(), keys), hits);
  }
  // Release 0.1.0, which made no salts, may have stored such a key without its vowel.
  for (size_t i = 0; rare_vowels && i < keys.size; ++i) {
    const std::string shorter = without_rare_vowels(keys.bytes[i]);
    const std::string_view key = shorter;
    for (const Segment* segment : store_.segments()) {
      if (!hits[i] && segment->entry().salt == 0 && key != keys.bytes[i])
        segment->test(buffer.hash(store_.scheme(), {1, &key}), hits + i);
    }
  }
  if (store_.header().exception_count == 0) return;
  const Exceptions& exceptions = store_.exceptions();
  for (size_t i = 0; i < keys.size; ++i) hits[i] = hits[i] && !exceptions.contains(keys, i);
}

}  // namespace bitsieve
