#pragma once

#include <vector>

#include "spill/spool.h"

namespace bitsieve {

// Records that wait in a spool, in blocks.
template <class Record>
class RecordRun {
 public:
  static constexpr size_t kBlockBytes = 64 * kKiB;

  explicit RecordRun(Spool& spool) : spool_(&spool) {}

  void append(const Record& record) {
    open_.push_back(record);
    if (open_.size() == kBlockRecords) put_away();
  }
  void close() {
    put_away();
    open_ = std::vector<Record>();
  }

  static constexpr size_t kBlockRecords = kBlockBytes / sizeof(Record);
  size_t blocks() const { return blocks_.size(); }
  // The result may lie in `scratch`.
  std::span<const Record> block(size_t index, Buffer& scratch) const {
    if (index + 1 < blocks()) spool_->will_fetch(blocks_[index + 1]);
    return as_records<Record>(spool_->fetch(blocks_[index], scratch));
  }

 private:
  void put_away() {
    if (!open_.empty())
      blocks_.push_back(spool_->keep(open_.data(), open_.size() * sizeof(Record)));
    open_.clear();
  }

  Spool* spool_;
  std::vector<Record> open_;
  std::vector<Extent> blocks_;
};

}  // namespace bitsieve
