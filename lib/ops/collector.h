// The part of a build that differs by kind: how keys wait until the file is written.
#pragma once

#include <memory>

#include "keys/fault.h"
#include "ops/blueprint.h"
#include "store/output.h"

namespace bitsieve {

class Collector {
 public:
  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  // Each of these is called from all threads at once.

  // Why the file cannot hold these values, or null. Keys are admitted before they are added.
  virtual Fault admit(unsigned /*thread*/, const Interval& /*values*/) { return nullptr; }
  virtual void add(unsigned thread, const Digests& keys) = 0;
  virtual void add_range(unsigned /*thread*/, const Interval& /*values*/) {}

  // Sets the output's header and writes its segments. Before that takes long, it passes the number
  // of distinct keys to `approve`, which may throw.
  using Approve = std::function<void(u64 keys)>;
  virtual void write(Output& output, const Approve& approve) = 0;
};

// They collect in the budget's holding share. `blueprint` and `budget` outlive them.
std::unique_ptr<Collector> collect_hashes(const Blueprint& blueprint, const Budget& budget);
std::unique_ptr<Collector> collect_probes(const Blueprint& blueprint, const Budget& budget);
std::unique_ptr<Collector> collect_values(const Blueprint& blueprint, const Budget& budget);
std::unique_ptr<Collector> collect_ranges(const Blueprint& blueprint, const Budget& budget);

}  // namespace bitsieve
