// A zip archive of one file, read from its local headers, so that it can come through a pipe.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "base/message.h"
#include "input/stream.h"
#include "keys/fault.h"

namespace bitsieve {
namespace {

class Zip final : public Stream {
 public:
  Zip(Lookahead& source, fs::path name) : source_(source), name_(std::move(name)) {
    if (inflateInit2(&state_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~Zip() override { inflateEnd(&state_); }

  size_t read(char* to, size_t size) override {
    while (in_entry_ || begin_entry()) {
      const size_t made = unpack(reinterpret_cast<u8*>(to), size);
      if (made != 0 && !is_clutter_) return made;
    }
    return 0;
  }

  bool ready(int milliseconds) override { return source_.ready(milliseconds); }

 private:
  static constexpr u16 kEncrypted = 1;
  static constexpr u16 kSizesFollow = 8;
  static constexpr u16 kStored = 0;

  [[noreturn]] void refuse(const char* why) const { fail(ErrorCode::bad_key, name_, "{}", why); }

  std::string_view peek(size_t size) {
    if (!source_.hold(size)) refuse(kCutShort);
    return source_.held().substr(0, size);
  }

  bool is_at_directory() { return peek(4) == "PK\1\2"; }
  bool is_at_entry() { return peek(4) == "PK\3\4"; }

  // False after the last.
  bool begin_entry() {
    constexpr size_t kFixed = 30;
    if (is_at_directory()) return false;
    if (!is_at_entry()) refuse("cannot unpack it: data error");
    const std::string fixed(peek(kFixed));
    flags_ = load<u16>(&fixed[6]);
    method_ = load<u16>(&fixed[8]);
    stated_sum_ = load<u32>(&fixed[14]);
    stored_left_ = load<u32>(&fixed[18]);
    const size_t name_size = load<u16>(&fixed[26]);
    const size_t size = kFixed + name_size + load<u16>(&fixed[28]);
    const std::string_view path = peek(size).substr(kFixed, name_size);
    if (path == "[Content_Types].xml" || path == "mimetype" || path.starts_with("xl/") ||
        path.starts_with("_rels/") || path.starts_with("docProps/"))
      refuse(kWorkbook);
    is_clutter_ =
        path.ends_with('/') || path.starts_with("__MACOSX/") || path.ends_with(".DS_Store");
    if (!is_clutter_ && std::exchange(has_file_, true))
      refuse("this zip has several files; pipe in the one that you mean, from `unzip -p ZIP NAME`");
    const bool unknown_end = stored_left_ == 0xffffffff ||
                             (stored_left_ == 0 && (flags_ & kSizesFollow) != 0 && !is_clutter_);
    if ((flags_ & kEncrypted) != 0 || (method_ == kStored ? unknown_end : method_ != Z_DEFLATED))
      refuse("this zip is encrypted, or packed in a rare way; pipe it in from `unzip -p`");
    source_.consume(size);
    inflateReset(&state_);
    sum_ = 0;
    return in_entry_ = true;
  }

  size_t unpack(u8* to, size_t size) {
    peek(1);  // The directory is still to come.
    const std::string_view from = source_.held();
    size_t made = std::min<size_t>({size, from.size(), stored_left_});
    bool ended = false;
    if (method_ == kStored) {
      source_.consume(from.copy(reinterpret_cast<char*>(to), made));
      ended = (stored_left_ -= made) == 0;
    } else {
      state_.next_in = reinterpret_cast<const u8*>(from.data());
      state_.avail_in = from.size();
      state_.next_out = to;
      state_.avail_out = size;
      const int status = inflate(&state_, Z_NO_FLUSH);
      ended = status == Z_STREAM_END;
      if (!ended && status != Z_OK) refuse("cannot unpack it: data error");
      source_.consume(from.size() - state_.avail_in);
      made = size - state_.avail_out;
    }
    sum_ = crc32_z(sum_, to, made);
    if (ended) end_entry();
    return made;
  }

  void end_entry() {
    if ((flags_ & kSizesFollow) != 0) {
      if (peek(4) == "PK\7\x08") source_.consume(4);
      stated_sum_ = load<u32>(peek(12).data());
      source_.consume(12);
      if (!is_at_entry() && !is_at_directory()) source_.consume(peek(8).size());  // Of Zip64.
    }
    if (sum_ != stated_sum_) refuse("cannot unpack it: the file fails its checksum");
    in_entry_ = false;
  }

  Lookahead& source_;
  fs::path name_;
  z_stream state_{};
  bool has_file_ = false;
  bool in_entry_ = false;
  bool is_clutter_ = false;  // A folder, or what macOS adds.
  u16 flags_ = 0;
  u16 method_ = 0;
  u32 stored_left_ = 0;
  u32 sum_ = 0;
  u32 stated_sum_ = 0;
};

}  // namespace

std::unique_ptr<Stream> open_zip(Lookahead& source, const fs::path& name) {
  return std::make_unique<Zip>(source, name);
}

}  // namespace bitsieve
