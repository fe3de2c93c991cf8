// The writers' protocol, within one process. These also run under ThreadSanitizer.
#include <fcntl.h>
#include <sys/wait.h>

#include <thread>

#include "support.h"

namespace bitsieve {
namespace {

class EveryMutableKind : public testing::TestWithParam<Shape> {
 protected:
  void SetUp() override { create(file_, GetParam(), kIntegerKeys); }

  Scratch dir_;
  fs::path file_ = dir_ / "f";
};

TEST_P(EveryMutableKind, APageCanBeCheckedAgainAfterASync) {
  Writer writer = Writer::open(file_);
  Writer idle = Writer::open(file_);
  for (u64 first = 0; first < 60'000; first += 20'000) {
    writer.add(sequence(first, 20'000));
    EXPECT_GT(verify(file_).unchecked_pages, 0U);
    writer.sync();
    EXPECT_EQ(verify(file_).unchecked_pages, 0U);
  }
  // The last page, whose sum can only rise.
  File::open(file_, O_RDWR).write_at(fs::file_size(file_) - 64, std::string(64, '\xff').data(), 64);
  EXPECT_EQ(error_of([&] { verify(file_); }), ErrorCode::damaged);
}

TEST_P(EveryMutableKind, SyncsAmongOthersChangesNeverLookLikeDamage) {
  std::array writers = {Writer::open(file_), Writer::open(file_)};
  std::atomic<u64> errors = 0;
  {
    const std::jthread checker([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        errors += error_of([&] { verify(file_, {.threads = 1}); }) ? 1 : 0;
    });
    std::vector<std::jthread> threads;
    for (u64 t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        for (u64 at = 0; at < 15'000; at += 50) {
          writers.at(t % 2).add(sequence(15'000 * t + at, 50));
          if (at % (500 + 250 * t) == 0) writers.at(t % 2).sync();
        }
      });
    }
    threads.clear();
  }
  EXPECT_EQ(errors, 0U);
  for (Writer& writer : writers) writer.sync();
  EXPECT_EQ(verify(file_).unchecked_pages, 0U);
  EXPECT_EQ(count_hits(Filter::open(file_), sequence(0, 60'000)), 60'000U);
}

INSTANTIATE_TEST_SUITE_P(Session, EveryMutableKind,
                         testing::Values(Bloom{99'999}, Classic{99'999}, Counting{99'999},
                                         Bitmap{"0..65535"}, Tally{"0..65535"}));

TEST(Session, KeepsOffTheStandardDescriptors) {
  const Scratch dir;
  const int saved = ::dup(STDERR_FILENO);
  ::close(STDERR_FILENO);
  std::vector<ssize_t> written;
  const auto log = [&] { written.push_back(::write(STDERR_FILENO, "a line for the log\n", 19)); };
  {
    Builder builder(dir / "f");
    builder.add("a");
    log();
    builder.commit();
    const Writer writer = Writer::open(dir / "f");
    const File temporary = File::temporary(dir / "");
    log();
  }
  ::dup2(saved, STDERR_FILENO);
  ::close(saved);
  EXPECT_EQ(written, (std::vector<ssize_t>{-1, -1}));
  EXPECT_EQ(verify(dir / "f").state, State::sealed);
}

TEST(Session, EndsWithItsProcessThoughAChildLivesOn) {
  const Scratch dir;
  create(dir / "f");
  std::array<int, 2> hold{};
  ASSERT_EQ(::pipe(hold.data()), 0);
  const pid_t writer = ::fork();
  if (writer == 0) {
    const Writer open = Writer::open(dir / "f");
    char byte = 0;
    if (::fork() == 0 && ::close(hold[1]) == 0) std::ignore = ::read(hold[0], &byte, 1);
    ::_exit(0);
  }
  ::waitpid(writer, nullptr, 0);
  for (int wait = 0; wait < 5000 && inspect(dir / "f").state == State::writing; ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(inspect(dir / "f").state, State::unclean);
  for (const int fd : hold) ::close(fd);
}

}  // namespace
}  // namespace bitsieve
