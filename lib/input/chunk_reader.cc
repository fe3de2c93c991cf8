#include "input/chunk_reader.h"

#include <unistd.h>

#include <array>

#include "base/message.h"
#include "input/guard.h"
#include "input/json_cutter.h"
#include "input/sample.h"
#include "input/table.h"
#include "keys/ascii.h"

namespace bitsieve {
namespace {

// The length of the longest start of `text` that is whole lines.
size_t whole_lines(std::string_view text, const Dialect& dialect) {
  const auto* found =
      static_cast<const char*>(::memrchr(text.data(), dialect.terminator(), text.size()));
  if (found != nullptr) return found - text.data() + 1;
  if (dialect.ends != LineEnds::lf_or_cr || text.empty()) return 0;
  // A CR at the very end may be half of a CRLF.
  found = static_cast<const char*>(::memrchr(text.data(), '\r', text.size() - 1));
  return found != nullptr ? found - text.data() + 1 : 0;
}

}  // namespace

char* Chunk::make_room(size_t bytes) {
  buffer.reserve(bytes + kTextPadding + 1);
  return buffer.data<char>();
}

void Chunk::load() {
  if (file) file->read_exactly(offset, make_room(size), size);
}

class ChunkReader::Source {
 public:
  Source(const Input& input, const Reading& reading, const fs::path& path,
         std::function<void()> check)
      : input_(input), reading_(reading), file_(path, std::move(check)), raw_(file_), text_(&raw_) {
    constexpr int kMostArchives = 3;
    const fs::path& name = file_.file()->name();
    for (int depth = 0; stack(open_archive(*text_, name)); ++depth) {
      if (depth == kMostArchives)
        fail(ErrorCode::bad_key, name, "this is packed over {} times; unpack it first",
             kMostArchives);
    }
    refuse_binary(*text_, name);
    if (reading.scheme.rule != KeyRule::bytes || names_a_part(input) || !input.encoding.empty())
      stack(open_decoder(*text_, name, input.encoding));
    dialect_ = std::make_shared<const Dialect>(read_dialect(input, reading, name, *text_));
    unjudged_ = dialect_->is_unjudged;
  }

  bool next(Chunk& chunk) {
    chunk.dialect = dialect_;
    chunk.first = std::exchange(first_, false);
    chunk.overflow = nullptr;
    chunk.file = nullptr;
    if (chunk.buffer.size() > 4 * kChunkBytes) chunk.buffer = Buffer();
    if (skip_ahead(chunk)) return true;
    if (!read(chunk)) return chunk.first;
    if (unjudged_) judge(chunk.text());
    return true;
  }

  bool ready(int milliseconds) { return ended_ || text_->ready(milliseconds); }
  u64 position() const { return file_.position(); }

 private:
  bool stack(std::unique_ptr<Stream> layer) {
    if (!layer) return false;
    auto lookahead = std::make_unique<Lookahead>(*layer);
    text_ = lookahead.get();
    layers_.push_back(std::move(layer));
    layers_.push_back(std::move(lookahead));
    return true;
  }

  // A writer that has sent a line and then a burst is no co-process.
  void judge(std::string_view text) {
    constexpr size_t kBurst = 4;
    const size_t lines = first_lines(text).size();
    if (lines < kBurst) return;
    unjudged_ = false;
    if (const std::optional<Error> error =
            diagnose(text.substr(0, 32 * kKiB), reading_, input_.skip_bad))
      throw error->about(dialect_->name);
  }

  // In a plain file, only the place of the cut is found here. The copying, which costs far more,
  // is left to the threads.
  bool skip_ahead(Chunk& chunk) {
    constexpr size_t kProbeBytes = 1024;
    if (!layers_.empty() || dialect_->form == Form::json_documents) return false;
    const u64 start = file_.position() - raw_.held().size() - carry_.size();
    if (start + kChunkBytes >= file_.size()) return false;
    std::array<char, kProbeBytes + kTextPadding> room{};
    const std::span probe(room.data(), kProbeBytes);
    const u64 probed = start + kChunkBytes - probe.size();
    file_.file()->read_exactly(probed, probe.data(), probe.size());
    const size_t cut = dialect_->form == Form::table
                           ? table_.find_sure_end(probe, dialect_->syntax())
                           : whole_lines({probe.data(), probe.size()}, *dialect_);
    if (cut == 0) return false;
    chunk.file = file_.file();
    chunk.offset = start;
    chunk.size = probed + cut - start;
    raw_.consume(raw_.held().size());
    carry_.clear();
    file_.seek(probed + cut);
    return true;
  }

  size_t whole_records(std::string_view text) {
    if (dialect_->form != Form::table || !has(text, "\"")) return whole_lines(text, *dialect_);
    if (text.ends_with('\r')) text.remove_suffix(1);
    return table_.scan(text, dialect_->syntax(), /*find_cells=*/false);
  }

  // Each of these two ends the chunk within its first `size` bytes, if it can. Up to `searched`,
  // they have been here before.
  void cut_records(Chunk& chunk, size_t size, size_t searched) {
    const char* const data = chunk.buffer.data<char>();
    if (whole_lines({data + searched, size - searched}, *dialect_) == 0) return;
    chunk.size = whole_records({data, size});
    if (chunk.size != 0) carry_.assign(data + chunk.size, size - chunk.size);
  }

