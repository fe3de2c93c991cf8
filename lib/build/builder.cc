#include <bitsieve/builder.h>

#include <mutex>

#include "input/key_feed.h"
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

  Reading reading() const { return spec_.reading(); }
  unsigned threads() const { return budget_.threads; }

  // `feed` passes a caller's keys to its argument.
  template <class Feed>
  void add(Feed feed) {
    begin_call();
    feed([this](unsigned thread, const KeyList& list, const Reject& reject) {
      take(thread, list, reject);
    });
    usable_ = true;
  }

  InputStats add(const Input& input) {
    Scanner scanner(input, reading(), budget_);
    add([&](const TakeKeys& take) { scanner.run({.batch = feed_batches(take)}); });
    return scanner.stats();
  }

  Info commit() {
    begin_call();
    collector_->write(output_, [&](u64 keys) { spec_.require_keys(name_, keys); });
    collector_ = nullptr;
    output_.contents.exceptions = exceptions_.sorted_with(std::move(allowed_));
    return bitsieve::commit(output_);
  }

 private:
  // The builder stays closed unless the call succeeds.
  void begin_call() {
    if (!std::exchange(usable_, false))
      fail(ErrorCode::invalid_argument, name_, "this builder has failed or has committed already");
  }

  void take(unsigned thread, const KeyList& list, const Reject& reject) {
    if (!list.allowed().empty()) {
      const std::lock_guard lock(mutex_);
      for (const std::string_view name : list.allowed()) allowed_.append(name);
    }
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
  std::mutex mutex_;
  // By rules in the input. They keep no key out, since that would depend on the order.
  ExceptionList allowed_;
  std::unique_ptr<Collector> collector_;
  bool usable_ = true;
};

Builder::Builder(const fs::path& file, const Shape& shape, const BuildOptions& options)
    : impl_(std::make_unique<Impl>(file, shape, options)) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

void Builder::add(Key key) {
  impl_->add([&](const TakeKeys& take) { feed_key(impl_->reading(), key, take); });
}

void Builder::add(Keys keys) {
  impl_->add(
      [&](const TakeKeys& take) { feed_keys(impl_->reading(), keys, impl_->threads(), take); });
}

InputStats Builder::add(const Input& input) {
  return impl_->add(input);
}

void Builder::add_range(Key first, Key last) {
  impl_->add([&](const TakeKeys& take) { feed_range(impl_->reading(), first, last, take); });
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
