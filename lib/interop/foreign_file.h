// What the importers and exporters share.
#pragma once

#include <bitsieve/interop.h>

#include "store/output.h"

namespace bitsieve {

// A foreign file, read in order. Its size is known, so that no header is believed beyond it.
class ForeignFile {
 public:
  // A pipe or an archive goes through a temporary file.
  ForeignFile(const fs::path& path, const char* format, bool may_be_packed, const Budget& budget);

  u64 size() const { return size_; }
  u64 position() const { return position_; }
  u64 left() const { return size_ - position_; }
  void seek(u64 position) { position_ = position; }

  void read(void* to, u64 size);
  std::string read(u64 size);
  std::string peek(u64 most);
  template <class T>
  T number() {
    T value;
    read(&value, sizeof value);
    return value;
  }

  template <class... Args>
  [[noreturn]] void malformed(Wording<Args...> wording, const Args&... args) const {
    fail(ErrorCode::bad_key, name_, "not a valid {} file: {}", format_, phrase(wording, args...));
  }

 private:
  fs::path name_;
  const char* format_;
  std::shared_ptr<const File> file_;
  u64 size_ = 0;
  u64 position_ = 0;
  std::string buffer_;
  u64 buffer_start_ = 0;
};

// The bits of a classic filter as another system stores them.
struct BitArray {
  Hash hash;
  u64 m;
  unsigned k;
  u64 bytes;
  bool big_endian_words = false;
};

// Reads the bits at the file's position into the output's one segment, and guesses what the file
// does not say: its keys from its fill, and its capacity from its k.
void import_bits(ForeignFile& source, const BitArray& array, std::optional<Funnel> funnel,
                 Output& output);
void export_bits(const Store& store, u64 bytes, bool big_endian_words, const Sink& out);

// The one segment of a filter that the other system would answer for as we do. Throws for any
// other.
const Segment& exportable(const Store& store, const char* format,
                          std::initializer_list<Hash> hashes);

Funnel required_funnel(std::optional<Funnel> funnel, const char* format);

// One row of the table of formats.
struct Foreign {
  const char* name;
  void (*read)(ForeignFile& source, std::optional<Funnel> funnel, Output& output);
  void (*write)(const Store& store, const Sink& out);
  // Whether it is sure to be a file of this format. It may throw instead of saying no. Null for a
  // format that has nothing to go by.
  bool (*recognises)(ForeignFile& file) = nullptr;
};

extern const Foreign kLevelDb;
extern const Foreign kGuava;
extern const Foreign kParquet;
extern const Foreign kDcso;
extern const Foreign kRoaring;
extern const Foreign kRoaring64;

}  // namespace bitsieve
