#include "lookup/findings.h"

namespace bitsieve {

std::vector<u8> Findings::pack() const {
  std::vector<u8> bytes;
  const auto put = [&]<class T>(const std::vector<T>& list) {
    const size_t at = bytes.size();
    bytes.resize(at + 8 + std::span(list).size_bytes());
    store<u64>(&bytes[at], list.size());
    for (size_t i = 0; i < list.size(); ++i) store(&bytes[at + 8 + i * sizeof(T)], list[i]);
  };
  put(runs);
  put(items);
  put(sets);
  return bytes;
}

void Findings::unpack(std::span<const u8> bytes) {
  const auto get = [&]<class T>(std::vector<T>& list) {
    const u64 count = load<u64>(bytes.data());
    for (u64 i = 0; i < count; ++i) list.push_back(load<T>(&bytes[8 + i * sizeof(T)]));
    bytes = bytes.subspan(8 + count * sizeof(T));
  };
  get(runs);
  get(items);
  get(sets);
}

}  // namespace bitsieve
