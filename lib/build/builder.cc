#include <bitsieve/builder.h>

#include <mutex>

#include "input/key_feed.h"
#include "kinds/describe.h"
#include "kinds/kind.h"
#include "labels/labeller.h"
#include "labels/list_names.h"

namespace bitsieve {
namespace {

// The header and segments of a file without keys.
Contents empty_contents(const BuildSpec& spec, bool for_plan) {
  require(!spec.labels, "<labels> needs lists, which only a build has");
  Contents contents{.header = spec.header, .annotations = spec.annotations};
  spec.kind->lay_out_empty(spec, for_plan, contents);
  return contents;
}

}  // namespace

class Builder::Impl {
 public:
  Impl(const fs::path& file, const Shape& shape, const BuildOptions& options, Output::Mode mode)
      : spec_(shape, options),
        budget_(resources_of(options), file),
        output_(file, budget_, mode),
        name_(output_.file().name()),
        in_memory_(mode == Output::Mode::memory) {
    output_.terms.set_rule(scheme().rule, options.key);
    require_replaceable(file, output_.terms);
    if (spec_.fixed) output_.require_space(spec_.fixed->table_bytes());
    exceptions_ = read_exceptions(scheme(), options.except, budget_);
    budget_.set_aside(exceptions_.memory() + (spec_.labels ? Labeller::kMemory : 0));
    collector_ = spec_.labels
                     ? spec_.kind->collect_lists(spec_, budget_, labeller_.emplace(budget_))
                     : spec_.kind->collect(spec_, budget_);
    output_.contents.annotations = spec_.annotations;
    output_.contents.header = spec_.header;
  }

  const KeyScheme& scheme() const { return spec_.scheme(); }

  Reading reading() const { return spec_.reading(); }
  unsigned threads() const { return budget_.threads; }

  // `feed` passes a caller's keys to its argument.
  template <class Feed>
  void add(Feed feed) {
    begin_call();
    require(!labeller_ || list_, "with <labels>, name a list before its keys");
    feed([this](unsigned thread, const KeyList& keys, const Reject& reject) {
      take(thread, list_.value_or(0), keys, reject);
    });
    usable_ = true;
  }

  InputStats add(const Input& input) {
    Scanner scanner(input, reading(), budget_);
    if (labeller_ && !list_) {
      add_lists(scanner);
    } else {
      add([&](const TakeKeys& take) { scanner.run({.batch = feed_batches(take)}); });
    }
    return scanner.stats();
  }

  void begin_list(std::string_view name) {
    begin_call();
    require(labeller_.has_value(), "only a build with <labels> has lists");
    list_ = labeller_->enlist(name);
    usable_ = true;
  }

  Info commit() {
    begin_call();
    if (labeller_) labeller_->rank_lists();
    collector_->write(output_, [&](u64 keys) { spec_.require_keys(name_, keys); });
    collector_ = nullptr;
    if (labeller_) labeller_->write(output_);
    output_.contents.exceptions =
        exceptions_.sorted_with(labeller_ ? ranked(allowed_) : std::move(allowed_));
    Info info = bitsieve::commit(output_);
    committed_ = true;
    return info;
  }

  std::vector<std::byte> bytes() const {
    require(in_memory_ && committed_, "only a builder in memory has bytes, once it has committed");
    std::vector<std::byte> all(output_.file().size());
    output_.file().read_exactly(0, all.data(), all.size());
    return all;
  }

 private:
  // The builder stays closed unless the call succeeds.
  void begin_call() {
    if (!std::exchange(usable_, false))
      fail(ErrorCode::invalid_argument, name_, "this builder has failed or has committed already");
  }

  void add_lists(Scanner& scanner) {
    begin_call();
    const std::vector<fs::path>& files = scanner.input().files;
    require(!files.empty(), "<labels> names each list after its file; give the files");
    std::vector<u16> lists;
    for (const std::string& name : list_names(files)) lists.push_back(labeller_->enlist(name));
    std::vector<u16> slots(scanner.slots());
    const Scanner::Supply read = scanner.until([](const Job&) { return false; }, false);
    size_t begun = 0;
    scanner.run({.supply =
                     [&](const Job& job, Chunk& chunk) {
                       if (!read(job, chunk)) return false;
                       begun += chunk.first ? 1 : 0;
                       slots[job.slot] = lists[begun - 1];
                       return true;
                     },
                 .batch =
                     [&](const Job& job, const Batch& batch) {
                       take(job.thread, slots[job.slot], batch.keys(), batch.rejecter());
                     }});
    usable_ = true;
  }

  // With each list's number in the file, in place of its arrival.
  ExceptionList ranked(const ExceptionList& allowed) const {
    ExceptionList result;
    for (size_t place = 0; place < allowed.bytes().size(); place = allowed.next(place)) {
      const std::string_view stored = allowed.at(place);
      result.append(exception_for_list(stored.substr(0, stored.find('\0')),
                                       labeller_->rank(load<u16>(stored.end() - 2))));
    }
    return result;
  }

  void take(unsigned thread, u16 owner, const KeyList& list, const Reject& reject) {
    check_cancel(budget_.cancel);
    if (!list.allowed().empty()) {
      const std::lock_guard lock(mutex_);
      for (const std::string_view name : list.allowed())
        allowed_.append(labeller_ ? exception_for_list(name, owner) : name);
    }
    collector_->begin_list(thread, owner);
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
  bool in_memory_;
  bool committed_ = false;
  Exceptions exceptions_;
  std::mutex mutex_;
  // By rules in the input. They keep no key out, since that would depend on the order.
  ExceptionList allowed_;
  std::optional<Labeller> labeller_;
  std::optional<u16> list_;  // That the caller has named.
  std::unique_ptr<Collector> collector_;
  bool usable_ = true;
};

Builder::Builder(const fs::path& file, const Shape& shape, const BuildOptions& options)
    : impl_(std::make_unique<Impl>(file, shape, options, Output::Mode::replace)) {}
Builder::Builder(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

Builder Builder::in_memory(const Shape& shape, const BuildOptions& options) {
  return Builder(std::make_unique<Impl>(fs::path(), shape, options, Output::Mode::memory));
}

std::vector<std::byte> Builder::bytes() const {
  return impl_->bytes();
}

KeyRule Builder::key_rule() const {
  return impl_->scheme().rule;
}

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

void Builder::begin_list(std::string_view name) {
  impl_->begin_list(name);
}

Info Builder::commit() {
  return impl_->commit();
}

Info create(const fs::path& file, const Shape& shape, const BuildOptions& options) {
  const Contents empty = empty_contents(BuildSpec(shape, options), false);
  const Budget budget(resources_of(options), file);
  Output output(file, budget, Output::Mode::create);
  output.contents.header = empty.header;
  output.contents.annotations = empty.annotations;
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
