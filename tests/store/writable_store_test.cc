#include <fcntl.h>
#include <sys/wait.h>

#include "support.h"

namespace bitsieve {
namespace {

TEST(WritableStore, KeepsOffTheStandardDescriptors) {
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

TEST(WritableStore, EndsWithItsProcessThoughAChildLivesOn) {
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
