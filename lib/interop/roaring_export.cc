#include "cells/cell_math.h"
#include "format/foreign.h"
#include "interop/roaring.h"
#include "kinds/kind.h"
#include "sets/algebra.h"

namespace bitsieve {
namespace {

template <class T>
void put(std::string& bytes, u64 value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// Counts come before what they count, so everything waits in a spool until its header is known.
class Encoder {
 public:
  Encoder(const Store& store, bool wide)
      : wide_(wide),
        spool_(store.budget(), store.budget().of(share::kResult)),
        unusual_(store.read_attachment()) {}

  void add(u64 first, u64 last) {
    for (;; first = (first | (kContainerValues - 1)) + 1) {
      if (first >> 16 != number_) {
        end_container();
        if (first >> 32 != number_ >> 16) end_bucket();
        number_ = first >> 16;
      }
      const u64 stop = std::min(last, first | (kContainerValues - 1));
      runs_.emplace_back(static_cast<u16>(first), stop - first + 1);
      if (stop == last) return;
    }
  }

  void finish(const Sink& out) {
    end_container();
    end_bucket();
    std::string start;
    if (wide_) put<u64>(start, buckets_);
    if (!wide_ && buckets_ == 0) put<u64>(start, kRoaringCookie);
    out(start);
    Buffer scratch;
    for (const Extent& extent : done_) {
      const std::span<const u8> bytes = spool_.fetch(extent, scratch);
      out({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
    out(ready_);
  }

 private:
  static constexpr size_t kPieceBytes = 256 * kKiB;

  struct Head {
    u16 key;
    u16 values_less_one;
    u32 bytes;
    bool as_runs;
  };

  bool is_unusual() {
    while (at_unusual_ + 8 <= unusual_.size() && load<u64>(&unusual_[at_unusual_]) < number_)
      at_unusual_ += 8;
    return at_unusual_ + 8 <= unusual_.size() && load<u64>(&unusual_[at_unusual_]) == number_;
  }

  void end_container() {
    if (runs_.empty()) return;
    u64 values = 0;
    for (const auto& run : runs_) values += run.second;
    const bool as_runs = runs_are_smaller(values, runs_.size()) != is_unusual();
    const size_t start = body_.size();
    if (as_runs) {
      put<u16>(body_, runs_.size());
      for (const auto& [first, count] : runs_) put<u32>(body_, first | (count - 1) << 16);
    } else if (values <= kLargestArray) {
      for (const auto& [first, count] : runs_) {
        for (u32 i = 0; i < count; ++i) put<u16>(body_, first + i);
      }
    } else {
      std::array<u64, kBitsetBytes / 8> bitset{};
      for (const auto& [first, count] : runs_)
        add_run(1, {reinterpret_cast<u8*>(bitset.data())}, first, count);
      body_.append(reinterpret_cast<const char*>(bitset.data()), kBitsetBytes);
    }
    heads_.push_back({static_cast<u16>(number_), static_cast<u16>(values - 1),
                      static_cast<u32>(body_.size() - start), as_runs});
    runs_.clear();
    if (body_.size() >= kPieceBytes) put_away(body_, bodies_);
  }

  void end_bucket() {
    if (heads_.empty()) return;
    if (wide_) put<u32>(ready_, number_ >> 16);
    const size_t start = ready_.size();
    const u64 count = heads_.size();
    const bool has_runs = std::ranges::any_of(heads_, &Head::as_runs);
    if (has_runs) {
      put<u32>(ready_, kRoaringRunsCookie | (count - 1) << 16);
      std::string flags(ceil_div(count, 8), '\0');
      for (u64 i = 0; i < count; ++i)
        flags[i / 8] = static_cast<char>(flags[i / 8] | (heads_[i].as_runs ? 1 : 0) << i % 8);
      ready_ += flags;
    } else {
      put<u64>(ready_, kRoaringCookie | count << 32);
    }
    for (const Head& head : heads_) put<u32>(ready_, head.key | u32{head.values_less_one} << 16);
    if (!has_runs || count >= kFewestWithOffsets) {
      u64 offset = ready_.size() - start + 4 * count;
      for (const Head& head : heads_) put<u32>(ready_, std::exchange(offset, offset + head.bytes));
    }
    if (!bodies_.empty()) put_away(ready_, done_);
    done_.insert(done_.end(), bodies_.begin(), bodies_.end());
    ready_ += body_;
    if (ready_.size() >= kPieceBytes) put_away(ready_, done_);
    heads_.clear();
    bodies_.clear();
    body_.clear();
    ++buckets_;
  }

  void put_away(std::string& bytes, std::vector<Extent>& list) {
    list.push_back(spool_.keep(bytes.data(), bytes.size()));
    bytes.clear();
  }

  bool wide_;
  Spool spool_;
  std::string unusual_;
  size_t at_unusual_ = 0;
  // The container being filled: its runs as a start and a length.
  u64 number_ = 0;
  std::vector<std::pair<u32, u32>> runs_;
  // The bucket being filled.
  std::vector<Head> heads_;
  std::vector<Extent> bodies_;
  std::string body_;
  // The buckets before it.
  u64 buckets_ = 0;
  std::vector<Extent> done_;
  std::string ready_;
};

}  // namespace

void write_roaring(const Store& store, bool wide, const Sink& out) {
  if (!store.kind().facts.exact || store.kind().facts.counts_repeats) {
    fail(ErrorCode::refused, store.name(),
         "a {} file cannot be exported to Roaring; this one can: bitsieve build --kind bitmap -o "
         "FILE KEYS",
         store.kind().name);
  }
  if (store.scheme().rule == KeyRule::uuid)
    fail(ErrorCode::refused, store.name(), "holds UUIDs, which this format cannot");
  const bool addresses = store.scheme().rule == KeyRule::ip;
  const Interval allowed =
      addresses ? kIpv4 : Interval{kIntegerZero, kIntegerZero + (wide ? kMaxU64 : 0xffffffff)};
  Encoder encoder(store, wide);
  each_run(*ops_of(store).members(store, kAnyCount, false), [&](const Interval& values) {
    if (!contains(allowed, values)) {
      fail(ErrorCode::refused, store.name(), "holds values that this format cannot: {}",
           addresses                      ? "IPv6 addresses"
           : values.first < allowed.first ? "negative ones"
                                          : "2^32 and above; use <to roaring64>");
    }
    encoder.add(static_cast<u64>(values.first - allowed.first),
                static_cast<u64>(values.last - allowed.first));
  });
  encoder.finish(out);
}

}  // namespace bitsieve
