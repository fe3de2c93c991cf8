#include "lookup/catalog.h"

#include "labels/list_names.h"

namespace bitsieve {
namespace {

// From the numbers of keys to those of the items that they came from.
void renumber(const KeyList& list, std::span<u16> keys) {
  if (list.skips().empty()) return;
  for (u16& key : keys) key = list.item_of(key);
}

bool spell_alike(const KeyScheme& a, const KeyScheme& b) {
  return a.rule == b.rule && a.funnel == b.funnel;
}

}  // namespace

Catalog::Catalog(std::vector<std::shared_ptr<const Store>> stores, std::span<const fs::path> paths)
    : stores_(std::move(stores)) {
  std::vector<fs::path> unlabelled;
  for (size_t i = 0; i < stores_.size(); ++i) {
    if (!stores_[i]->is_labelled()) unlabelled.push_back(paths[i]);
  }
  const std::vector<std::string> own_names = list_names(unlabelled);
  std::vector<std::string_view> all;
  auto own_name = own_names.begin();
  for (u32 file = 0; file < stores_.size(); ++file) {
    const Store& store = *stores_[file];
    first_places_.push_back(all.size());
    if (store.is_labelled()) {
      for (const Label& label : store.annotations().labels) all.emplace_back(label.name);
    } else {
      all.emplace_back(*own_name++);
    }
    const KeyScheme& scheme = store.scheme();
    auto group = std::ranges::find(
        groups_, scheme, [](const Group& each) { return each.files.front().store->scheme(); });
    if (group == groups_.end()) {
      const size_t spelling =
          std::ranges::find_if(spellings_,
                               [&](const KeyScheme& each) { return spell_alike(each, scheme); }) -
          spellings_.begin();
      if (spelling == spellings_.size()) spellings_.push_back(scheme);
      group = groups_.insert(group, {spelling, {}});
    }
    group->files.push_back({&store, file});
  }
  std::vector<std::string> names(all.begin(), all.end());
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  for (const std::string_view name : all)
    places_.push_back(std::ranges::lower_bound(names, name) - names.begin());
  names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
}

void Spellings::read(const Catalog& catalog, const std::function<void(KeyList&)>& parse,
                     const KeyList* only) {
  views_.clear();
  if (only != nullptr && catalog.spellings().size() == 1) return views_.push_back(only);
  // A file that is swapped keeps its spelling.
  for (size_t i = lists_.size(); i < catalog.spellings().size(); ++i)
    lists_.emplace_back(catalog.spellings()[i]);
  for (KeyList& list : lists_) {
    parse(list);
    views_.push_back(&list);
  }
}

std::vector<u32> Spellings::unfit() const {
  std::vector<u32> items;
  for (const Skip& first : views_.front()->skips()) {
    const auto rejects = [&](const KeyList* list) {
      const auto skip = std::ranges::lower_bound(list->skips(), first.item, {}, &Skip::item);
      return skip != list->skips().end() && skip->item == first.item && is_error(skip->fault);
    };
    if (std::ranges::all_of(views_, rejects)) items.push_back(first.item);
  }
  return items;
}

void Spellings::match(size_t spelling, std::span<const NumberedStore> files,
                      Findings& found) const {
  const KeyList& list = *views_[spelling];
  const size_t before = found.items.size();
  bitsieve::match(files, list.view(), list.has_rare_vowel(), found);
  renumber(list, std::span(found.items).subspan(before));
}

void Spellings::match_hits(size_t spelling, NumberedStore file, const bool* hits,
                           Findings& found) const {
  const KeyList& list = *views_[spelling];
  const size_t before = found.items.size();
  bitsieve::match_hits(*file.store, file.file, list.view(), list.has_rare_vowel(), hits, found);
  renumber(list, std::span(found.items).subspan(before));
}

}  // namespace bitsieve
