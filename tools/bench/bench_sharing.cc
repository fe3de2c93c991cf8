// A reader beside a writer, and two writers beside one, on a file of 250 MB.
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

namespace bench {
namespace {

constexpr const char* kFile = "shared.bsf";
constexpr u64 kCapacity = 97'000'000;
constexpr u64 kBatch = 1 << 16;

void add_keys(bitsieve::Writer& writer, u64 first, u64 count) {
  std::vector<u64> keys(kBatch);
  for (u64 at = first; at < first + count; at += kBatch) {
    for (u64 i = 0; i < kBatch; ++i) keys[i] = key_of(at + i);
    writer.add(keys);
  }
}

// A writer process with one thread. It reports when it has touched every page, waits for the word
// to go, and reports again when it has added its keys.
class WriterProcess {
 public:
  WriterProcess(u64 first, u64 count) {
    if (::pipe(to_.data()) != 0 || ::pipe(from_.data()) != 0) throw std::runtime_error("no pipe");
    pid_ = ::fork();
    if (pid_ == 0) {
      auto writer = bitsieve::Writer::open(kFile, {.threads = 1});
      add_keys(writer, first, 16 * kBatch);
      send(from_[1]);
      receive(to_[0]);
      add_keys(writer, first + 16 * kBatch, count);
      send(from_[1]);
      receive(to_[0]);
      writer.close();
      ::_exit(0);
    }
    receive(from_[0]);
  }
  WriterProcess(const WriterProcess&) = delete;
  WriterProcess& operator=(const WriterProcess&) = delete;
  ~WriterProcess() {
    send(to_[1]);
    ::waitpid(pid_, nullptr, 0);
    for (const int fd : {to_[0], to_[1], from_[0], from_[1]}) ::close(fd);
  }

  void start() const { send(to_[1]); }
  void wait() const { receive(from_[0]); }

 private:
  static void send(int fd) { std::ignore = ::write(fd, "x", 1); }
  static void receive(int fd) {
    char byte = 0;
    std::ignore = ::read(fd, &byte, 1);
  }

  std::array<int, 2> to_{};
  std::array<int, 2> from_{};
  pid_t pid_;
};

void make_file(u64 held) {
  bitsieve::Builder builder(kFile, bitsieve::Bloom{kCapacity}, {.key = bitsieve::KeyRule::integer});
  each_block(held, [&](const std::vector<u64>& keys) { builder.add(keys); });
  builder.commit();
}

void reader_beside_writer() {
  constexpr u64 kHeld = 40'000'000;
  make_file(kHeld);
  const auto filter = bitsieve::Filter::open(kFile);
  const std::vector<u64> keys = queries_for(kHeld);
  const Hits hits;
  const auto pace = [&] { return race(kQueries, {[&] { filter.contains(keys, hits.all()); }})[0]; };
  const double alone = pace();
  const WriterProcess writer(2 * kHeld, 30'000'000);
  writer.start();
  const double beside = pace();
  writer.wait();
  hits.check();
  report("reader", {beside, alone});
}

void two_writers() {
  constexpr u64 kKeys = 256 * kBatch;
  const auto pace = [](u64 count) {
    make_file(1'000'000);
    std::vector<std::unique_ptr<WriterProcess>> writers;
    for (u64 i = 1; i <= count; ++i)
      writers.push_back(std::make_unique<WriterProcess>(i << 32, kKeys / count));
    return 1e9 / kKeys * seconds([&] {
             for (const auto& writer : writers) writer->start();
             for (const auto& writer : writers) writer->wait();
           });
  };
  std::array<double, 3> one{};
  std::array<double, 3> two{};
  for (std::size_t i = 0; i < one.size(); ++i) {
    one.at(i) = pace(1);
    two.at(i) = pace(2);
  }
  std::ranges::sort(one);
  std::ranges::sort(two);
  report("writers", {two[1], one[1]});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, [](const std::vector<std::string>&) {
    bench::reader_beside_writer();
    bench::two_writers();
  });
}
