#include <gtest/gtest.h>

#include "input/table.h"

#include <array>
#include <random>
#include <set>

#include "simd/kernels.h"

namespace bitsieve {
namespace {

TEST(TableScan, ASureEndIsOneForAReaderFromTheStart) {
  constexpr std::array kPieces = {"a",    "bcd", ",", ",\"", "\",",  "\"",
                                  "\"\"", "\\",  " ", "\n",  "\r\n", "\r"};
  std::mt19937_64 random(1);
  std::string text;
  while (text.size() < 200'000) text += kPieces.at(random() % kPieces.size());
  const size_t size = text.size();
  text.append(kTextPadding, '"');
  for (const Quotes quotes : {Quotes::csv, Quotes::backslash, Quotes::none}) {
    const TableSyntax syntax{',', quotes, quotes != Quotes::backslash};
    TableScan scan;
    scan.scan({text.data(), size}, syntax);
    std::set<size_t> ends;
    for (const u32 cell : scan.record_ends()) ends.insert(scan.cell_ends()[cell] + 1);
    size_t found = 0;
    for (size_t from = 0; from + 200 < size; from += 7) {
      const size_t length = random() % 200;
      std::string piece = text.substr(from, length + kTextPadding);
      const size_t end = scan.find_sure_end({piece.data(), length}, syntax);
      ASSERT_TRUE(end == 0 || ends.contains(from + end)) << from;
      found += end != 0 ? 1 : 0;
    }
    EXPECT_GT(found, 10'000U);
  }
}

}  // namespace
}  // namespace bitsieve
