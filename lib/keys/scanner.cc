#include "keys/scanner.h"

#include <algorithm>

#include "base/message.h"

namespace bitsieve {
namespace {

struct Ended {};

}  // namespace

Scanner::Scanner(const Input& input, const Design& design, const Budget& budget, Options options)
    : input_(input),
      rule_(design.rule),
      budget_(budget),
      options_(options),
      chunks_(slots()),
      reports_(slots()) {
  parsers_.reserve(budget.threads);
  for (unsigned i = 0; i < budget.threads; ++i) parsers_.emplace_back(design, options.take_ranges);
}

ChunkReader& Scanner::reader() {
  return reader_ ? *reader_ : reader_.emplace(input_, rule_);
}

bool Scanner::next_chunk(Chunk& chunk) {
  if (!reader().next(chunk)) return false;
  budget_.report("reading", reader().bytes_done(), reader().bytes_total());
  return true;
}

bool Scanner::run(const Stages& stages) {
  if (!stages.supply) reader();
  const Pipeline pipeline = {
      .claim =
          [&](const Job& job) {
            return stages.supply ? stages.supply(job, chunks_[job.slot])
                                 : next_chunk(chunks_[job.slot]);
          },
      .work =
          [&](const Job& job) {
            Chunk& chunk = chunks_[job.slot];
            chunk.load();
            if (stages.begin) stages.begin(job, chunk);
            parsers_[job.thread].parse(chunk, reports_[job.slot],
                                       [&](const Batch& batch) { stages.batch(job, batch); });
            if (stages.end) stages.end(job);
          },
      .finish =
          [&](const Job& job) {
            Chunk& chunk = chunks_[job.slot];
            if (!stages.rehearsal) account(chunk, reports_[job.slot]);
            if (stages.finish && !stages.finish(job, chunk)) throw Ended();
            if (chunk.is_long()) chunk.buffer = Buffer();
          },
      .interrupt =
          [&] {
            if (reader_) reader_->stop();
          },
      .is_large = [&](const Job& job) { return chunks_[job.slot].is_long(); },
  };
  try {
    run_pipeline(budget_.threads, pipeline);
  } catch (const Ended&) {
    return false;
  }
  return true;
}

void Scanner::account(const Chunk& chunk, ChunkReport& report) {
  const Dialect& dialect = *chunk.dialect;
  if (chunk.first) lines_ = dialect.lines_before_data;
  if (chunk.overflow != nullptr) {
    fail(ErrorCode::bad_key, dialect.name, ":", lines_ + 1, ": the record ", chunk.overflow);
  }
  std::ranges::stable_sort(report.bad, {}, &BadKey::offset);
  const std::string_view text = chunk.text();
  u64 line = lines_ + 1;
  size_t counted = 0;
  for (const BadKey& bad : report.bad) {
    ++stats_.bad_keys;
    if (input_.skip_bad && !bad.fatal) continue;
    for (; counted < bad.offset; ++counted) {
      const bool bare_cr =
          dialect.ends == LineEnds::lf_or_cr && text[counted] == '\r' && text[counted + 1] != '\n';
      line += text[counted] == dialect.terminator() || bare_cr ? 1 : 0;
    }
    const std::string message =
        concat(dialect.name, ":", line, ": ", quote(bad.text), " ", bad.fault);
    if (bad.fatal || !options_.go_on || !input_.report) throw Error(ErrorCode::bad_key, message);
    input_.report(message);
  }
  lines_ += report.lines;
  stats_.keys += report.keys;
}

}  // namespace bitsieve
