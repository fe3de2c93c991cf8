// Filters that have no file of their own.
#include <fcntl.h>

#include "os/buffer.h"
#include "support.h"

namespace bitsieve {
namespace {

std::vector<Shape> shapes() {
  return {Bloom{}, Static{}, Classic{}, Counting{}, Bitmap{}, Tally{}, Ranges{}};
}

TEST(InMemory, HoldsAndChecksWhatAFileWould) {
  const std::vector<u64> keys = sequence(40'000, 30'000);
  const std::vector<u64> asked = sequence(0, 100'000);
  const BuildOptions options{.key = KeyRule::integer, .meta = {{"a", "b"}}};
  for (const Shape& shape : shapes()) {
    const Scratch dir;
    const Info info = build(dir / "f", keys, shape, options);
    Builder builder = Builder::in_memory(shape, options);
    builder.add(keys);
    EXPECT_EQ(error_of([&] { return builder.bytes(); }), ErrorCode::invalid_argument);
    builder.commit();
    const std::vector<std::byte> bytes = builder.bytes();
    const std::string whole = read_file(dir / "f");
    ASSERT_EQ(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()), whole);
    const std::vector<u8> wanted = answers(Filter::open(dir / "f"), asked);
    for (const size_t offset : {0, 3, 512}) {
      const Buffer room(offset + whole.size());
      const std::span own(room.data<char>() + offset, whole.size());
      whole.copy(own.data(), own.size());
      write_file(dir / "bundle", std::string(offset, 'x') + whole + "more");
      const auto inside = [&](u64 size) {
        return Filter::open(File::open(dir / "bundle", O_RDONLY).descriptor(), offset, size);
      };
      for (const Filter& filter : {Filter::from_bytes(own), inside(own.size())}) {
        EXPECT_EQ(answers(filter, asked), wanted);
        EXPECT_EQ(filter.info().content_id, info.content_id);
        EXPECT_EQ(filter.info().meta, options.meta);
        if (is_exact(info.kind)) list(filter, {}, [](std::string_view) {});
      }
      EXPECT_EQ(std::string_view(own.data(), own.size()), whole);
      EXPECT_EQ(error_of([&] { return inside(own.size() - 1); }), ErrorCode::damaged);
      EXPECT_EQ(error_of([&] { return inside(own.size() + 5); }), ErrorCode::invalid_argument);
      own[2 * kPageBytes + 9] ^= 1;
      EXPECT_EQ(error_of([&] { answers(Filter::from_bytes(own), asked); }), ErrorCode::damaged);
    }
  }
  EXPECT_EQ(error_of([] { return Filter::from_bytes(std::span<const std::byte>()); }),
            ErrorCode::not_a_filter);
}

TEST(InMemory, ADescriptorNeverMissesAnAdd) {
  const Scratch dir;
  for (const Shape& shape : {Shape(Bloom{}), Shape(Ranges{})}) {
    const Info info = build(dir / "f", sequence(0, 9), shape, kIntegerKeys);
    const Filter filter =
        Filter::open(File::open(dir / "f", O_RDONLY).descriptor(), 0, info.file_bytes);
    Writer::open(dir / "f").add(sequence(100, 9000));
    const auto error = error_of([&] { EXPECT_TRUE(filter.contains(9099)); });
    EXPECT_EQ(error, is_exact(info.kind) ? std::optional(ErrorCode::refused) : std::nullopt);
  }
}

}  // namespace
}  // namespace bitsieve
