#include <bitsieve/builder.h>

#include "kinds/bitmap.h"
#include "kinds/bloom.h"
#include "ops/collector.h"
#include "ops/intake.h"
#include "store/describe.h"

namespace bitsieve {
namespace {

std::unique_ptr<Collector> make_collector(const Blueprint& blueprint, const Budget& budget) {
  const Kind kind = blueprint.header.design.kind;
  if (kind == Kind::ranges) return collect_ranges(blueprint, budget);
  if (kind == Kind::classic) return collect_probes(blueprint, budget);
  return is_exact(kind) ? collect_values(blueprint, budget) : collect_hashes(blueprint, budget);
}

// The header and segment of a file without keys.
Contents empty_contents(const Blueprint& blueprint, bool for_plan) {
  const Kind kind = blueprint.header.design.kind;
  Contents contents{blueprint.header};
  if (blueprint.range) contents.place(covering(kind, *blueprint.range));
  if (blueprint.fixed) contents.header = blueprint.header_for(contents.place(*blueprint.fixed));
  if (!contents.segments.empty()) return contents;
  if (for_plan || (kind != Kind::bloom && !is_exact(kind))) {
    fail(ErrorCode::invalid_argument,
         kind == Kind::ranges ? "a ranges file takes 32 bytes an interval, and needs no plan"
         : is_exact(kind)     ? "give the values to plan for with --range A..B"
                              : "give the number of keys with --capacity");
  }
  if (kind == Kind::bloom) {
    contents.header.fpr = blueprint.sizing.fpr.value_or(kDefaultFpr);
    const std::optional<SegmentEntry> first = next_bloom_segment(contents.header.fpr, {}, 0);
    if (!first)
      fail(ErrorCode::invalid_argument, "a rate so low leaves no room to grow; give --capacity");
    contents.place(*first);
  }
  return contents;
}

}  // namespace

class Builder::Impl {
 public:
  Impl(const fs::path& file, const Shape& shape, const BuildOptions& options)
      : blueprint_(shape, options),
        budget_(resources_of(options), file),
        output_(file, budget_),
        name_(file) {
    output_.terms.set_rule(design().rule, options.key);
    require_replaceable(file, output_.terms);
    if (blueprint_.fixed) output_.require_space(blueprint_.fixed->table_bytes(design().kind));
    exceptions_ = read_exceptions(design(), options, budget_);
    budget_.set_aside(exceptions_.memory());
    collector_ = make_collector(blueprint_, budget_);
  }

  const Design& design() const { return blueprint_.header.design; }

  // Runs one call, and closes the builder unless it succeeds.
  template <class Call>
  auto guarded(Call call) {
    if (!std::exchange(usable_, false)) {
      fail(ErrorCode::invalid_argument, name_,
           ": this builder has failed or has committed already");
    }
    auto result = call();
    usable_ = collector_ != nullptr;
    return result;
  }

  bool add(const Keys& keys) {
    feed_keys(design(), keys, budget_.threads,
              [&](unsigned thread, const KeyList& list, const Reject& reject) {
                if (blueprint_.rule_is_default && !keys.holds_integers())
                  look_for_wrong_rule(list, reject);
                take(thread, list, reject);
              });
    return true;
  }

  InputStats add(const Input& input) {
    Scanner scanner(input, design(), budget_, {.take_ranges = is_exact(design().kind)});
    scanner.run({.batch = [this, feed = feed_batches(take_)](const Job& job, const Batch& batch) {
      if (blueprint_.rule_is_default) look_for_wrong_rule(batch);
      feed(job, batch);
    }});
    return scanner.stats();
  }

  Info commit() {
    collector_->write(output_, [&](u64 keys) { blueprint_.require_keys(name_, keys); });
    collector_ = nullptr;
    output_.contents.exceptions = exceptions_.sorted();
    return output_.commit();
  }

 private:
  void take(unsigned thread, const KeyList& list, const Reject& reject) {
    const KeyView& keys = list.view();
    Digests digests = own_digest_list().digest(design(), keys);
    const bool admitted =
        keys.size == 0 || !is_exact(design().kind) ||
        (exceptions_.empty() && collector_->admit(thread, extremes(digests)) == nullptr);
    if (!admitted || !exceptions_.empty()) {
      std::array<bool, kBatchKeys> kept;
      for (size_t i = 0; i < keys.size; ++i) {
        kept[i] = !exceptions_.contains(keys, i);
        if (!kept[i] || admitted) continue;
        const Fault fault = collector_->admit(thread, {keys.value(i), keys.value(i)});
        if (fault != nullptr) reject(list.item_of(i), fault);
        kept[i] = fault == nullptr;
      }
      digests = own_digest_list().select(digests, kept.data(), true);
    }
    if (digests.size != 0) collector_->add(thread, digests);
    for (const RangeKey& range : list.ranges()) {
      const Fault fault = collector_->admit(thread, range.values);
      if (fault != nullptr) {
        reject(range.item, fault);
      } else {
        exceptions_.cut_out(range.values,
                            [&](const Interval& rest) { collector_->add_range(thread, rest); });
      }
    }
  }

  Blueprint blueprint_;
  Budget budget_;
  Output output_;
  fs::path name_;
  Exceptions exceptions_;
  std::unique_ptr<Collector> collector_;
  bool usable_ = true;
  TakeKeys take_ = [this](unsigned thread, const KeyList& list, const Reject& reject) {
    take(thread, list, reject);
  };
};

Builder::Builder(const fs::path& file, const Shape& shape, const BuildOptions& options)
    : impl_(std::make_unique<Impl>(file, shape, options)) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

void Builder::add(Key key) {
  impl_->guarded([&] { return impl_->add(sole_key(impl_->design(), key)); });
}

void Builder::add(Keys keys) {
  impl_->guarded([&] { return impl_->add(keys); });
}

InputStats Builder::add(const Input& input) {
  return impl_->guarded([&] { return impl_->add(input); });
}

void Builder::add_range(Key first, Key last) {
  impl_->guarded([&] { return impl_->add(Key(range_text(impl_->design(), first, last)).batch()); });
}

Info Builder::commit() {
  return impl_->guarded([&] { return impl_->commit(); });
}

Info create(const fs::path& file, const Shape& shape, const BuildOptions& options) {
  const Contents empty = empty_contents(Blueprint(shape, options), false);
  const Budget budget(resources_of(options), file);
  Output output(file, budget, Output::Mode::create);
  output.contents.header = empty.header;
  output.contents.exceptions = read_exceptions(empty.header.design, options, budget).sorted();
  for (const SegmentEntry& entry : empty.segments) output.begin_segment(entry, 0).finish();
  return output.commit();
}

Info plan(const Shape& shape, const BuildOptions& options) {
  const Contents empty = empty_contents(Blueprint(shape, options), true);
  return describe_plan(empty.header, empty.segments);
}

}  // namespace bitsieve
