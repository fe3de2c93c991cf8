#include "ops/dedup.h"

#include "ops/printer.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

// The records of a chunk that may be new. The threads find them, so that little is left to do in
// turn, under the lock.
class alignas(kLineBytes) Candidates {
 public:
  // No dedup can still be filling a segment before `first_open_segment`.
  void start(const Chunk& chunk, size_t first_open_segment) {
    records_.clear();
    for (std::vector<u64>& words : words_) words.clear();
    first_open_segment_ = first_open_segment;
    text_.reserve(chunk.size + kTextPadding);
  }

  void take(LiveFile& file, const Batch& batch) {
    std::array<bool, kBatchKeys> kept;
    std::array<bool, kBatchKeys> hits;
    const Digests keys = file.admit(
        batch.keys(), [&](size_t item, Fault fault) { batch.reject(item, fault); }, kept.data());
    file.store().test(keys, hits.data());
    const Digests absent = own_digest_list().select(keys, hits.data(), false);
    for (unsigned w = 0; w < digest_words(file.design()); ++w) {
      if (absent.words[w] == nullptr) {
        words_[w].insert(words_[w].end(), absent.size, 1);
      } else {
        words_[w].insert(words_[w].end(), absent.words[w], absent.words[w] + absent.size);
      }
    }
    for (size_t i = 0, key = 0; i < batch.keys().view().size; ++i)
      kept[i] = kept[i] && !hits[key++];
    batch.keys().spread(kept.data());
    size_t count = records_.size();
    records_.resize(count + batch.records());
    for (size_t i = 0; i < batch.records(); ++i) {
      records_[count] = batch.record(i);
      count += kept[i] ? 1 : 0;
    }
    records_.resize(count);
  }

  // Drops the repeats within the chunk.
  void finish(const Design& design) {
    flags_.reserve(records_.size() + 1);
    identities_.resize(records_.size());
    identify(design, digests(), identities_.data());
    seen_.reset(records_.size());
    seen_.insert(identities_, flags_.data<bool>());
    keep_where(true);
    print();
  }

  // Drops those that have been added since.
  void test_again(const Store& store) {
    for (const Segment* segment : store.segments().subspan(first_open_segment_)) {
      const Digests keys = digests();
      for (size_t at = 0; at < keys.size; at += kBatchKeys) {
        segment->test(keys.slice(at, std::min(kBatchKeys, keys.size - at)),
                      flags_.data<bool>() + at);
      }
      if (keep_where(false)) print();
    }
  }

  Digests digests() const {
    Digests keys{records_.size()};
    for (size_t w = 0; w < words_.size(); ++w)
      keys.words[w] = words_[w].empty() ? nullptr : words_[w].data();
    return keys;
  }
  std::string_view text() const { return {text_.data<char>(), text_size_}; }

 private:
  // False if that is all of them.
  bool keep_where(bool wanted) {
    const bool* const flags = flags_.data<bool>();
    if (std::memchr(flags, wanted ? 0 : 1, records_.size()) == nullptr) return false;
    const auto sift = [=](auto& items) {
      size_t kept = 0;
      for (size_t i = 0; i < items.size(); ++i) {
        items[kept] = items[i];
        kept += flags[i] == wanted ? 1 : 0;
      }
      items.resize(kept);
    };
    sift(records_);
    for (std::vector<u64>& words : words_) sift(words);
    return true;
  }

  void print() {
    char* out = text_.data<char>();
    for (const std::string_view record : records_) out = copy_if(true, record, out);
    text_size_ = out - text_.data<char>();
  }

  std::vector<std::string_view> records_;
  std::array<std::vector<u64>, 3> words_;
  std::vector<u64> identities_;
  size_t first_open_segment_ = 0;
  NumberSet seen_;
  Buffer flags_;
  Buffer text_;
  size_t text_size_ = 0;
};

}  // namespace

InputStats dedup_lines(LiveFile& file, const Input& input, const Sink& out) {
  const Store& store = file.store();
  Scanner scanner(input, file.design(), store.budget(), {.go_on = true});
  std::vector<Candidates> slots(scanner.slots());
  HeaderEcho header;
  u64 printed = 0;
  std::atomic<size_t> first_open_segment = 0;
  scanner.run({
      .begin = [&](const Job& job,
                   const Chunk& chunk) { slots[job.slot].start(chunk, first_open_segment); },
      .batch = [&](const Job& job, const Batch& batch) { slots[job.slot].take(file, batch); },
      .end = [&](const Job& job) { slots[job.slot].finish(file.design()); },
      .finish =
          [&](const Job& job, const Chunk& chunk) {
            Candidates& fresh = slots[job.slot];
            header.before(chunk, out);
            if (fresh.digests().size == 0) return true;
            file.session().take_turn([&] {
              fresh.test_again(store);
              if (!fresh.text().empty()) out(fresh.text());
              file.add_new(fresh.digests());
              // Whoever has the next turn adds to the last segment of now, or to a later one.
              if (!is_exact(store.kind())) first_open_segment = store.segments().size() - 1;
            });
            printed += fresh.digests().size;
            return true;
          },
  });
  InputStats stats = scanner.stats();
  stats.selected = printed;
  return stats;
}

}  // namespace bitsieve
