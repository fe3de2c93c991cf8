// The whole C++ interface.
#pragma once

#include <bitsieve/builder.h>
#include <bitsieve/exact.h>
#include <bitsieve/filter.h>
#include <bitsieve/filter_set.h>
#include <bitsieve/interop.h>
#include <bitsieve/merge.h>
#include <bitsieve/options.h>
#include <bitsieve/slices.h>
#include <bitsieve/writer.h>
