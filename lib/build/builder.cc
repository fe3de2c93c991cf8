#include <bitsieve/builder.h>

#include "input/key_feed.h"
#include "input/wrong_rule.h"
#include "kinds/describe.h"
#include "kinds/kind.h"

namespace bitsieve {
namespace {

// The header and segments of a file without keys.
Contents empty_contents(const BuildSpec& spec, bool for_plan) {
  Contents contents{spec.header};
  spec.kind->lay_out_empty(spec, for_plan, contents);
  return contents;
}

}  // namespace

class Builder::Impl {
 public:
  Impl(const fs::path& file, const Shape& shape, const BuildOptions& options)
      : spec_(shape, options),
        budget_(resources_of(options), file),
        output_(file, budget_),
        name_(file) {
    output_.terms.set_rule(scheme().rule, options.key);
    require_replaceable(file, output_.terms);
    if (spec_.fixed) output_.require_space(spec_.fixed->table_bytes());
    exceptions_ = read_exceptions(scheme(), options.except, budget_);
    budget_.set_aside(exceptions_.memory());
    collector_ = spec_.kind->collect(spec_, budget_);
    output_.contents.header = spec_.header;
  }

  const KeyScheme& scheme() const { return spec_.scheme(); }

  unsigned threads() const { return budget_.threads; }

  // `feed` passes a caller's keys to its argument.
  template <class Feed>
  void add(bool texts, Feed feed) {
    begin_call();
    feed([&](unsigned thread, const KeyList& list, const Reject& reject) {
      if (spec_.rule_is_default && texts) look_for_wrong_rule(list, reject);
      take(thread, list, reject);
    });
    usable_ = true;
  }

  InputStats add(const Input& input) {
    begin_call();
    Scanner scanner(input, scheme(), budget_, {.take_ranges = !scheme().is_hashed()});
    scanner.run({.batch = [this](const Job& job, const Batch& batch) {
      if (spec_.rule_is_default) look_for_wrong_rule(batch);
      take(job.thread, batch.keys(), batch.rejecter());
    }});
    usable_ = true;
    return scanner.stats();
  }

  Info commit() {
    begin_call();
    collector_->write(output_, [&](u64 keys) { spec_.require_keys(name_, keys); });
    collector_ = nullptr;
    output_.contents.exceptions = exceptions_.sorted();
    return bitsieve::commit(output_);
  }

 private:
  // The builder stays closed unless the call succeeds.
  void begin_call() {
    if (!std::exchange(usable_, false))
      fail(ErrorCode::invalid_argument, name_, "this builder has failed or has committed already");
  }

  void take(unsigned thread, const KeyList& list, const Reject& reject) {
    Admission admission{exceptions_};
    if (!scheme().is_hashed())
      admission.make_room = [=, this](const Interval& values) {
        return collector_->make_room(thread, values);
      };
    const Admitted admitted(list, admission, reject);
    if (admitted.keys().size != 0) collector_->add(thread, admitted.keys());
    for (const Interval& values : admitted.ranges()) collector_->add_range(thread, values);
  }

  BuildSpec spec_;
  Budget budget_;
  Output output_;
  fs::path name_;
  Exceptions exceptions_;
  std::unique_ptr<Collector> collector_;
  bool usable_ = true;
};

Builder::Builder(const fs::path& file, const Shape& shape, const BuildOptions& options)
    : impl_(std::make_unique<Impl>(file, shape, options)) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

void Builder::add(Key key) {
  impl_->add(key.is_text(), [&](const TakeKeys& take) { feed_key(impl_->scheme(), key, take); });
}

void Builder::add(Keys keys) {
  impl_->add(!keys.holds_integers(), [&](const TakeKeys& take) {
    feed_keys(impl_->scheme(), keys, impl_->threads(), take);
  });
}

InputStats Builder::add(const Input& input) {
  return impl_->add(input);
}

void Builder::add_range(Key first, Key last) {
  impl_->add(false, [&](const TakeKeys& take) { feed_range(impl_->scheme(), first, last, take); });
}

Info Builder::commit() {
  return impl_->commit();
}

Info create(const fs::path& file, const Shape& shape, const BuildOptions& options) {
  const Contents empty = empty_contents(BuildSpec(shape, options), false);
  const Budget budget(resources_of(options), file);
  Output output(file, budget, Output::Mode::create);
  output.contents.header = empty.header;
  output.contents.exceptions =
      read_exceptions(empty.header.scheme, options.except, budget).sorted();
  for (const SegmentEntry& entry : empty.segments) output.begin_segment(entry, 0).finish();
  return commit(output);
}

Info plan(const Shape& shape, const BuildOptions& options) {
  const Contents empty = empty_contents(BuildSpec(shape, options), true);
  return describe_plan(empty.header, empty.segments);
}

}  // namespace bitsieve
