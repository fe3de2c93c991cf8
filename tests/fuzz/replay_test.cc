#include "fuzz/targets.h"
#include "support.h"

namespace bitsieve {
namespace {

TEST(Fuzz, TheCorpusStillPasses) {
  int targets = 0;
  for (const fs::path& folder : fs::directory_iterator(CORPUS_DIR)) {
    ++targets;
    EXPECT_FALSE(fs::is_empty(folder));
    for (const fs::path& input : fs::directory_iterator(folder)) {
      EXPECT_NO_THROW(fuzz(folder.filename().native(), read_file(input))) << input;
    }
  }
  EXPECT_EQ(targets, 12);
}

}  // namespace
}  // namespace bitsieve
