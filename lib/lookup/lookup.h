#pragma once

#include "keys/key_list.h"
#include "store/grouped_lookup.h"

namespace bitsieve {

// Takes batches of keys to a file's answers. Safe from any number of threads, but for resolve().
class Lookup {
 public:
  // Answers each batch as it comes.
  explicit Lookup(const Store& store) : store_(store) {}
  // For a file beyond the budget. It gathers all batches, resolves them in the order of the file,
  // and only then answers.
  Lookup(const Store& store, const Budget& budget);

  const GroupedLookup& groups() const { return *groups_; }

  // Returns the number of the first key.
  u64 gather(unsigned thread, const KeyList& list) const;
  void resolve() const { groups_->resolve(); }

  // One for each key. `first` is what gather() returned for the batch.
  void answer(const KeyList& list, bool* hits, u64 first = 0) const {
    answer(list.view(), list.has_rare_vowel(), hits, first);
  }
  void answer(const KeyView& keys, bool rare_vowels, bool* hits, u64 first) const;
  // As answer(), but a parent does not count.
  void find_entries(const KeyList& list, bool* hits) const {
    test(list.view(), hits, 0);
    settle(list.view(), list.has_rare_vowel(), hits);
  }
  // Turns what the segments hold into answers, where a parent does not count.
  void settle(const KeyView& keys, bool rare_vowels, bool* hits) const;

 private:
  bool covers() const { return store_.scheme().rule == KeyRule::domain; }
  void test(const KeyView& keys, bool* hits, u64 first) const;

  void answer_with_parents(const KeyView& names, bool* hits, u64 first) const;

  const Store& store_;
  std::unique_ptr<GroupedLookup> groups_;
};

}  // namespace bitsieve
