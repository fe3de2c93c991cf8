#include "batch.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

namespace bitsieve::python {
namespace {

template <class Signed>
Keys integers_of(const void* data, std::size_t count, bool is_signed) {
  if (is_signed) return Keys::integers(std::span(static_cast<const Signed*>(data), count));
  return Keys::integers(std::span(static_cast<const std::make_unsigned_t<Signed>*>(data), count));
}

// Python numbers go as integers while all of them fit 64 signed bits, and else as text, which is
// the same key.
void take_list(nb::handle container, const Taker& taker) {
  // The tuple keeps the items alive while other threads may change the list.
  const auto items = nb::steal<nb::tuple>(PySequence_Tuple(container.ptr()));
  if (!items.is_valid()) throw nb::python_error();
  std::vector<std::string_view> texts;
  std::vector<std::int64_t> numbers;
  std::vector<std::size_t> places;
  std::vector<nb::object> spares;
  const auto as_text = [&](nb::handle number) {
    texts.emplace_back(nb::borrow<nb::str>(spares.emplace_back(nb::str(number))).c_str());
  };
  places.reserve(items.size());
  texts.reserve(items.size());
  numbers.reserve(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    PyObject* const item = PyTuple_GET_ITEM(items.ptr(), i);
    if (numbers.empty() && is_ascii_text(item)) {
      places.push_back(i);
      texts.emplace_back(ascii_text(item).data(), ascii_text(item).size());
      continue;
    }
    nb::object spare;
    const std::optional<Key> key = to_key(item, taker.rule, spare);
    if (!key) continue;
    places.push_back(i);
    const auto number = static_cast<std::int64_t>(key->bits());
    if (!key->is_text() && texts.empty()) {
      numbers.push_back(number);
      continue;
    }
    for (const std::int64_t earlier : numbers) as_text(nb::int_(earlier));
    numbers.clear();
    if (key->is_text()) {
      texts.push_back(key->text());
      if (spare.is_valid()) spares.push_back(std::move(spare));
    } else {
      as_text(nb::int_(number));
    }
  }
  const nb::gil_scoped_release unlocked;
  taker.take({texts.empty() ? Keys(numbers) : Keys(texts), items.size(),
              places.size() == items.size() ? nullptr : places.data()});
}

// A raw digest may end in zeros, which an array of strings would take for padding.
bool holds_raw(const std::vector<std::string_view>& items, KeyRule rule) {
  return std::ranges::any_of(items, [rule](std::string_view item) {
    return is_raw(item, rule) &&
           std::ranges::any_of(item, [](char c) { return static_cast<unsigned char>(c) > '~'; });
  });
}

std::vector<std::string_view> fixed_bytes(const Py_buffer& view, std::size_t count, bool padded) {
  std::vector<std::string_view> texts(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view item(static_cast<const char*>(view.buf) + i * view.itemsize,
                                view.itemsize);
    texts[i] = padded ? item.substr(0, item.find_last_not_of('\0') + 1) : item;
  }
  return texts;
}

void take_buffer(nb::handle container, const Taker& taker) {
  Py_buffer view;
  if (PyObject_GetBuffer(container.ptr(), &view, PyBUF_FORMAT | PyBUF_C_CONTIGUOUS) != 0)
    throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  const std::string_view format = view.format;
  const char code = format.back();
  const bool native = format.find_first_of(">!") == std::string_view::npos;
  if (view.ndim != 1 || !native || format.find('T') != std::string_view::npos ||
      std::strchr("sxbhilqnBHILQNfd", code) == nullptr) {
    throw nb::type_error("an array of keys must have one dimension, and hold integers or strings");
  }
  const auto count = static_cast<std::size_t>(*view.shape);
  const nb::gil_scoped_release unlocked;
  if (code == 's' || code == 'x') {
    std::vector<std::string_view> texts = fixed_bytes(view, count, false);
    // NumPy pads its strings to the array's width with zeros, but not its raw items.
    if (code == 's' && !holds_raw(texts, taker.rule)) texts = fixed_bytes(view, count, true);
    return take_binary(std::move(texts), count, nullptr, taker);
  }
  if (code == 'f') return take_floats(std::span(static_cast<const float*>(view.buf), count), taker);
  if (code == 'd')
    return take_floats(std::span(static_cast<const double*>(view.buf), count), taker);
  taker.take({integers_at(view.buf, count, view.itemsize, code >= 'a'), count});
}

// Clears the answers of the nulls.
void mask(bool* hits, std::size_t count, Validity valid) {
  std::size_t i = 0;
  const auto mask_one = [&] {
    hits[i] &= (valid.bits[(valid.first + i) / 8] >> (valid.first + i) % 8 & 1) != 0;
  };
  for (; i < count && (valid.first + i) % 8 != 0; ++i) mask_one();
  for (; i + 8 <= count; i += 8) {
    // A byte for each bit.
    const std::uint64_t bits =
        valid.bits[(valid.first + i) / 8] * 0x0101010101010101U & 0x8040201008040201U;
    std::uint64_t some = 0;
    std::memcpy(&some, hits + i, 8);
    some &= (bits + 0x7f7f7f7f7f7f7f7f) >> 7;
    std::memcpy(hits + i, &some, 8);
  }
  for (; i < count; ++i) mask_one();
}

}  // namespace

Keys integers_at(const void* data, std::size_t count, std::size_t width, bool is_signed) {
  return width == 8   ? integers_of<std::int64_t>(data, count, is_signed)
         : width == 4 ? integers_of<std::int32_t>(data, count, is_signed)
         : width == 2 ? integers_of<std::int16_t>(data, count, is_signed)
                      : integers_of<std::int8_t>(data, count, is_signed);
}

void take_binary(std::vector<std::string_view> texts, std::size_t items, const std::size_t* places,
                 const Taker& taker) {
  std::string digits;
  if (taker.rule == KeyRule::hex || taker.rule == KeyRule::uuid) {
    std::size_t size = 0;
    for (const std::string_view text : texts) size += 2 * text.size();
    digits.resize(size);
    char* out = digits.data();
    for (std::string_view& text : texts) {
      if (!is_raw(text, taker.rule)) continue;
      write_hex(text, out);
      text = {out, 2 * text.size()};
      out += text.size();
    }
  }
  taker.take({texts, items, places});
}

template <class Float>
void take_floats(std::span<const Float> values, const Taker& taker) {
  // In pieces that stay in the cache, and are still worth several threads.
  constexpr std::size_t kPiece = 1 << 18;
  std::vector<std::int64_t> numbers;
  std::vector<std::uint8_t> valid;
  for (std::size_t at = 0; at < values.size(); at += kPiece) {
    const std::span some = values.subspan(at, std::min(kPiece, values.size() - at));
    numbers.resize(some.size());
    valid.assign(some.size() / 8 + 1, 0);
    for (std::size_t i = 0; i < some.size(); i += 8) {
      unsigned bits = 0;
      for (std::size_t j = i; j < std::min(i + 8, some.size()); ++j) {
        bits |= (std::isnan(some[j]) ? 0U : 1U) << j % 8;
        numbers[j] =
            whole_number(std::isnan(some[j]) ? 0 : some[j], std::numeric_limits<Float>::digits);
      }
      valid[i / 8] = bits;
    }
    if (taker.take_with_nulls && taker.take_with_nulls(numbers, {valid.data(), 0})) continue;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (std::isnan(some[i])) continue;
      numbers[places.size()] = numbers[i];
      places.push_back(i);
    }
    taker.take({std::span(numbers).first(places.size()), some.size(), places.data()});
  }
}

