// What the store must know of a kind. It names none itself, and is told by whoever opens a file.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "keys/hashed_keys.h"

namespace bitsieve {

class Segment;
class SegmentPages;
class Store;

// Finds keys in one segment.
class Finder : Pinned {
 public:
  virtual ~Finder() = default;

  // At most kBatchKeys at a time. It has each page checked before it reads it.
  virtual void find(const Segment& segment, const HashedKeys& keys, bool* hits) const = 0;
};

struct KindRow {
  Kind id;
  std::string_view name;
  unsigned cell_bits;
  KindFacts facts;

  // An add makes a new file, to which the old one's readers move.
  bool is_rebuilt() const { return facts.exact && !facts.in_place; }
};

class KindTraits : public KindRow {
 public:
  // Why no file of this kind can have the scheme; empty if one can.
  virtual std::string scheme_fault(const KeyScheme& scheme) const = 0;
  // Whether such a segment can follow those before it.
  virtual bool accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
                       const SegmentEntry& entry) const = 0;
  // Whether a file of this kind can have labels, with this side for their numbers or with none.
  virtual bool accepts_labels(const Header&, const SegmentEntry* /*numbers*/) const {
    return false;
  }
  virtual std::unique_ptr<Finder> open(const KeyScheme& scheme,
                                       const SegmentEntry& entry) const = 0;
  // Throws if a page that passes its checksum still makes no sense. The one before it is mapped
  // too.
  virtual void verify(const Store&, const SegmentPages&, u64 /*number*/) const {}

 protected:
  constexpr explicit KindTraits(const KindRow& row) : KindRow(row) {}
  ~KindTraits() = default;
};

// Null for a kind that this release lacks.
using FindKind = std::function<const KindTraits*(Kind)>;

}  // namespace bitsieve
