#include "keys/host_name.h"

#include <idn2.h>

#include <memory>

#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

constexpr size_t kLongestName = 253;

Fault to_ascii(std::string_view& name, StringPool& pool) {
  if (name.size() > 4 * kLongestName || has(name, {"\0", 1})) return kNotName;
  char* converted = nullptr;
  const int status = idn2_to_ascii_8z(std::string(name).c_str(), &converted,
                                      IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
  const std::unique_ptr<char, void (*)(void*)> owner(converted, idn2_free);
  if (status == IDN2_ENCODING_ERROR)
    return "is not UTF-8[; name the file's encoding with <encoding>]";
  if (status != IDN2_OK)
    return "is no international name under IDNA2008; write it in its xn-- form";
  name = pool.copy(converted);
  return nullptr;
}

}  // namespace

Fault make_canonical(std::string_view& name, StringPool& pool) {
  if (const size_t colon = name.find(':'); colon != kNowhere) {
    if (Interval values; !has_any_of(name, " \t,;") && parse_addresses(name, values) == nullptr &&
                         values.first == values.last) {
      char* const text = pool.take(kLongestAddress);
      name = {text, format_address(values.first, text)};
      return nullptr;
    }
    if (!std::ranges::all_of(name.substr(colon + 1), is_digit)) return kNotName;
    name = name.substr(0, colon);
  }
  if (!cut_prefix(name, "*.")) cut_prefix(name, ".");
  if (!is_plain(name)) {
    if (const Fault fault = to_ascii(name, pool)) return fault;
  }
  if (name.size() > kLongestName + 1 || has_any_of(name, "\r\n")) return kNotName;
  char* const lower = pool.take(name.size());
  kernels().lower_ascii(name, lower);
  name = {lower, name.size()};
  if (!kernels().are_bare_names(name)) return kNotName;
  if (name.ends_with('.')) name.remove_suffix(1);
  for (std::string_view rest = name; rest.size() > kLongestLabel;) {
    if (cut_token(rest, ".").size() > kLongestLabel) return kNotName;
  }
  return name.size() <= kLongestName ? nullptr : kNotName;
}

}  // namespace bitsieve
