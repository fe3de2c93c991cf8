// The `counting` kind: the lines of the `bloom` kind, with four 4-bit counters in each.
#pragma once

#include "cells/editor.h"

namespace bitsieve {

std::unique_ptr<Editor> edit_counters(WritableStore& file);

}  // namespace bitsieve
