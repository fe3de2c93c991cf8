// gzip, zstd, xz and bzip2, each by its own library. libarchive would add half to the time of a
// one-key query, with all that it loads.
#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "base/message.h"
#include "input/stream.h"

namespace bitsieve {
namespace {

using namespace std::string_view_literals;

// An archive says how much memory it needs; `xz -9` needs 65 MiB.
constexpr int kMostWindowBits = 27;

struct Step {
  size_t taken = 0;
  size_t made = 0;
  bool member_ended = false;
  const char* error = nullptr;
};

class Archive : public Stream {
 public:
  Archive(Lookahead& source, fs::path name) : source_(source), name_(std::move(name)) {}

  size_t read(char* to, size_t size) final {
    for (;;) {
      if (between_members_) {
        // Tapes and xz pad members with zeros.
        source_.consume(std::min(source_.held().find_first_not_of('\0'), source_.held().size()));
      }
      if (source_.held().empty() && !output_waits_) {
        if (source_.fill()) continue;
        if (between_members_) return 0;
        fail(ErrorCode::bad_key, name_, "{}", kCutShort);
      }
      if (between_members_) restart();
      const Step step = unpack(source_.held(), reinterpret_cast<u8*>(to), size);
      if (step.error != nullptr)
        fail(ErrorCode::bad_key, name_, "cannot unpack it: {}", step.error);
      source_.consume(step.taken);
      between_members_ = step.member_ended;
      output_waits_ = step.made == size && !step.member_ended;
      if (step.made != 0) return step.made;
    }
  }

  bool ready(int milliseconds) final { return output_waits_ || source_.ready(milliseconds); }

 private:
  virtual void restart() = 0;
  virtual Step unpack(std::string_view from, u8* to, size_t size) = 0;

  Lookahead& source_;
  fs::path name_;
  bool between_members_ = true;
  bool output_waits_ = false;
};

class Gzip final : public Archive {
 public:
  using Archive::Archive;
  ~Gzip() override { inflateEnd(&state_); }

 private:
  void restart() override {
    constexpr int kGzipWrapper = 16;
    if (inflateReset(&state_) != Z_OK) inflateInit2(&state_, MAX_WBITS + kGzipWrapper);
  }

  Step unpack(std::string_view from, u8* to, size_t size) override {
    state_.next_in = reinterpret_cast<const u8*>(from.data());
    state_.avail_in = from.size();
    state_.next_out = to;
    state_.avail_out = size;
    const int status = inflate(&state_, Z_NO_FLUSH);
    const bool fine = status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
    return {from.size() - state_.avail_in, size - state_.avail_out, status == Z_STREAM_END,
            fine ? nullptr : zError(status)};
  }

  z_stream state_{};
};

class Zstd final : public Archive {
 public:
  using Archive::Archive;
  ~Zstd() override { ZSTD_freeDCtx(state_); }

 private:
  void restart() override { ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, kMostWindowBits); }

  Step unpack(std::string_view from, u8* to, size_t size) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to, size, 0};
    const size_t status = ZSTD_decompressStream(state_, &out, &in);
    return {in.pos, out.pos, status == 0,
            ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

  ZSTD_DCtx* state_ = ZSTD_createDCtx();
};

class Xz final : public Archive {
 public:
  using Archive::Archive;
  ~Xz() override { lzma_end(&state_); }

 private:
  void restart() override {
    if (lzma_stream_decoder(&state_, u64{1} << kMostWindowBits, 0) != LZMA_OK)
      throw std::bad_alloc();
  }

  Step unpack(std::string_view from, u8* to, size_t size) override {
    state_.next_in = reinterpret_cast<const u8*>(from.data());
    state_.avail_in = from.size();
    state_.next_out = to;
    state_.avail_out = size;
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    const bool fine = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    const char* const error = status == LZMA_MEMLIMIT_ERROR
                                  ? "it needs over 128 MiB; pipe it through xz -d"
                                  : "data error";
    return {from.size() - state_.avail_in, size - state_.avail_out, status == LZMA_STREAM_END,
            fine ? nullptr : error};
  }

  lzma_stream state_ = LZMA_STREAM_INIT;
};

class Bzip2 final : public Archive {
 public:
  using Archive::Archive;
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void restart() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Step unpack(std::string_view from, u8* to, size_t size) override {
    state_.next_in = const_cast<char*>(from.data());
    state_.avail_in = from.size();
    state_.next_out = reinterpret_cast<char*>(to);
    state_.avail_out = size;
    const int status = BZ2_bzDecompress(&state_);
    return {from.size() - state_.avail_in, size - state_.avail_out, status == BZ_STREAM_END,
            status == BZ_OK || status == BZ_STREAM_END ? nullptr : "data error"};
  }

  bz_stream state_{};
};

// Whether it starts with the magic, in which "?" stands for any one of `choices`.
bool starts_like(Lookahead& source, std::string magic, std::string_view choices) {
  char& open = magic[magic.find('?')];
  return std::ranges::any_of(choices, [&](char choice) {
    open = choice;
    return source.starts_with(magic);
  });
}

}  // namespace

std::unique_ptr<Stream> open_archive(Lookahead& source, const fs::path& name) {
  if (source.starts_with("\x1f\x8b\x08"sv)) return std::make_unique<Gzip>(source, name);
  if (source.starts_with("\xfd"
                         "7zXZ\0"sv))
    return std::make_unique<Xz>(source, name);
  // A skippable frame may come first.
  if (source.starts_with("\x28\xb5\x2f\xfd"sv) ||
      starts_like(source, "?*M\x18", "PQRSTUVWXYZ[\\]^_"))
    return std::make_unique<Zstd>(source, name);
  if (starts_like(source, "BZh?1AY&SY", "123456789") ||
      starts_like(source, "BZh?\x17rE8P\x90", "123456789"))
    return std::make_unique<Bzip2>(source, name);
  if (source.starts_with("PK\3\4"sv)) return open_zip(source, name);
  return nullptr;
}

}  // namespace bitsieve
