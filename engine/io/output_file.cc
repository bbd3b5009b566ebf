#include "tickset/engine/io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/status_macros.h"

namespace tickset::io {

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Open(const std::string& path) {
  std::unique_ptr<OutputFile> file(new OutputFile);
  file->path_ = path;
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    file->path_ = "standard output";
    file->descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(old.st_mode)) {
    file->descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    std::error_code failure;
    const std::filesystem::path resolved = std::filesystem::canonical(path, failure);
    if (!failure) file->path_ = resolved;  // A symbolic link stays one.
    std::filesystem::path temporary = file->path_;
    temporary.replace_filename(absl::StrCat(".tickset-", getpid(), "-", std::random_device()()));
    file->descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file->descriptor_ < 0) return file->Failure();
    file->temporary_path_ = temporary;
    if (exists) fchmod(file->descriptor_, old.st_mode & 0777);
  }
  if (file->descriptor_ < 0) return file->Failure();
  return file;
}

absl::Status OutputFile::WriteWhole(const std::string& path, std::string_view bytes) {
  TICKSET_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, Open(path));
  TICKSET_RETURN_IF_ERROR(file->Write(bytes));
  return file->Commit();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

absl::Status OutputFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      return Failure();
    }
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Commit() {
  // Otherwise a crash could leave the new name on bytes that never reached the disk.
  if (!temporary_path_.empty() && fdatasync(descriptor_) != 0) return Failure();
  if (close(std::exchange(descriptor_, -1)) != 0) return Failure();
  if (!temporary_path_.empty() && rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    return Failure();
  }
  temporary_path_.clear();
  return absl::OkStatus();
}

absl::Status OutputFile::Failure() const {
  const int cause = errno;
  if (cause == EPIPE) return absl::CancelledError("the output was closed");
  return absl::ErrnoToStatus(cause, absl::StrCat("cannot write ", path_));
}

}  // namespace tickset::io
