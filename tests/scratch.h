#pragma once

#include <unistd.h>

#include <fstream>
#include <sstream>
#include <string>

#include "os/file.h"

namespace bitsieve {

// A folder that goes away with this object.
class Scratch {
 public:
  Scratch() {
    std::string name = fs::temp_directory_path() / "bitsieve-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) fail_system(name, "create");
    folder_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  fs::path operator/(const std::string& name) const { return folder_ / name; }

 private:
  fs::path folder_;
};

inline std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

// As a new file, which spares it the flush that ext4 gives to one that is truncated.
inline void write_file(const fs::path& path, std::string_view bytes) {
  fs::remove(path);
  std::ofstream(path) << bytes;
}

}  // namespace bitsieve
