#include "lookup/filter_set.h"

#include "base/pipeline.h"
#include "input/key_feed.h"

namespace bitsieve {
namespace {

// With more, they could use up the process's descriptors.
constexpr size_t kMostKeptOpen = 16;

void append_matches(const Catalog& catalog, const Keys& keys, Matches& matches) {
  Spellings spellings;
  Findings found;
  for (size_t at = 0; at < keys.size(); at += kBatchKeys) {
    const Keys batch = keys.slice(at, std::min(kBatchKeys, keys.size() - at));
    spellings.read(catalog, [&](KeyList& list) { list.read(batch); });
    // This throws, with the first file's reason.
    for (const u32 item : spellings.unfit())
      KeyList(catalog.spellings().front()).take(batch.slice(item, 1), true);
    found.clear();
    for (const Catalog::Group& group : catalog.groups())
      spellings.match(group.spelling, group.files, found);
    const size_t first = matches.offsets.size();
    found.by_item([&](size_t item, std::span<const Match> some) {
      matches.offsets.resize(first + item, matches.indices.size());
      catalog.append_names(some, matches.indices);
    });
    matches.offsets.resize(first + batch.size(), matches.indices.size());
  }
}

}  // namespace

FilterSet::Impl::Impl(const std::vector<fs::path>& paths, const OpenOptions& options)
    : paths_(paths) {
  require(!paths.empty(), "give at least one file");
  for (const fs::path& path : paths)
    files_.emplace_back(path, options, paths.size() <= kMostKeptOpen);
  catalog();
}

std::shared_ptr<const Catalog> FilterSet::Impl::catalog(bool at_once) const {
  std::vector<std::shared_ptr<const Store>> stores;
  stores.reserve(files_.size());
  for (const CurrentFile& file : files_) stores.push_back(file.store(at_once));
  std::unique_lock lock(lock_);
  std::shared_ptr<const Catalog> known = catalog_;
  lock.unlock();
  if (known && std::ranges::equal(stores, known->stores())) return known;
  auto fresh = std::make_shared<const Catalog>(std::move(stores), paths_);
  lock.lock();
  known = std::exchange(catalog_, fresh);
  lock.unlock();
  return fresh;
}

FilterSet FilterSet::open(const std::vector<fs::path>& files, const OpenOptions& options) {
  return FilterSet(std::make_shared<const Impl>(files, options));
}

std::vector<std::string> FilterSet::names() const {
  return *impl_->catalog()->names();
}

std::vector<KeyRule> FilterSet::key_rules() const {
  std::vector<KeyRule> rules;
  for (const CurrentFile& file : impl_->files()) rules.push_back(file.store()->scheme().rule);
  return rules;
}

void FilterSet::refresh() const {
  for (const CurrentFile& file : impl_->files()) file.refresh();
}

std::optional<Error> FilterSet::rejection() const {
  for (const CurrentFile& file : impl_->files()) {
    if (std::optional<Error> error = file.rejection()) return error;
  }
  return std::nullopt;
}

std::vector<std::string> FilterSet::which(Key key) const {
  const Matches matches = which(key.batch());
  std::vector<std::string> names;
  for (const u32 place : matches[0]) names.push_back((*matches.names)[place]);
  return names;
}

Matches FilterSet::which(Keys keys) const {
  const std::shared_ptr<const Catalog> catalog = impl_->catalog();
  Matches all{catalog->names()};
  const unsigned threads = impl_->resources().threads;
  if (threads <= 1 || keys.size() < 2 * kKeysPerJob) {
    append_matches(*catalog, keys, all);
    return all;
  }
  std::vector<Matches> parts(slots_for(threads));
  const auto work = [&](const Job& job) {
    const size_t at = job.number * kKeysPerJob;
    append_matches(*catalog, keys.slice(at, std::min(kKeysPerJob, keys.size() - at)),
                   parts[job.slot] = {});
  };
  run_jobs(threads, ceil_div(keys.size(), kKeysPerJob), work, [&](const Job& job) {
    const Matches& part = parts[job.slot];
    for (const u64 offset : std::span(part.offsets).subspan(1))
      all.offsets.push_back(all.indices.size() + offset);
    all.indices.insert(all.indices.end(), part.indices.begin(), part.indices.end());
  });
  return all;
}

}  // namespace bitsieve
