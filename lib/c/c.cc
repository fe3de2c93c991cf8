#include <bitsieve/bitsieve.h>
#include <bitsieve/c.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

struct bitsieve_filter {
  bitsieve::Filter it;
};
struct bitsieve_builder {
  bitsieve::Builder it;
  std::vector<std::byte> bytes = {};
};
struct bitsieve_writer {
  bitsieve::Writer it;
};

struct bitsieve_cancel {
  std::atomic<bool> it;
};
struct bitsieve_set {
  bitsieve::FilterSet it;
};
struct bitsieve_matches {
  bitsieve::Matches it;
};

namespace {

using bitsieve::Error;
using bitsieve::ErrorCode;

static_assert(BITSIEVE_NOT_A_FILTER == static_cast<int>(ErrorCode::not_a_filter));

// Programs that were compiled long ago rely on these.
static_assert(sizeof(bitsieve_options) == 280 && sizeof(bitsieve_info) == 304);

// Of a fixed size, so that keeping a message cannot fail.
thread_local std::array<char, 2048> last_error;

template <class Call>
bitsieve_status guarded(Call call) noexcept {
  try {
    call();
    return BITSIEVE_OK;
  } catch (const std::exception& error) {
    std::ignore = std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
    const auto* ours = dynamic_cast<const Error*>(&error);
    return ours != nullptr ? static_cast<bitsieve_status>(ours->code()) : BITSIEVE_IO;
  }
}

template <class T>
T* given(T* pointer) {
  if (pointer == nullptr) throw Error(ErrorCode::invalid_argument, "a required argument is NULL");
  return pointer;
}

// `*out` is NULL unless it succeeds.
template <class Handle, class Make>
bitsieve_status make_handle(Handle** out, Make make) noexcept {
  return guarded([&] {
    *given(out) = nullptr;
    *out = std::make_unique<Handle>(Handle{make()}).release();
  });
}

bitsieve::Keys to_keys(const bitsieve_keys& keys) {
  if (keys.u64 != nullptr || keys.count == 0) return std::span(keys.u64, keys.count);
  if (keys.i64 != nullptr) return std::span(keys.i64, keys.count);
  return {given(keys.bytes), std::span(given(keys.offsets), keys.count + 1)};
}

std::vector<std::filesystem::path> to_paths(const char* const* paths, size_t count) {
  std::vector<std::filesystem::path> all;
  for (const char* path : std::span(given(paths), count)) all.emplace_back(given(path));
  return all;
}

std::string_view to_text(const char* key, size_t size) {
  return {size != 0 ? given(key) : "", size};
}

// The value in the list that has the name, unless it is zero.
template <class T>
std::optional<T> named(const std::string& name,
                       std::initializer_list<std::pair<const char*, T>> list) {
  for (const auto& [each, value] : list) {
    if (name == each && value != T{}) return value;
  }
  return std::nullopt;
}

class Options final : public bitsieve::NamedOptions {
 public:
  explicit Options(const bitsieve_options* options)
      : o_(options != nullptr ? *options : bitsieve_options{}) {
    if (std::ranges::any_of(o_.reserved, std::identity()))
      throw Error(ErrorCode::unsupported,
                  "an option needs a newer release of Bitsieve, or the options were not zeroed");
  }

  const std::atomic<bool>* cancel() const override {
    return o_.cancel != nullptr ? &o_.cancel->it : nullptr;
  }

  std::optional<std::string> text(const std::string& name) const override {
    return named<const char*>(name, {{"kind", o_.kind},
                                     {"key", o_.key},
                                     {"range", o_.range},
                                     {"like", o_.like},
                                     {"hash", o_.hash},
                                     {"funnel", o_.funnel},
                                     {"temp-dir", o_.temp_dir}});
  }
  std::optional<uint64_t> count(const std::string& name) const override {
    if (name == "min-keys" && o_.min_keys == BITSIEVE_ALLOW_EMPTY) return 0;
    return named<uint64_t>(name, {{"capacity", o_.capacity},
                                  {"probes", o_.probes},
                                  {"seed", o_.seed},
                                  {"min-keys", o_.min_keys},
                                  {"min-count", o_.min_count},
                                  {"labels", o_.labels},
                                  {"threads", o_.threads},
                                  {"memory", o_.memory}});
  }
  std::vector<std::string> texts(const std::string& name) const override {
    std::vector<std::string> all;
    while (name == "meta" && o_.meta != nullptr && o_.meta[all.size()] != nullptr)
      all.emplace_back(o_.meta[all.size()]);
    return all;
  }
  std::optional<double> real(const std::string& name) const override {
    return named<double>(name, {{"fpr", o_.fpr}, {"bits-per-key", o_.bits_per_key}});
  }