  // Unless it is printed, a long document goes to the threads as many short ones.
  void cut_documents(Chunk& chunk, size_t size) {
    const std::string_view text(chunk.buffer.data<char>(), size);
    const size_t commas_from = reading_.prints_records() ? kMaxU64 : kChunkBytes - kPageBytes;
    for (size_t end = 0; (end = json_.next(text, commas_from)) != 0;) {
      chunk.size = end;
      if (text[end - 1] == ',') break;
    }
    if (chunk.size == 0) return;
    carry_ = text.substr(chunk.size);
    if (text[chunk.size - 1] == ',') {
      carry_.insert(0, json_.openers(text));
      const std::string closers = json_.closers();
      const size_t comma = chunk.size - 1;
      chunk.size =
          comma + closers.copy(chunk.make_room(comma + closers.size()) + comma, closers.size());
    }
    json_ = {};
  }

  void cut(Chunk& chunk, size_t size, size_t searched) {
    dialect_->form == Form::json_documents ? cut_documents(chunk, size)
                                           : cut_records(chunk, size, searched);
  }

  bool read(Chunk& chunk) {
    constexpr size_t kLeastRead = 16;
    size_t capacity = carry_.size() + kChunkBytes;
    size_t size = carry_.copy(chunk.make_room(capacity), carry_.size());
    carry_.clear();
    chunk.size = 0;
    for (size_t searched = 0; !ended_;) {
      char* const data = chunk.buffer.data<char>();
      const size_t got = text_->read(data + size, capacity - size);
      ended_ = got == 0;
      size += got;
      const bool full = capacity - size < kLeastRead;
      if (ended_ || !(full || !text_->ready(0))) continue;
      cut(chunk, size, std::exchange(searched, size - 1));
      if (chunk.size != 0) return true;
      if (size > kMaxRecordBytes + 1)
        return overflow(chunk, size, "is longer than the limit of 64 MiB");
      if (full) {
        // Little is read beyond its end. A table is searched from its start, so takes larger steps.
        capacity += std::max(kChunkBytes, dialect_->form == Form::table ? capacity / 16 : 0);
        capacity = std::min(capacity, kMaxRecordBytes + 2 * kLeastRead);
        chunk.make_room(capacity);
      }
    }
    if (size == 0) return false;
    char* const data = chunk.buffer.data<char>();
    if (data[size - 1] != dialect_->terminator()) data[size++] = dialect_->terminator();
    cut(chunk, size, 0);
    return chunk.size != 0 || overflow(chunk, size, "is JSON that is cut short");
  }

  bool overflow(Chunk& chunk, size_t size, Fault fault) {
    const std::string_view text(chunk.buffer.data<char>(), size);
    const bool in_quotes = dialect_->form == Form::table && has(text, "\n");
    chunk.overflow = in_quotes ? broken_quotes(text.substr(0, text.find('\n'))) : fault;
    ended_ = true;
    return true;
  }

  const Input& input_;
  const Reading& reading_;
  FileStream file_;
  Lookahead raw_;
  std::vector<std::unique_ptr<Stream>> layers_;
  Lookahead* text_;
  std::shared_ptr<const Dialect> dialect_;
  TableScan table_;
  JsonCutter json_;
  std::string carry_;  // The start of a record whose end has not been read.
  bool first_ = true;
  bool ended_ = false;
  bool unjudged_ = false;
};

ChunkReader::ChunkReader(const Input& input, const Reading& reading,
                         const std::atomic<bool>* cancel)
    : input_(input), reading_(reading), cancel_(cancel), paths_(input.files) {
  check_options(input, reading);
  if (paths_.empty()) paths_.emplace_back("-");
  bool all_regular = true;
  for (const fs::path& path : paths_) {
    struct stat status {};
    if (path == "-") {
      ::fstat(STDIN_FILENO, &status);
    } else if (::access(path.c_str(), R_OK) != 0 || ::stat(path.c_str(), &status) != 0) {
      fail_system(path, "open");
    }
    all_regular &= S_ISREG(status.st_mode);
    bytes_total_ += status.st_size;
  }
  if (!all_regular) bytes_total_ = 0;
}

ChunkReader::~ChunkReader() = default;

bool ChunkReader::next(Chunk& chunk) {
  const auto check = [this] {
    check_cancel(&stop_);
    check_cancel(input_.cancel);
    check_cancel(cancel_);
  };
  for (;;) {
    check();
    if (source_ && source_->next(chunk)) return true;
    bytes_before_ = bytes_done();
    source_ = nullptr;
    if (next_path_ == paths_.size()) return false;
    source_ = std::make_unique<Source>(input_, reading_, paths_[next_path_++], check);
  }
}

bool ChunkReader::ready(int milliseconds) {
  return !source_ || source_->ready(milliseconds);
}

u64 ChunkReader::bytes_done() const {
  return bytes_before_ + (source_ ? source_->position() : 0);
}

}  // namespace bitsieve
