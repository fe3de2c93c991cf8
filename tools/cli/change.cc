#include "change.h"

#include "console.h"
#include "options.h"

namespace cli {

bitsieve::Writer open_writer(const std::filesystem::path& file,
                             const bitsieve::Resources& resources, bitsieve::Input& input) {
  // Opening can wait for others, and a signal that ends it leaves nothing half done.
  auto writer = bitsieve::Writer::open(file, resources);
  input.cancel = catch_interrupts();
  return writer;
}

int change_file(const Arguments& args, bool remove) {
  const std::filesystem::path file = args.operands(1).front();
  const bitsieve::Resources resources = Named(args).resources();
  bitsieve::Input input = input_from(args, 1);
  auto writer = open_writer(file, resources, input);
  const bitsieve::InputStats stats = remove ? writer.remove(input) : writer.add(input);
  writer.close();
  return after_input(input, stats);
}

}  // namespace cli