 private:
  bitsieve_options o_;
};

}  // namespace

const char* bitsieve_last_error() {
  return last_error.data();
}

const char* bitsieve_version() {
  return bitsieve::version();
}

bitsieve_status bitsieve_cancel_new(bitsieve_cancel** cancel) {
  return guarded([&] { *given(cancel) = new bitsieve_cancel{false}; });
}

void bitsieve_cancel_set(bitsieve_cancel* cancel) {
  if (cancel != nullptr) cancel->it = true;
}

void bitsieve_cancel_free(bitsieve_cancel* cancel) {
  delete cancel;
}

bitsieve_status bitsieve_open(const char* path, bool follow, bitsieve_filter** filter) {
  return make_handle(filter,
                     [&] { return bitsieve::Filter::open(given(path), {.follow = follow}); });
}

bitsieve_status bitsieve_open_descriptor(int descriptor, uint64_t offset, uint64_t size,
                                         bitsieve_filter** filter) {
  return make_handle(filter, [&] { return bitsieve::Filter::open(descriptor, offset, size); });
}

bitsieve_status bitsieve_open_bytes(const void* bytes, size_t size, bitsieve_filter** filter) {
  return make_handle(filter, [&] {
    return bitsieve::Filter::from_bytes({static_cast<const std::byte*>(given(bytes)), size});
  });
}

bitsieve_status bitsieve_check_swap(const bitsieve_filter* filter, bool look) {
  return guarded([&] {
    if (look) given(filter)->it.refresh();
    if (const std::optional<Error> error = given(filter)->it.rejection()) throw Error(*error);
  });
}

bitsieve_status bitsieve_contains(const bitsieve_filter* filter, const char* key, size_t size,
                                  bool* hit) {
  return guarded([&] { *given(hit) = given(filter)->it.contains(to_text(key, size)); });
}

bitsieve_status bitsieve_contains_u64(const bitsieve_filter* filter, uint64_t key, bool* hit) {
  return guarded([&] { *given(hit) = given(filter)->it.contains(key); });
}

bitsieve_status bitsieve_contains_many(const bitsieve_filter* filter, bitsieve_keys keys,
                                       bool* hits) {
  return guarded([&] {
    given(filter)->it.contains(to_keys(keys), {keys.count != 0 ? given(hits) : hits, keys.count});
  });
}

bitsieve_status bitsieve_get_info(const bitsieve_filter* filter, bitsieve_info* info) {
  return guarded([&] {
    const bitsieve::Info found = given(filter)->it.info();
    *given(info) = {{},
                    {},
                    {},
                    {},
                    found.seed,
                    found.m,
                    found.k,
                    static_cast<unsigned>(found.segments.size()),
                    found.keys.value,
                    found.keys_accuracy == bitsieve::Accuracy::exact,
                    found.capacity,
                    found.fill,
                    found.fpr_target,
                    found.fpr_now,
                    found.file_bytes,
                    {},
                    static_cast<unsigned>(found.labels.size()),
                    {}};
    found.content_id.copy(info->content_id, sizeof info->content_id - 1);
    to_string(found.kind).copy(info->kind, sizeof info->kind - 1);
    to_string(found.key_rule).copy(info->key_rule, sizeof info->key_rule - 1);
    to_string(found.hash).copy(info->hash, sizeof info->hash - 1);
    to_string(found.state).copy(info->state, sizeof info->state - 1);
  });
}

void bitsieve_close(bitsieve_filter* filter) {
  delete filter;
}

bitsieve_status bitsieve_get_meta(const bitsieve_filter* filter, const char* name,
                                  const char** value) {
  return guarded([&] {
    thread_local std::map<std::string, std::string> notes;
    notes = given(filter)->it.info().meta;
    *given(value) = notes.contains(given(name)) ? notes[name].c_str() : nullptr;
  });
}

bitsieve_status bitsieve_open_many(const char* const* paths, size_t count, bool follow,
                                   bitsieve_set** set) {
  return make_handle(
      set, [&] { return bitsieve::FilterSet::open(to_paths(paths, count), {.follow = follow}); });
}

bitsieve_status bitsieve_which(const bitsieve_set* set, const char* key, size_t size,
                               bitsieve_matches** matches) {
  return make_handle(
      matches, [&] { return given(set)->it.which(bitsieve::Key(to_text(key, size)).batch()); });
}

