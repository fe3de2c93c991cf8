#include "labels/labeller.h"

#include "hash/checksum.h"

namespace bitsieve {
namespace {

constexpr size_t kSlots = 1 << 19;
constexpr size_t kMostRecent = (Labeller::kMemory - 4 * kSlots) / 2;

}  // namespace

Labeller::Labeller(const Budget& budget) : spool_(budget, budget.of(share::kSets)) {}

u16 Labeller::enlist(std::string_view name) {
  if (const auto found = arrivals_.find(name); found != arrivals_.end()) return found->second;
  require(!name.empty() && name.find('\0') == std::string_view::npos,
          "a list needs a name, without any NUL");
  require(lists() < kMostLists,
          "a file has at most {} lists; build several files, which `bitsieve which` takes together",
          kMostLists);
  return arrivals_.emplace(name, lists()).first->second;
}

void Labeller::rank_lists() {
  require(lists() != 0, "<labels> needs at least one list");
  ranks_.resize(lists());
  counts_.resize(lists());
  for (u16 rank = 0; const auto& [name, arrival] : arrivals_) ranks_[arrival] = rank++;
}

void Labeller::forget() {
  for (const u16 list : recent_) stored_.append(list);
  forgotten_ += recent_.size();
  recent_.clear();
  table_.clear();
  known_ = 0;
}

u64 Labeller::number_of(std::span<const u16> lists) {
  if (lists.size() == 1) return lists.front();
  if (known_ == kSlots / 4 * 3 || recent_.size() + lists.size() >= kMostRecent) forget();
  recent_.reserve(kMostRecent);
  table_.resize(kSlots);
  const auto is_at = [&](size_t place) {
    return place + lists.size() < recent_.size() && recent_[place + lists.size()] == kEndOfSet &&
           std::ranges::equal(lists, std::span(recent_).subspan(place, lists.size()));
  };
  size_t slot = checksum(lists.data(), lists.size_bytes()) % kSlots;
  while (table_[slot] != 0 && !is_at(table_[slot] - 1)) slot = (slot + 1) % kSlots;
  if (table_[slot] == 0) {
    table_[slot] = recent_.size() + 1;
    recent_.insert(recent_.end(), lists.begin(), lists.end());
    recent_.push_back(kEndOfSet);
    ++known_;
  }
  return this->lists() + forgotten_ + table_[slot] - 1;
}

void Labeller::write(Output& output) {
  for (const auto& [name, arrival] : arrivals_)
    output.contents.annotations.labels.push_back({name, counts_[rank(arrival)].count()});
  forget();
  stored_.close();
  if (forgotten_ == 0) return;
  constexpr u64 kBlockPages = RecordRun<u16>::kBlockBytes / kPageBytes;
  Buffer scratch;
  std::span<const std::byte> left;
  output
      .begin_side(Side::sets, {.cells = round_up(16 * forgotten_, kPageBits), .limit = forgotten_})
      .write_windows(1, "writing", [&](Window& window) {
        for (u64 number = window.first(); number < window.end(); ++number) {
          if (number % kBlockPages == 0)
            left = std::as_bytes(stored_.block(number / kBlockPages, scratch));
          const size_t size = std::min<size_t>(kPageBytes, left.size());
          std::memcpy(window.page(number), left.data(), size);
          left = left.subspan(size);
        }
      });
}

}  // namespace bitsieve