template void take_floats(std::span<const float> values, const Taker& taker);
template void take_floats(std::span<const double> values, const Taker& taker);

void each_batch(nb::handle container, const Taker& taker) {
  if (PyList_Check(container.ptr()) || PyTuple_Check(container.ptr()))
    return take_list(container, taker);
  if (!each_arrow_batch(container, taker)) take_buffer(container, taker);
}

nb::bytearray answer_each(nb::handle container, KeyRule rule, bool only_reads,
                          const std::function<void(const Keys&, Hits)>& answer) {
  nb::bytearray answers;
  std::size_t done = 0;
  const auto room_for = [&](std::size_t items) {
    const nb::gil_scoped_acquire locked;
    answers.resize(done + items);
    return static_cast<bool*>(answers.data()) + done;
  };
  Taker taker{rule, [&](const Batch& batch) {
                bool* const hits = room_for(batch.items);
                std::size_t keys = batch.keys.size();
                answer(batch.keys, {hits, keys});
                for (std::size_t item = batch.items; item != keys; --item)
                  hits[item - 1] = keys != 0 && batch.places[keys - 1] == item - 1 && hits[--keys];
                done += batch.items;
              }};
  if (only_reads) {
    taker.take_with_nulls = [&](const Keys& keys, Validity valid) {
      bool* const hits = room_for(keys.size());
      try {
        answer(keys, {hits, keys.size()});
      } catch (const Error& error) {
        if (error.code() == ErrorCode::bad_key) return false;
        throw;
      }
      mask(hits, keys.size(), valid);
      done += keys.size();
      return true;
    };
  }
  each_batch(container, taker);
  return answers;
}

}  // namespace bitsieve::python
