#include "input/scanner.h"

#include <algorithm>

#include "base/message.h"

namespace bitsieve {
namespace {

struct Ended {};

}  // namespace

Scanner::Scanner(const Input& input, const KeyScheme& scheme, const Budget& budget, Options options)
    : input_(input),
      rule_(scheme.rule),
      budget_(budget),
      options_(options),
      chunks_(slots()),
      reports_(slots()) {
  for (unsigned i = 0; i < budget.threads; ++i) parsers_.emplace_back(scheme, options.take_ranges);
}

ChunkReader& Scanner::reader() {
  return reader_ ? *reader_ : reader_.emplace(input_, rule_);
}

bool Scanner::next_chunk(Chunk& chunk) {
  exhausted_ = !reader().next(chunk);
  if (exhausted_) return false;
  budget_.report("reading", reader().bytes_done(), reader().bytes_total());
  return true;
}

Scanner::Supply Scanner::until(std::function<bool(const Job&)> enough, bool or_pause) {
  reader();
  return [this, enough = std::move(enough), or_pause, bytes = u64{0}](const Job& job,
                                                                      Chunk& chunk) mutable {
    // A run that has many keys costs a pass over a file, so it outwaits the short pauses of a fast
    // pipe. One that has a few goes ahead at once.
    const auto milliseconds = static_cast<int>(std::min<u64>(500, bytes / (2 * kKiB)));
    if (job.number != 0 && (enough(job) || (or_pause && !reader().ready(milliseconds))))
      return false;
    if (!next_chunk(chunk)) return false;
    bytes += chunk.size;
    return true;
  };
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
  if (chunk.overflow != nullptr)
    throw Error(ErrorCode::bad_key, dialect.name, lines_ + 1,
                phrase("the record {}", chunk.overflow));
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
    const auto error = [&] {
      return Error(ErrorCode::bad_key, dialect.name, line,
                   phrase("{} {}", quote(bad.text), bad.fault));
    };
    if (bad.fatal || !options_.go_on || !input_.report) throw error();
    input_.report(error().message(input_.spelling));
  }
  lines_ += report.lines;
  stats_.keys += report.keys;
}

}  // namespace bitsieve
