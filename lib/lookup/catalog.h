#pragma once

#include <deque>

#include "keys/key_list.h"
#include "labels/sets.h"
#include "lookup/matcher.h"

namespace bitsieve {

// Some files as they are at one moment, and the names that they answer with.
class Catalog {
 public:
  // Files of one scheme.
  struct Group {
    size_t spelling;  // Among spellings().
    std::vector<NumberedStore> files;
  };

  // Those without labels are named after their paths. Throws if two would have one name.
  Catalog(std::vector<std::shared_ptr<const Store>> stores, std::span<const fs::path> paths);

  std::span<const std::shared_ptr<const Store>> stores() const { return stores_; }
  const std::shared_ptr<const std::vector<std::string>>& names() const { return names_; }
  // A scheme for each way in which the files spell a key.
  std::span<const KeyScheme> spellings() const { return spellings_; }
  std::span<const Group> groups() const { return groups_; }

  // Appends the places of the names, in order and each once.
  void append_names(std::span<const Match> matches, std::vector<u32>& places) const {
    const size_t before = places.size();
    for (const auto& [file, set] : matches) {
      const u32* const own = &places_[first_places_[file]];
      const Store& store = *stores_[file];
      store.is_labelled() ? each_list(store, set, [&](u16 list) { places.push_back(own[list]); })
                          : places.push_back(*own);
    }
    if (matches.size() == 1) return;
    const std::span fresh = std::span(places).subspan(before);
    if (!std::ranges::is_sorted(fresh)) std::ranges::sort(fresh);
    places.resize(before + (std::unique(fresh.begin(), fresh.end()) - fresh.begin()));
  }

 private:
  std::vector<std::shared_ptr<const Store>> stores_;
  std::shared_ptr<const std::vector<std::string>> names_;
  std::vector<u32> places_;  // Of each file's names, one file after the other.
  std::vector<size_t> first_places_;
  std::vector<KeyScheme> spellings_;
  std::vector<Group> groups_;
};

// One batch in each of a catalog's spellings. For one thread.
class Spellings {
 public:
  // `parse(list)` fills each list. If there is but one spelling, `only` may have it already.
  void read(const Catalog& catalog, const std::function<void(KeyList&)>& parse,
            const KeyList* only = nullptr);

  const KeyList& operator[](size_t spelling) const { return *views_[spelling]; }
  // The items that every rule rejects.
  std::vector<u32> unfit() const;

  // These two append what they find, by item.
  void match(size_t spelling, std::span<const NumberedStore> files, Findings& found) const;
  void match_hits(size_t spelling, NumberedStore file, const bool* hits, Findings& found) const;

 private:
  std::deque<KeyList> lists_;
  std::vector<const KeyList*> views_;
};

}  // namespace bitsieve
