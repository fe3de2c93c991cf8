// Other encodings to UTF-8, by iconv.
#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "base/message.h"
#include "input/stream.h"
#include "keys/ascii.h"
#include "keys/fault.h"

namespace bitsieve {
namespace {

using namespace std::string_view_literals;

class Decoder final : public Stream {
 public:
  Decoder(Lookahead& source, fs::path name, std::string encoding)
      : source_(source),
        name_(std::move(name)),
        encoding_(std::move(encoding)),
        state_(::iconv_open("UTF-8", encoding_.c_str())) {
    require(reinterpret_cast<std::intptr_t>(state_) != -1,
            "unknown <encoding> {}; `iconv -l` lists them", quote(encoding_));
  }
  ~Decoder() override { ::iconv_close(state_); }

  size_t read(char* to, size_t size) override {
    for (;;) {
      char* from = const_cast<char*>(source_.held().data());
      size_t left = source_.held().size();
      char* out = to;
      size_t room = size;
      const bool invalid = ::iconv(state_, &from, &left, &out, &room) == kMaxU64 && errno == EILSEQ;
      lines_ += std::count(to, out, '\n');
      source_.consume(source_.held().size() - left);
      if (out != to) return out - to;
      if (invalid) reject();
      if (source_.fill()) continue;
      if (left != 0) reject();
      ::iconv(state_, nullptr, nullptr, &out, &room);  // Some encodings hold back a letter.
      return out - to;
    }
  }

  // A few bytes that are held may be only part of a character.
  bool ready(int milliseconds) override {
    return source_.held().size() > 3 || source_.source().ready(milliseconds);
  }

 private:
  [[noreturn]] void reject() const {
    throw Error(ErrorCode::bad_key, name_, lines_ + 1,
                phrase("the text is not valid {}[; name the file's encoding with <encoding>]",
                       printable(encoding_)));
  }

  Lookahead& source_;
  fs::path name_;
  std::string encoding_;
  iconv_t state_;
  u64 lines_ = 0;
};

}  // namespace

std::unique_ptr<Stream> open_decoder(Lookahead& source, const fs::path& name,
                                     std::string encoding) {
  // A byte-order mark is surer than an option that may be meant for the other inputs.
  if (source.starts_with(kMark)) return nullptr;
  if (source.starts_with("\xff\xfe\0\0"sv) || source.starts_with("\0\0\xfe\xff"sv)) {
    encoding = "UTF-32";
  } else if (source.starts_with("\xff\xfe"sv) || source.starts_with("\xfe\xff"sv)) {
    encoding = "UTF-16";
  }
  return encoding.empty() ? nullptr : std::make_unique<Decoder>(source, name, encoding);
}

}  // namespace bitsieve
