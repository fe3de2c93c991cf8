// Who may use a file, and the notes that it carries.
#pragma once

#include "os/file.h"

namespace bitsieve {

// Gives `file` the owner, mode, access control list and security label of the file at `old`, if
// there is one. Throws rather than let another group have the old group's access.
void copy_access(const fs::path& old, const File& file);

// An extended attribute. Nothing if the file or its filesystem has none of that name.
std::optional<std::string> attribute(const fs::path& path, const char* name);
// False, with errno, if it cannot be set.
bool set_attribute(const File& file, const char* name, std::string_view value);

}  // namespace bitsieve
