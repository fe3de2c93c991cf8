// The C++ interface as a co-process. It reads a JSON object a line, and answers with one. Readers
// and writers stay open from call to call, until "close".
#include <bitsieve/bitsieve.h>

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

namespace bitsieve {
namespace {

using Json = nlohmann::json;

class Call {
 public:
  explicit Call(Json json) : json_(std::move(json)) {}

  std::string text(const char* name) const { return json_.at(name); }
  template <class T>
  std::optional<T> option(const char* name) const {
    return json_.contains(name) ? std::optional(json_[name].get<T>()) : std::nullopt;
  }
  Resources resources() const { return {json_.at("threads"), json_.value("memory", 0U)}; }
  Input input() const { return {.files = {text("input")}}; }

  // As a batch, or for a few of them, one by one.
  template <class Take>
  void each_key(Take take) const {
    const Json& keys = json_.at("keys");
    if (keys.size() == 1)
      return take(keys[0].is_string() ? Key(keys[0].get_ref<const std::string&>())
                                      : Key(keys[0].get<std::int64_t>()));
    if (keys.empty() || keys[0].is_string())
      return take(Keys(keys.get<std::vector<std::string>>()));
    take(Keys(keys.get<std::vector<std::int64_t>>()));
  }

 private:
  Json json_;
};

class Driver {
 public:
  Json run(const Call& call) {
    const std::string verb = call.text("verb");
    Json result = Json::array();
    if (verb == "kinds") {
      for (const Kind kind : kinds()) result.push_back(to_string(kind));
    } else if (verb == "rules") {
      for (const KeyRule rule : key_rules()) result.push_back(to_string(rule));
    } else if (verb == "close") {
      readers_.clear();
      for (auto& [name, writer] : std::exchange(writers_, {})) writer.close();
    } else if (verb == "sync") {
      for (auto& [name, writer] : writers_) writer.sync();
    } else if (verb == "build") {
      build(call);
    } else if (verb == "add" || verb == "remove") {
      change(call, verb == "remove");
    } else if (verb == "query") {
      call.each_key([&](const auto& keys) { result = answers(reader(call), keys); });
    } else if (verb == "dedup") {
      std::string printed;
      writer(call).dedup(call.input(), [&](std::string_view text) { printed += text; });
      result = printed;
    } else if (verb == "merge") {
      const auto inputs = call.option<std::vector<std::string>>("inputs").value();
      merge(call.text("file"), {inputs.begin(), inputs.end()},
            {parse_merge_op(call.text("op")), {}, call.resources()});
    } else {
      throw std::invalid_argument("no such verb: " + verb);
    }
    return result;
  }

 private:
  static Json answers(const Filter& filter, Key key) { return Json::array({filter.contains(key)}); }
  static Json answers(const Filter& filter, Keys keys) {
    std::vector<char> hits(keys.size());
    filter.contains(keys, {reinterpret_cast<bool*>(hits.data()), hits.size()});
    return std::vector<bool>(hits.begin(), hits.end());
  }

  static void build(const Call& call) {
    BuildOptions options{.key = parse_key_rule(call.text("key")),
                         .min_keys = 0,
                         .threads = call.resources().threads,
                         .memory = call.resources().memory};
    if (const auto file = call.option<std::string>("except_file"))
      options.except = {.files = {*file}};
    ShapeOptions shape{.fpr = call.option<double>("fpr"),
                       .capacity = call.option<std::uint64_t>("capacity"),
                       .range = call.option<std::string>("range"),
                       .like = call.option<std::string>("like")};
    if (!shape.like) shape.kind = parse_kind(call.text("kind"));
    Builder builder(call.text("file"), choose_shape(shape, options), options);
    call.each_key([&](const auto& keys) { builder.add(keys); });
    builder.commit();
  }

  void change(const Call& call, bool remove) {
    call.each_key(
        [&](const auto& keys) { remove ? writer(call).remove(keys) : writer(call).add(keys); });
  }

  const Filter& reader(const Call& call) {
    const std::string file = call.text("file");
    if (!readers_.contains(file))
      readers_.emplace(file, Filter::open(file, {.resources = call.resources()}));
    return readers_.at(file);
  }

  Writer& writer(const Call& call) {
    const std::string file = call.text("file");
    if (!writers_.contains(file)) writers_.emplace(file, Writer::open(file, call.resources()));
    return writers_.at(file);
  }

  std::map<std::string, Filter> readers_;
  std::map<std::string, Writer> writers_;
};

}  // namespace
}  // namespace bitsieve

int main() try {
  using bitsieve::Json;
  bitsieve::Driver driver;
  for (std::string line; std::getline(std::cin, line);) {
    Json reply;
    try {
      reply["result"] = driver.run(bitsieve::Call(Json::parse(line)));
    } catch (const bitsieve::Error& error) {
      reply["error"] = error.what();
    }
    std::cout << reply << std::endl;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
