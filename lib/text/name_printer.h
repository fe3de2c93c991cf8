#pragma once

#include <bitsieve/filter.h>

#include "input/batch.h"
#include "lookup/catalog.h"
#include "spill/spool.h"

namespace bitsieve {

// Collects what `which` prints or counts for one chunk.
class alignas(kLineBytes) NamePrinter {
 public:
  // `budget` lasts until the chunk is printed.
  void start(std::shared_ptr<const Catalog> catalog, Print print, const Budget& budget);
  const Catalog& catalog() const { return *catalog_; }
  void add(const Batch& batch, const Findings& found);

  // These end the chunk.
  void print(const Sink& out);
  void count(std::map<std::string, u64>& counts);
  u64 selected() const { return selected_; }

 private:
  void end_record(const Batch& batch, size_t record);
  void put(std::string_view text);

  std::shared_ptr<const Catalog> catalog_;
  std::shared_ptr<const std::vector<std::string>> names_;  // Those that `shown_` is of.
  std::vector<std::string> shown_;                         // Each with a comma after it.
  Print print_ = Print::lines;
  const Budget* budget_ = nullptr;
  std::vector<Match> matches_;  // Of the present record, which may go on in the next batch.
  std::vector<u32> places_;
  std::string text_;
  // With many names a record, a chunk can print more than fits in memory.
  std::optional<Spool> spool_;
  std::vector<Extent> spooled_;
  std::vector<u64> counts_;
  u64 selected_ = 0;
};

}  // namespace bitsieve
