#include "support.h"

namespace bitsieve {
namespace {

template <class Call>
Error thrown_by(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return {ErrorCode::io, "nothing was thrown"};
}

TEST(Error, HoldsItsPlaceAndItsCureAsData) {
  const Scratch dir;
  write_file(dir / "in", "1\n<memory> [x] \1\n");
  const Error error = thrown_by(
      [&] { Builder(dir / "f", Bloom{}, kIntegerKeys).add(Input{.files = {dir / "in"}}); });
  EXPECT_EQ(error.code(), ErrorCode::bad_key);
  EXPECT_EQ(error.path(), dir / "in");
  EXPECT_EQ(error.line(), 2U);
  EXPECT_EQ(error.option(), "field");
  const std::string cause =
      (dir / "in").string() +
      R"(:2: "<memory> [x] \x01" is not an integer; write it in decimal or as 0x...)";
  EXPECT_EQ(error.what(), cause + ", or pick the key with `field`");
  EXPECT_EQ(error.message([](OptionUse option) { return "/" + std::string(option.name); }),
            cause + ", or pick the key with /field");
  EXPECT_EQ(error.message([](OptionUse) { return ""; }), cause);
}

TEST(Error, NamesTheCureAndNotTheCause) {
  const Error error = thrown_by([] { return plan(Bitmap{"0..9999999999999"}); });
  EXPECT_EQ(error.option(), "kind");
  EXPECT_TRUE(std::string(error.what()).ends_with("use `kind = ranges`")) << error.what();
  EXPECT_TRUE(error.path().empty());
  EXPECT_EQ(error.about("a").about("b").path(), "a");
}

}  // namespace

}  // namespace bitsieve
