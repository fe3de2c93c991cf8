#include <bitsieve/slices.h>

#include "input/key_feed.h"
#include "kinds/describe.h"
#include "kinds/slice_file.h"
#include "spill/distinct.h"

namespace bitsieve {

std::size_t hash_keys(const BuildOptions& options, Keys keys, std::span<std::uint64_t> hashes) {
  require(hashes.size() >= keys.size(), "there must be room for a hash of each key");
  const BuildSpec spec(Bloom{}, options);
  const Exceptions exceptions = options.except ? read_exceptions(spec.scheme(), options.except,
                                                                 Budget(resources_of(options), {}))
                                               : Exceptions();
  auto out = hashes.begin();
  feed_keys(spec.reading(), keys, 1, [&](unsigned, const KeyList& list, const Reject& reject) {
    require(list.allowed().empty(),
            "a build in slices takes no allow rules; give their names as exceptions");
    out = std::ranges::copy(Admitted(list, {exceptions}, reject).keys().first(), out).out;
  });
  return out - hashes.begin();
}

class Slice::Impl {
 public:
  fs::path file;
  BuildSpec spec;
  Budget budget;
  Interval range;
  Partitioner hashes{budget,
                     {.first_key = static_cast<u64>(range.first),
                      .last_key = static_cast<u64>(range.last),
                      .memory = budget.of(share::kRecords)}};
};

Slice::Slice(const fs::path& file, const Shape& shape, const BuildOptions& options,
             std::uint32_t index, std::uint32_t slices)
    : impl_(new Impl{
          file, {shape, options}, {resources_of(options), file}, hashes_of(index, slices)}) {}

Slice::~Slice() = default;

void Slice::add(std::span<const std::uint64_t> hashes) {
  const auto belongs = [range = impl_->range](u64 hash) { return contains(range, hash); };
  require(std::ranges::all_of(hashes, belongs), "a hash was sent to the wrong slice");
  impl_->hashes.lane(0).add(hashes);
}

std::uint64_t Slice::distinct_keys() const {
  return count_distinct(impl_->hashes, impl_->budget, impl_->budget.of(share::kCounting));
}

std::uint64_t Slice::least_hash() const {
  return least_record(impl_->hashes);
}

void Slice::write(std::uint64_t keys_in_all_slices,
                  std::optional<std::uint64_t> least_hash_of_all) {
  Output output(impl_->file, impl_->budget);
  impl_->spec.kind->write_slice({impl_->spec, impl_->range, keys_in_all_slices, least_hash_of_all},
                                impl_->hashes, output);
  commit(output);
}

Info join_slices(const fs::path& file, const Shape& shape, const BuildOptions& options,
                 std::uint64_t keys, const std::vector<fs::path>& slices) {
  const BuildSpec spec(shape, options);
  require(!spec.labels, "a build in slices has no <labels>");
  spec.require_keys(file, keys);
  const Budget budget(resources_of(options), file);
  Output output(file, budget);
  output.terms.set_rule(spec.scheme().rule, options.key);
  output.contents.exceptions = read_exceptions(spec.scheme(), options.except, budget).sorted();
  output.contents.header = spec.header;
  output.contents.annotations = spec.annotations;
  spec.kind->join_slices(spec, keys, slices, output);
  return commit(output);
}

}  // namespace bitsieve
