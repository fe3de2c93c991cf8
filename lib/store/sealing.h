// Giving changed pages new checksums. No writer may be changing them, and they must be on disk: a
// checksum must never get there before its page.
#pragma once

#include "store/store.h"

namespace bitsieve {

void seal_page(const Segment& segment, u64 number);
// Reads the whole table, and the pages that it marks open.
void seal_open_pages(const Store& store);
// Checks every page, seals those that have changed, and counts the keys and the cells again.
// `before_sealing` is called before each such page.
void seal_and_recount(const Store& store, const std::function<void()>& before_sealing);

}  // namespace bitsieve
