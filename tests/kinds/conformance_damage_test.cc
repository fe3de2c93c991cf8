// A damaged file gives the right answer or an error.
#include <fcntl.h>

#include "kinds/conformance.h"

namespace bitsieve {
namespace {

class Damage : public Conformance {
 protected:
  void SetUp() override {
    for (u64& key : asked_) key *= 61;
    write_file(dir_ / "except", "122\n");
    BuildOptions options = kIntegerKeys;
    options.except = Input{.files = {dir_ / "except"}};
    build(file_, std::span(asked_).first(600), shape(is_exact(GetParam()) ? 100'000 : 3000),
          options);
    whole_ = read_file(file_);
    right_ = answers(Filter::open(file_), asked_);
    bits_set_ = inspect(file_).bits_set;
  }

  static bool is_damage(std::optional<ErrorCode> code) {
    return code == ErrorCode::damaged || code == ErrorCode::not_a_filter;
  }

  void expect_caught(const std::string& what) {
    std::vector<u8> got = right_;
    const auto error = error_of([&] { got = answers(Filter::open(file_), asked_); });
    ASSERT_TRUE(got == right_ && (!error || is_damage(error))) << what;
    u64 bits = bits_set_;
    error_of([&] { bits = inspect(file_).bits_set; });
    ASSERT_EQ(bits, bits_set_) << what;
    ASSERT_TRUE(is_damage(error_of([&] { verify(file_, {.threads = 1}); }))) << what;
  }

  std::vector<u64> asked_ = sequence(0, 900);
  std::string whole_;
  std::vector<u8> right_;
  u64 bits_set_ = 0;
};

TEST_P(Damage, AFlippedBitIsCaught) {
  const File file = File::open(file_, O_RDWR);
  for (size_t at = 0; at < whole_.size() && !HasFatalFailure(); ++at) {
    // A bit of every byte that holds a field, and a sample of the rest.
    const bool field = at < 184 || at - 512 < 16 || at - 1024 < 56 || at - 4096 < 32;
    if (!field && at % 211 != 0) continue;
    const char flipped = static_cast<char>(whole_[at] ^ 1 << at * 5 % 8);
    file.write_at(at, &flipped, 1);
    expect_caught("byte " + std::to_string(at));
    file.write_at(at, &whole_[at], 1);
  }
}

TEST_P(Damage, AZeroedMovedOrMissingPageIsCaught) {
  for (size_t at = 0; at < whole_.size(); at += kPageBytes) {
    const std::string previous = whole_.substr(at - std::min(at, kPageBytes), kPageBytes);
    for (const std::string& page : {std::string(kPageBytes, '\0'), previous}) {
      if (page == whole_.substr(at, kPageBytes)) continue;
      write_file(file_, std::string(whole_).replace(at, kPageBytes, page));
      expect_caught("page at " + std::to_string(at));
    }
    for (const size_t size : {at, at + 1, at + kPageBytes - 1}) {
      write_file(file_, whole_.substr(0, size));
      expect_caught("cut at " + std::to_string(size));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Conformance, Damage, testing::ValuesIn(kinds()), kind_name);

}  // namespace

}  // namespace bitsieve
