// For programs and language bindings that take options by name.
#pragma once

#include <bitsieve/merge.h>
#include <bitsieve/shape.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bitsieve {

// A front end gives each option's value by the command's name for it, such as "min-keys", or
// nothing if it is not set. This turns those into what the library takes.
class BITSIEVE_API NamedOptions {
 public:
  virtual std::optional<std::string> text(const std::string& name) const = 0;
  virtual std::optional<std::filesystem::path> path(const std::string& name) const;
  virtual std::optional<std::uint64_t> count(const std::string& name) const = 0;
  virtual std::optional<double> real(const std::string& name) const = 0;
  // Of one that may be given several times, such as "meta" with its "NAME=VALUE".
  virtual std::vector<std::string> texts(const std::string& /*name*/) const { return {}; }
  virtual std::function<void(const Progress&)> progress() const { return {}; }
  virtual const std::atomic<bool>* cancel() const { return nullptr; }
  virtual bool is_set(const std::string& name) const { return count(name).value_or(0) != 0; }

  Resources resources() const;
  BuildOptions build() const;
  ShapeOptions loose_shape() const;
  Shape shape() const { return choose_shape(loose_shape(), build()); }
  MergeOptions merge(std::string_view op) const;
  // Where the keys are in a record, without the files.
  Input input() const;

 protected:
  ~NamedOptions() = default;
};

}  // namespace bitsieve
