#pragma once

#include "cells/editor.h"
#include "spill/distinct.h"
#include "text/printer.h"

namespace bitsieve {

// The records of a chunk that may be new to a dedup. The threads find them, so that little is left
// to do in turn, under the lock.
class alignas(kLineBytes) Candidates {
 public:
  // No dedup can still be filling a segment before `first_open_segment`.
  void start(const Chunk& chunk, size_t first_open_segment);
  // `test` says for each key that the file admits whether it has been seen.
  using Test = std::function<void(const HashedKeys& keys, bool* seen)>;
  void take(const Editor& editor, const Batch& batch, const Test& test);
  // Drops the repeats within the chunk.
  void drop_repeats(const KeyScheme& scheme);
  // Drops those that have been added since.
  void test_again(const Store& store);
  // Gets ready to print them all.
  void prepare();

  HashedKeys keys() const;
  void print(size_t first, size_t count, const Sink& out);

 private:
  // False if that is all of them.
  bool keep_where(bool wanted);

  std::vector<std::string_view> records_;
  std::array<std::vector<u64>, 3> words_;
  std::vector<u64> identities_;
  size_t first_open_segment_ = 0;
  NumberSet seen_;
  Buffer flags_;
  Printer printer_;
};

}  // namespace bitsieve
