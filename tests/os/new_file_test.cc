#include "os/new_file.h"
#include "support.h"

namespace bitsieve {
namespace {

TEST(Publishing, WorksWithoutUnnamedFilesAndLeavesNothing) {
  const Scratch dir;
  const auto with_text = [&](std::string_view text, auto publish) {
    NewFile file(dir / "f", /*allow_unnamed=*/false);
    file.file().write_at(0, text.data(), text.size());
    publish(file);
  };
  with_text("dropped", [](NewFile&) {});
  EXPECT_TRUE(fs::is_empty(dir / ""));
  with_text("first", [](NewFile& file) { EXPECT_TRUE(file.create()); });
  with_text("second", [](NewFile& file) { EXPECT_FALSE(file.create()); });
  EXPECT_EQ(read_file(dir / "f"), "first");
  with_text("third", [](NewFile& file) { file.replace(); });
  EXPECT_EQ(read_file(dir / "f"), "third");
  EXPECT_EQ(std::distance(fs::directory_iterator(dir / ""), {}), 1);
}

}  // namespace

}  // namespace bitsieve