bitsieve_status bitsieve_which_many(const bitsieve_set* set, bitsieve_keys keys,
                                    bitsieve_matches** matches) {
  return make_handle(matches, [&] { return given(set)->it.which(to_keys(keys)); });
}

const char* bitsieve_matches_name(const bitsieve_matches* matches, size_t key, size_t i) {
  if (matches == nullptr || key >= matches->it.offsets.size() - 1 || i >= matches->it[key].size())
    return nullptr;
  return (*matches->it.names)[matches->it[key][i]].c_str();
}

void bitsieve_matches_free(bitsieve_matches* matches) {
  delete matches;
}

void bitsieve_close_many(bitsieve_set* set) {
  delete set;
}

bitsieve_status bitsieve_builder_new(const char* path, const bitsieve_options* options,
                                     bitsieve_builder** builder) {
  return make_handle(builder, [&] {
    const Options named(options);
    return path != nullptr ? bitsieve::Builder(path, named.shape(), named.build())
                           : bitsieve::Builder::in_memory(named.shape(), named.build());
  });
}

bitsieve_status bitsieve_builder_begin_list(bitsieve_builder* builder, const char* name) {
  return guarded([&] { given(builder)->it.begin_list(given(name)); });
}

bitsieve_status bitsieve_builder_add(bitsieve_builder* builder, bitsieve_keys keys) {
  return guarded([&] { given(builder)->it.add(to_keys(keys)); });
}

bitsieve_status bitsieve_builder_commit(bitsieve_builder* builder) {
  return guarded([&] { given(builder)->it.commit(); });
}

bitsieve_status bitsieve_builder_bytes(bitsieve_builder* builder, const void** bytes,
                                       size_t* size) {
  return guarded([&] {
    if (given(builder)->bytes.empty()) builder->bytes = builder->it.bytes();
    *given(bytes) = builder->bytes.data();
    *given(size) = builder->bytes.size();
  });
}

void bitsieve_builder_free(bitsieve_builder* builder) {
  delete builder;
}

bitsieve_status bitsieve_create(const char* path, const bitsieve_options* options) {
  return guarded(
      [&] { bitsieve::create(given(path), Options(options).shape(), Options(options).build()); });
}

bitsieve_status bitsieve_writer_open(const char* path, const bitsieve_options* options,
                                     bitsieve_writer** writer) {
  return make_handle(
      writer, [&] { return bitsieve::Writer::open(given(path), Options(options).resources()); });
}

bitsieve_status bitsieve_writer_add(bitsieve_writer* writer, bitsieve_keys keys) {
  return guarded([&] { given(writer)->it.add(to_keys(keys)); });
}

bitsieve_status bitsieve_writer_add_new(bitsieve_writer* writer, const char* key, size_t size,
                                        bool* fresh) {
  return guarded([&] {
    bool& answer = *given(fresh);
    answer = given(writer)->it.add_new(to_text(key, size));
  });
}

bitsieve_status bitsieve_writer_add_new_many(bitsieve_writer* writer, bitsieve_keys keys,
                                             bool* fresh) {
  return guarded([&] {
    given(writer)->it.add_new(to_keys(keys), {keys.count != 0 ? given(fresh) : fresh, keys.count});
  });
}

bitsieve_status bitsieve_writer_remove(bitsieve_writer* writer, bitsieve_keys keys) {
  return guarded([&] { given(writer)->it.remove(to_keys(keys)); });
}

bitsieve_status bitsieve_writer_sync(bitsieve_writer* writer) {
  return guarded([&] { given(writer)->it.sync(); });
}

bitsieve_status bitsieve_writer_close(bitsieve_writer* writer) {
  const std::unique_ptr<bitsieve_writer> owned(writer);
  return guarded([&] {
    if (owned) owned->it.close();
  });
}

bitsieve_status bitsieve_merge(const char* out, const char* const* inputs, size_t count,
                               const char* op, const bitsieve_options* options) {
  return guarded([&] {
    bitsieve::merge(given(out), to_paths(inputs, count), Options(options).merge(given(op)));
  });
}

bitsieve_status bitsieve_verify(const char* path) {
  return bitsieve_verify_with(path, nullptr);
}

bitsieve_status bitsieve_verify_with(const char* path, const bitsieve_options* options) {
  return guarded([&] { bitsieve::verify(given(path), Options(options).resources()); });
}
