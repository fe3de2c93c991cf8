#pragma once

#include <bitsieve/detail/shortcut.h>

#include "keys/one_key.h"
#include "kinds/kind.h"

namespace bitsieve {

// Takes one key straight to the segments of a file, if their kind has a way and its pages have been
// checked. Safe from any number of threads.
class DirectLookup : public detail::Shortcut, Pinned {
 public:
  // Before it is shared. Unless `next_look` is null, it does not answer from that time on.
  void attach(const Store& store, const std::atomic<i64>* next_look);
  // Takes in new segments, and what has been checked. Due when it could not answer.
  void update();
  // While it is closed, it answers nothing.
  void set_closed(bool closed) {
    checksum.store(closed ? ~fixed_checksum_ : fixed_checksum_, std::memory_order_relaxed);
  }

  // Nothing if it cannot.
  std::optional<bool> contains(std::string_view text) const {
    const std::optional<u64> hash = hasher_(text);
    return hash ? contains_hash(*hash) : std::nullopt;
  }
  std::optional<bool> contains(u64 natural) const {
    const std::optional<u64> number = holds_values_ ? natural : hasher_(natural);
    return number ? contains_hash(*number) : std::nullopt;
  }
  std::optional<bool> contains(i64 /*negative*/) const { return std::nullopt; }

  // False if it cannot. The kernel takes integers of 64 bits that are not negative.
  bool answer_all(const Keys& keys, bool* hits) const;

 private:
  // A segment: either its kernel, or the values that it has a bit for.
  struct Part {
    const Segment* segment = nullptr;
    const u8* pages = nullptr;
    Shortcuts kernels;
    u64 first_value = 0;
    u64 values = 0;
    u64 first_page = 0;  // That of the first value. Those before it are of negative ones.
    u64 row_end = 0;
    u64 listed = 0;  // The header's number of segments, as stored, while this is the last.
  };

  Part part_of(const Segment& segment) const;
  std::optional<bool> contains_hash(u64 hash) const {
    if (is_warm_.load(std::memory_order_acquire) && is_same_file()) [[likely]]
      return test(pages, geometry, hash);
    return search(hash);
  }
  // `number` is a hash, or else the value.
  std::optional<bool> search(u64 number) const;
  void note_exceptions();

  const Store* store_ = nullptr;
  OneKeyHasher hasher_{{.hash = Hash::none}};
  bool holds_values_ = false;
  u64 fixed_checksum_ = 0;
  const std::atomic<i64>* next_look_ = nullptr;
  Part first_;
  bool may_warm_ = false;  // Once its pages are checked, the first segment is all that matters.
  std::atomic<bool> is_warm_ = false;
  std::atomic<bool> is_updating_ = false;
  std::atomic<unsigned> count_ = 0;
  std::unique_ptr<std::array<Part, kMaxSegments>> parts_;
  std::vector<u64> excepted_;  // A bit by hash. A key that has it is left to the slow way.
};

}  // namespace bitsieve
