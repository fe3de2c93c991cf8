#pragma once

#include <utility>

#include "base/numbers.h"

namespace bitsieve {

// Zeroed memory straight from the kernel. It costs nothing until it is touched and goes back at
// once, so the budget is what the process really holds.
class Buffer {
 public:
  enum class Use {
    sparse,  // Perhaps only parts of it are touched.
    dense,   // All of it is, so huge pages pay.
  };

  Buffer() = default;
  explicit Buffer(size_t size, Use use = Use::sparse);
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer();

  template <class T = u8>
  T* data() const {
    return static_cast<T*>(data_);
  }
  size_t size() const { return size_; }

  // Makes it at least this large, and keeps its contents.
  void reserve(size_t size, Use use = Use::sparse);

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace bitsieve
