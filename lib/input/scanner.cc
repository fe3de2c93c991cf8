#include "input/scanner.h"

#include <algorithm>
#include <bit>

#include "base/message.h"

namespace bitsieve {
namespace {

struct Ended {};

}  // namespace

Scanner::Scanner(const Input& input, const Reading& reading, const Budget& budget)
    : input_(input), reading_(reading), budget_(budget), chunks_(slots()), reports_(slots()) {
  for (unsigned i = 0; i < budget.threads; ++i) parsers_.emplace_back(reading);
}

ChunkReader& Scanner::reader() {
  return reader_ ? *reader_ : reader_.emplace(input_, reading_, budget_.cancel);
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

Scanner::Supply Scanner::lines_of(std::span<const std::string> keys) const {
  const auto dialect =
      std::make_shared<const Dialect>(line_dialect(input_, reading_.scheme.rule, "(-e)"));
  std::string text;
  for (const std::string& key : keys) (text += key) += dialect->terminator();
  return [dialect, text = std::move(text)](const Job& job, Chunk& chunk) {
    if (job.number != 0) return false;
    chunk.size = text.copy(chunk.make_room(text.size()), text.size());
    chunk.dialect = dialect;
    chunk.first = true;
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
  if (exhausted_ && !stages.rehearsal) require_paths();
  return true;
}

void Scanner::require_paths() const {
  const size_t missing = std::countr_one(paths_found_);
  if (json_records_ == 0 || missing >= input_.json_fields.size()) return;
  fail(ErrorCode::bad_key,
       "no record has the field {}; check <json-field>, or leave it out to see the choices",
       quote(input_.json_fields[missing]));
}

void Scanner::account(const Chunk& chunk, ChunkReport& report) {
  const Dialect& dialect = *chunk.dialect;
  first_line_ = chunk.first ? dialect.lines_before_data + 1 : next_line_;
  if (chunk.overflow != nullptr)
    throw Error(ErrorCode::bad_key, dialect.name, first_line_,
                phrase("the record {}", chunk.overflow));
  std::ranges::stable_sort(report.bad, {}, &BadKey::offset);
  LineCounter lines(chunk, first_line_);
  for (const BadKey& bad : report.bad) {
    ++stats_.bad_keys;
    if (input_.skip_bad && !bad.fatal) continue;
    const auto error = [&] {
      return Error(ErrorCode::bad_key, dialect.name, lines.line_at(bad.offset),
                   phrase("{} {}", quote(bad.text), bad.fault));
    };
    if (bad.fatal || !reading_.only_reports() || !input_.report) throw error();
    input_.report(error().message(input_.spelling));
  }
  next_line_ = first_line_ + report.lines;
  json_records_ += report.json_records;
  paths_found_ |= report.paths_found;
  stats_.other_rules += report.other_rules;
  stats_.keys += report.keys;
}

}  // namespace bitsieve
