#include "lookup/matcher.h"

#include "kinds/kind.h"
#include "labels/sets.h"
#include "lookup/lookup.h"
#include "lookup/parents.h"

namespace bitsieve {
namespace {

// What a file's segments say of some keys.
struct Probe {
  Probe(const Store& store, const HashedKeys& keys) {
    store.is_labelled() ? ops_of(store).find_sets(store, keys, hits.data(), sets.data())
                        : store.test(keys, hits.data());
  }

  std::array<bool, kBatchKeys> hits;
  std::array<u64, kBatchKeys> sets;
};

// Most files hold few of the keys, so it passes over eight at a time.
void append_hits(const bool* hits, size_t size, std::vector<u16>& items) {
  size_t i = 0;
  for (; i + 8 <= size; i += 8) {
    for (u64 some = load<u64>(hits + i); some != 0; some &= some - 1)
      items.push_back(i + std::countr_zero(some) / 8);
  }
  for (; i < size; ++i) {
    if (hits[i]) items.push_back(i);
  }
}

void match_alone(const Store& store, const KeyView& keys, bool rare_vowels,
                 const HashedKeys& hashed, Findings& found) {
  Probe probe(store, hashed);
  Lookup(store).settle(keys, rare_vowels, probe.hits.data());
  size_t at = found.items.size();
  append_hits(probe.hits.data(), keys.size, found.items);
  for (; store.is_labelled() && at < found.items.size(); ++at)
    found.sets.push_back(probe.sets[found.items[at]]);
}

// A name gets the lists of its parents, up to an exception for the file or for such a list.
void match_parents(const Store& store, const Parents& parents, const HashedKeys& hashed,
                   Findings& found) {
  const Probe probe(store, hashed);
  const Exceptions* const exceptions =
      store.header().exception_count != 0 ? &store.exceptions() : nullptr;
  std::array<bool, kBatchKeys> hits;
  parents.decide(probe.hits.data(), exceptions, hits.data());
  const KeyView keys = parents.keys();
  for (size_t name = parents.first_name(); name < parents.end_name(); ++name) {
    if (hits[name] && !store.is_labelled()) found.items.push_back(name);
    if (!hits[name] || !store.is_labelled()) continue;
    const auto add = [&](u64 set) {
      found.items.push_back(name);
      found.sets.push_back(set);
    };
    const auto add_unless_allowed = [&](size_t entry, u16 list) {
      bool allowed = false;
      parents.walk(name, [&](size_t key) {
        allowed = exceptions->contains(exception_for_list(keys.bytes[key], list));
        return !allowed && key != entry;
      });
      if (!allowed) add(list);
    };
    parents.walk(name, [&](size_t key) {
      if (exceptions != nullptr && exceptions->contains(keys, key)) return false;
      if (probe.hits[key] && exceptions == nullptr) add(probe.sets[key]);
      if (probe.hits[key] && exceptions != nullptr)
        each_list(store, probe.sets[key], [&](u16 list) { add_unless_allowed(key, list); });
      return true;
    });
  }
}

}  // namespace

void match(std::span<const NumberedStore> files, const KeyView& keys, bool rare_vowels,
           Findings& found) {
  const KeyScheme& scheme = files.front().store->scheme();
  HashBuffer buffer;
  const auto in_each_file = [&](auto find) {
    for (const auto& [store, file] : files) {
      const size_t before = found.items.size();
      find(*store);
      found.end_run(file, before, store->is_labelled());
    }
  };
  if (scheme.rule != KeyRule::domain) {
    const HashedKeys hashed = buffer.hash(scheme, keys);
    return in_each_file(
        [&](const Store& store) { match_alone(store, keys, rare_vowels, hashed, found); });
  }
  for (Parents parents(keys); parents.next();) {
    const HashedKeys hashed = buffer.hash(scheme, parents.keys());
    in_each_file([&](const Store& store) { match_parents(store, parents, hashed, found); });
  }
}

void match_hits(const Store& store, u32 file, const KeyView& keys, bool rare_vowels,
                const bool* hits, Findings& found) {
  const size_t before = found.items.size();
  if (!store.is_labelled()) {
    append_hits(hits, keys.size, found.items);
    return found.end_run(file, before, false);
  }
  std::vector<u16> chosen;
  append_hits(hits, keys.size, chosen);
  if (chosen.empty()) return;
  const auto pick = [&]<class T>(const T* all) {
    std::vector<T> some;
    for (size_t i = 0; all != nullptr && i < chosen.size(); ++i) some.push_back(all[chosen[i]]);
    return some;
  };
  const auto bytes = pick(keys.bytes);
  const auto low = pick(keys.low);
  const auto high = pick(keys.high);
  match(std::array{NumberedStore{&store, file}},
        {chosen.size(), bytes.data(), low.data(), high.data()}, rare_vowels, found);
  for (u16& item : std::span(found.items).subspan(before)) item = chosen[item];
}

}  // namespace bitsieve
