#include "lookup/lookup.h"

#include "keys/unicode.h"
#include "kinds/kind.h"
#include "lookup/matcher.h"
#include "lookup/parents.h"

namespace bitsieve {

Lookup::Lookup(const Store& store, const Budget& budget)
    : store_(store), groups_(ops_of(store).group(store, budget)) {}

u64 Lookup::gather(unsigned thread, const KeyList& list) const {
  HashBuffer buffer;
  if (!covers()) return groups_->add(thread, buffer.hash(store_.scheme(), list.view()));
  const u64 first = groups_->claim(Parents::count(list.view()));
  Parents parents(list.view());
  for (u64 number = first; parents.next(); number += parents.keys().size)
    groups_->add_at(number, thread, buffer.hash(store_.scheme(), parents.keys()));
  return first;
}

void Lookup::test(const KeyView& keys, bool* hits, u64 first) const {
  if (groups_) return groups_->answers(first, keys.size, hits);
  HashBuffer buffer;
  store_.test(buffer.hash(store_.scheme(), keys), hits);
}

void Lookup::answer(const KeyView& keys, bool rare_vowels, bool* hits, u64 first) const {
  if (covers()) return answer_with_parents(keys, hits, first);
  test(keys, hits, first);
  settle(keys, rare_vowels, hits);
}

[[gnu::noinline]] void Lookup::answer_with_parents(const KeyView& names, bool* hits,
                                                   u64 first) const {
  std::array<bool, kBatchKeys> found;
  for (Parents parents(names); parents.next(); first += parents.keys().size) {
    test(parents.keys(), found.data(), first);
    parents.decide(found.data(),
                   store_.header().exception_count != 0 ? &store_.exceptions() : nullptr, hits);
  }
  if (!store_.is_labelled() || store_.header().exception_count == 0) return;
  // An allow rule holds for its own list, so a name stays if any list is left.
  Findings left;
  match_hits(store_, 0, names, false, hits, left);
  std::fill_n(hits, names.size, false);
  for (const u16 name : left.items) hits[name] = true;
}

void Lookup::settle(const KeyView& keys, bool rare_vowels, bool* hits) const {
  // Release 0.1.0, which made no salts, may have stored such a key without its vowel.
  for (size_t i = 0; rare_vowels && i < keys.size; ++i) {
    HashBuffer buffer;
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
