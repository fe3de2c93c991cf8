#include "cells/spot_space.h"

namespace bitsieve {
namespace {

struct Record {
  u64 spot;
  u64 key;
};

class GroupedSpots final : public GroupedLookup {
 public:
  GroupedSpots(SpotSpace space, const Budget& budget)
      : GroupedLookup(budget, sizeof(Record), space.last(), space.spots_per_key()),
        space_(std::move(space)) {}

 private:
  void put(Partitioner::Lane& lane, u64 first, const HashedKeys& keys) const override {
    space_.locate(keys, [&](size_t at, std::span<const u64> spots) {
      std::array<Record, kBatchKeys> records;
      const unsigned k = space_.spots_per_key();
      const u64 last = space_.last();
      size_t count = 0;
      for (size_t i = 0, key = first + at; i < spots.size(); ++key) {
        for (const size_t end = i + k; i < end; ++i) {
          records[count] = {spots[i], key};
          count += spots[i] <= last ? 1 : 0;
        }
      }
      lane.add(std::span<const Record>(records.data(), count));
    });
  }

  void test(const Partitioner& records) override {
    space_.drain(records, sizeof(Record), budget_, "looking up",
                 [&](const SpotSpace::Stretch& stretch) {
                   stretch.part.read_all<Record>(
                       [&](std::span<const Record> run) { test(stretch.member, run); }, kBatchKeys);
                 });
  }

  void test(const SpotSpace::Member& member, std::span<const Record> records) {
    std::array<u64, kBatchKeys> spots;
    std::array<bool, kBatchKeys> hits;
    for (size_t i = 0; i < records.size(); ++i) spots[i] = records[i].spot - member.bias;
    test_spots(*member.segment, {spots.data(), records.size()}, hits.data());
    mark(records, hits.data());
  }

  SpotSpace space_;
};

}  // namespace

std::unique_ptr<GroupedLookup> group_by_spot(const Store& store, const Budget& budget) {
  return std::make_unique<GroupedSpots>(SpotSpace(store), budget);
}

}  // namespace bitsieve
