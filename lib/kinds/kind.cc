#include "kinds/kind.h"

namespace bitsieve {

std::string KindOps::scheme_fault(const KeyScheme& scheme) const {
  if (facts.exact) {
    if (!has_values(scheme.rule))
      return phrase("a {} file holds numbers; use <key int>, <key ip> or <key uuid>", name);
    if (scheme.rule == KeyRule::uuid && facts.in_place)
      return phrase("UUIDs lie too far apart for a {} file; use <kind ranges>", name);
    if (scheme.is_hashed() || scheme.seed != 0)
      return phrase("a {} file is exact, so it has no hash or seed", name);
  } else if (!scheme.is_hashed()) {
    return phrase("a {} filter needs a hash", name);
  }
  if (scheme.hash >= Hash::first_custom && scheme.rule != KeyRule::integer)
    return "the keys under a custom hash id are 64-bit hashes, so the key rule must be int";
  if (!is_foreign(scheme.hash))
    return scheme.funnel == Funnel::bytes
               ? ""
               : phrase("<funnel> goes only with another system's <hash>");
  const HashId& hash = hash_id(scheme.hash);
  if (!takes_foreign_hashes()) return phrase("<hash {}> needs <kind classic>", hash.name);
  if (scheme.seed != 0) return phrase("<hash {}> has no seed", hash.name);
  if (scheme.rule == KeyRule::ip || scheme.rule == KeyRule::uuid || scheme.rule == KeyRule::domain)
    return phrase("<hash {}> cannot take <key {}>", hash.name, to_string(scheme.rule));
  if (!hash.has_utf16 && scheme.funnel == Funnel::utf16)
    return phrase("<hash {}> has no UTF-16 keys", hash.name);
  if (scheme.has_integer_funnel() != (scheme.rule == KeyRule::integer))
    return phrase("<key int> goes with <funnel int> or <funnel long>, and only with those");
  return "";
}

void KindOps::refuse(const fs::path& file, Ability ability) const {
  const auto because = [&]() -> std::string {
    switch (ability) {
      case Ability::create:
        return shown(
            "gets all its keys when it is built; build it, or use <kind bloom>, which takes keys "
            "later");
      case Ability::be_like:
        return shown(
            "has the size of its own keys, so no file is like it; build with <kind static> and its "
            "<fpr>, and a merge keeps such files side by side");
      case Ability::intersect:
        return "cannot be intersected; pass the keys of one through `bitsieve query`, and build "
               "from what is left";
      case Ability::slice:
        return shown("is not built in slices; use <kind bloom> or <kind static>");
      case Ability::label:
        return shown("cannot have <labels>; use <kind static> or <kind ranges>");
      case Ability::change_in_place:
        return shown(
            facts.exact
                ? "does not change in place, as a dedup needs; use <kind bitmap> or <kind bloom>"
                : "does not change; build it again from the right keys, or build "
                  "new keys into a file of their own and merge the two");
      case Ability::remove:
        return shown(
            "cannot remove keys; build it with <kind counting>, <kind bitmap> or <kind ranges>");
      case Ability::rebuild:
        return "is not written anew for a change";
      case Ability::list:
        return "does not keep its keys, so it cannot list them; pass candidates to `bitsieve "
               "query`";
      case Ability::count:
        return shown("does not know how often a value came; build it with <kind tally>");
      case Ability::merge:
        return "cannot be merged; build one from all the keys";
      case Ability::subtract:
        return phrase(
            "shares its cells among keys, so this operation would lose keys; pass the keys through "
            "`bitsieve query -v` and build from what is left, or use an exact kind{}",
            facts.counts_repeats ? "" : ", or <kind counting> to subtract");
      case Ability::compare:
        break;
    }
    return "cannot be compared; pass the keys of one to `bitsieve query -c`";
  };
  fail(ErrorCode::refused, file, "a {} file {}", name, because());
}

std::unique_ptr<Editor> KindOps::edit(WritableStore& file) const {
  refuse(file.store().name(), Ability::change_in_place);
}

std::unique_ptr<IntervalSource> KindOps::members(const Store& store, unsigned /*counts*/,
                                                 bool /*many*/) const {
  refuse(store.name(), Ability::list);
}

void KindOps::write_changed(Output&, const Store& old, MergeOp,
                            std::unique_ptr<IntervalSource>) const {
  refuse(old.name(), Ability::rebuild);
}

void KindOps::merge(Output&, const Stores& inputs, const MergeOptions&) const {
  refuse(inputs.front()->name(), Ability::merge);
}

Comparison KindOps::compare(const Store& a, const Store&, const Budget&, bool /*keep*/) const {
  refuse(a.name(), Ability::compare);
}

std::unique_ptr<Collector> KindOps::collect_lists(const BuildSpec&, const Budget&,
                                                  Labeller&) const {
  refuse({}, Ability::label);
}

void KindOps::find_sets(const Store& store, const HashedKeys&, bool* /*hits*/,
                        u64* /*sets*/) const {
  refuse(store.name(), Ability::label);
}

void require_unlabelled(const Store& store, const char* job) {
  if (!store.is_labelled()) return;
  fail(ErrorCode::refused, store.name(),
       "has labels, which {} would lose; build it again from all its lists, or give `bitsieve "
       "which` several files",
       job);
}

void KindOps::write_slice(const SliceSpec&, const Partitioner&, Output&) const {
  refuse({}, Ability::slice);
}

void KindOps::join_slices(const BuildSpec&, u64 /*keys*/, std::span<const fs::path> /*slices*/,
                          Output&) const {
  refuse({}, Ability::slice);
}

}  // namespace bitsieve
