#include "text/candidates.h"

namespace bitsieve {

void Candidates::start(const Chunk& chunk, size_t first_open_segment) {
  records_.clear();
  for (std::vector<u64>& words : words_) words.clear();
  first_open_segment_ = first_open_segment;
  printer_.start(chunk);
}

void Candidates::take(const Editor& editor, const Batch& batch, const Test& test) {
  const Reject reject = batch.rejecter();
  const Admitted admitted(batch.keys(), editor.admission(), reject);
  std::array<bool, kBatchKeys> kept;
  std::array<bool, kBatchKeys> seen;
  test(admitted.keys(), seen.data());
  HashBuffer buffer;
  const HashedKeys absent = buffer.select(admitted.keys(), seen.data(), false);
  for (unsigned w = 0; w < hash_words(batch.keys().scheme()); ++w) {
    if (absent.words[w] == nullptr) {
      words_[w].insert(words_[w].end(), absent.size, 1);
    } else {
      words_[w].insert(words_[w].end(), absent.words[w], absent.words[w] + absent.size);
    }
  }
  for (size_t i = 0, key = 0; i < batch.keys().view().size; ++i)
    kept[i] = admitted.kept()[i] && !seen[key++];
  batch.keys().spread(kept.data());
  size_t count = records_.size();
  records_.resize(count + batch.records());
  for (size_t i = 0; i < batch.records(); ++i) {
    records_[count] = batch.record(i);
    count += kept[i] ? 1 : 0;
  }
  records_.resize(count);
}

void Candidates::drop_repeats(const KeyScheme& scheme) {
  flags_.reserve(records_.size() + 1);
  identities_.resize(records_.size());
  identify(scheme, keys(), identities_.data());
  seen_.reset(records_.size());
  seen_.insert(identities_, flags_.data<bool>());
  keep_where(true);
}

void Candidates::test_again(const Store& store) {
  for (const Segment* segment : store.segments().subspan(first_open_segment_)) {
    const HashedKeys all = keys();
    for (size_t at = 0; at < all.size; at += kBatchKeys) {
      segment->test(all.slice(at, std::min(kBatchKeys, all.size - at)), flags_.data<bool>() + at);
    }
    if (keep_where(false)) prepare();
  }
}

void Candidates::prepare() {
  printer_.clear();
  printer_.lines(records_);
}

HashedKeys Candidates::keys() const {
  HashedKeys all{records_.size()};
  for (size_t w = 0; w < words_.size(); ++w)
    all.words[w] = words_[w].empty() ? nullptr : words_[w].data();
  return all;
}

void Candidates::print(size_t first, size_t count, const Sink& out) {
  if (count != records_.size()) {
    printer_.clear();
    printer_.lines(std::span(records_).subspan(first, count));
  }
  printer_.print(out);
}

bool Candidates::keep_where(bool wanted) {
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

}  // namespace bitsieve
