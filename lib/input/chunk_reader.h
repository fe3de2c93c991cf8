// Cuts the inputs into chunks of whole records, which threads can parse independently.
#pragma once

#include <bitsieve/input.h>
#include <bitsieve/types.h>

#include <memory>

#include "input/dialect.h"
#include "keys/fault.h"
#include "os/buffer.h"

namespace bitsieve {

// All of a chunk but its text.
struct ChunkPlace {
  size_t size = 0;
  std::shared_ptr<const Dialect> dialect;
  bool first = false;        // Of its input.
  Fault overflow = nullptr;  // In place of text: the next record cannot be read, for this reason.

  // Where the text lies, if it is a stretch of a regular file.
  std::shared_ptr<const File> file;
  u64 offset = 0;
};

struct Chunk : ChunkPlace {
  // Ends with a line end, unless it is a piece of a JSON document, and has kTextPadding readable
  // bytes after it.
  std::string_view text() const { return {buffer.data<char>(), size}; }
  char* make_room(size_t bytes);
  // Reads the text, if the reader left that to the parsing thread.
  void load();
  // It holds a record of megabytes. Only one such chunk is in memory at a time, and what is printed
  // of it is not copied.
  bool is_long() const { return size > 2 * kMiB; }

  Buffer buffer;
};

class ChunkReader {
 public:
  static constexpr size_t kChunkBytes = 256 * kKiB;

  // Checks that every file can be opened. `cancel` stops it as the input's own does, and may be
  // null.
  ChunkReader(const Input& input, const Reading& reading, const std::atomic<bool>* cancel);
  ~ChunkReader();

  // Returns what there is as soon as the input pauses, and a chunk even for an empty input. False
  // at the end of the last input.
  bool next(Chunk& chunk);
  // False if next() would have to wait longer than this.
  bool ready(int milliseconds);
  // From any thread: makes a next() that is waiting give up.
  void stop() { stop_ = true; }

  u64 bytes_done() const;
  u64 bytes_total() const { return bytes_total_; }  // 0 if some input is not a regular file.

 private:
  class Source;

  const Input& input_;
  Reading reading_;
  const std::atomic<bool>* cancel_;
  std::vector<fs::path> paths_;
  size_t next_path_ = 0;
  std::unique_ptr<Source> source_;
  std::atomic<bool> stop_ = false;
  u64 bytes_before_ = 0;
  u64 bytes_total_ = 0;
};

}  // namespace bitsieve
