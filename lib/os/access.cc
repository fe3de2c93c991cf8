#include "os/access.h"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>

#include "base/message.h"

namespace bitsieve {
namespace {

constexpr const char* kAccessList = "system.posix_acl_access";

}  // namespace

std::optional<std::string> attribute(const fs::path& path, const char* name) {
  if (::getxattr(path.c_str(), name, nullptr, 0) < 0) return std::nullopt;
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t size = ::getxattr(path.c_str(), name, value.data(), value.size());
  if (size < 0) fail_system(path, "examine");
  return value.substr(0, size);
}

bool set_attribute(const File& file, const char* name, std::string_view value) {
  return ::fsetxattr(file.descriptor(), name, value.data(), value.size(), 0) == 0;
}

void copy_access(const fs::path& old, const File& file) {
  struct stat status {};
  if (::stat(old.c_str(), &status) != 0) return;
  const int fd = file.descriptor();
  const std::optional<std::string> list = attribute(old, kAccessList);
  // Only root may give a file away; its members can still keep its group.
  if (::fchown(fd, status.st_uid, status.st_gid) != 0 && ::fchown(fd, -1, status.st_gid) != 0 &&
      file.status().st_gid != status.st_gid &&
      (list || (status.st_mode >> 3 & 7) != (status.st_mode & 7))) {
    fail(ErrorCode::refused, old,
         "not replaced: its group {} would lose its access to another; run this as a member of "
         "that group",
         status.st_gid);
  }
  // The folder may have given the new file a list of its own.
  if (!list) ::fremovexattr(fd, kAccessList);
  if (::fchmod(fd, status.st_mode & 0777) != 0) fail_system(old, "keep its mode");
  for (const char* name : {kAccessList, "system.nfs4_acl", "security.selinux"}) {
    const std::optional<std::string> value = attribute(old, name);
    if (value && value != attribute(file.own_path(), name) && !set_attribute(file, name, *value))
      fail_system(old, phrase("keep its {}", name));
  }
}

}  // namespace bitsieve
