#include "tickset/engine/io/byte_source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "arrow/buffer.h"
#include "arrow/io/compressed.h"
#include "arrow/io/file.h"
#include "arrow/util/compression.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/arrow_status.h"

namespace tickset::io {
namespace {

constexpr size_t kMagicBytes = 4;
constexpr std::chrono::milliseconds kStopCheckPeriod(20);

std::optional<arrow::Compression::type> CompressionOf(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return arrow::Compression::GZIP;
  if (start.starts_with("\x28\xb5\x2f\xfd")) return arrow::Compression::ZSTD;
  return std::nullopt;
}

}  // namespace

// Arrow takes a short read for the end, so this waits for all that is asked.
class ByteSource::Stream final : public arrow::io::InputStream {
 public:
  explicit Stream(ByteSource& source) : source_(source) {}

  // The codec must live as long as the stream that uses it, which owns this one.
  std::unique_ptr<arrow::util::Codec> codec;

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return position_; }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    int64_t filled = 0;
    while (filled < size) {
      const auto got = source_.ReadSome(size - filled, static_cast<char*>(out) + filled);
      if (!got.ok()) return arrow::Status::IOError(got.status().message());
      filled += *got;
      // A decompressor makes do with what has come, which keeps a live pipe moving.
      if (*got == 0 || codec != nullptr) break;
    }
    position_ += filled;
    return filled;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size));
    ARROW_ASSIGN_OR_RAISE(const int64_t filled, Read(size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(filled, /*shrink_to_fit=*/false));
    return buffer;
  }

 private:
  ByteSource& source_;
  int64_t position_ = 0;
};

absl::StatusOr<std::unique_ptr<ByteSource>> ByteSource::Open(const std::string& path,
                                                             const std::atomic<bool>& stop) {
  std::unique_ptr<ByteSource> raw(new ByteSource(stop));
  // Without O_NONBLOCK, opening a named pipe would wait for its writer where nothing can stop it.
  raw->descriptor_ =
      path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat about{};
  if (raw->descriptor_ < 0 || fstat(raw->descriptor_, &about) != 0) {
    return absl::ErrnoToStatus(errno, "cannot open it");
  }
  if (S_ISREG(about.st_mode)) raw->file_size_ = about.st_size;
  TICKSET_RETURN_IF_ERROR(raw->ReadStart());
  const auto compression = CompressionOf(raw->start_);
  if (!compression) return raw;

  std::unique_ptr<ByteSource> source(new ByteSource(stop));
  const auto stream = std::make_shared<Stream>(*raw);
  source->compressed_ = std::move(raw);
  TICKSET_ASSIGN_OR_RETURN(stream->codec, FromArrow(arrow::util::Codec::Create(*compression)));
  TICKSET_ASSIGN_OR_RETURN(source->decompressed_, FromArrow(arrow::io::CompressedInputStream::Make(
                                                      stream->codec.get(), stream)));
  TICKSET_RETURN_IF_ERROR(source->ReadStart());
  return source;
}

ByteSource::~ByteSource() {
  if (descriptor_ >= 0) close(descriptor_);
}

double ByteSource::progress() const {
  if (compressed_) return compressed_->progress();
  return file_size_ == 0 ? 0 : std::min(1.0, static_cast<double>(position_) / file_size_);
}

absl::Status ByteSource::ReadStart() {
  std::string start;
  for (bool more = true; more && start.size() < kMagicBytes;) {
    TICKSET_ASSIGN_OR_RETURN(more, Read(kMagicBytes - start.size(), start));
  }
  start_ = std::move(start);
  start_unread_ = start_.size();
  return absl::OkStatus();
}

absl::StatusOr<bool> ByteSource::Read(size_t limit, std::string& out) {
  const size_t before = out.size();
  out.resize(before + limit);
  const absl::StatusOr<size_t> got = ReadSome(limit, out.data() + before);
  out.resize(before + got.value_or(0));
  if (!got.ok()) return got.status();
  return *got > 0;
}

bool ByteSource::Ready(std::chrono::milliseconds patience) const {
  if (compressed_) return compressed_->Ready(patience);
  if (file_size_ > 0 || start_unread_ > 0) return true;
  pollfd input{.fd = descriptor_, .events = POLLIN};
  return poll(&input, 1, static_cast<int>(patience.count())) > 0;
}

absl::StatusOr<size_t> ByteSource::ReadSome(size_t limit, char* out) {
  if (start_unread_ > 0) {
    const size_t size = start_.copy(out, limit, start_.size() - start_unread_);
    start_unread_ -= size;
    return size;
  }
  if (decompressed_) return FromArrow(decompressed_->Read(static_cast<int64_t>(limit), out));
  while (!stop_) {
    if (!Ready(kStopCheckPeriod)) continue;
    const ssize_t size = read(descriptor_, out, limit);
    if (size >= 0) {
      position_ += size;
      return size;
    }
    if (errno != EINTR && errno != EAGAIN) return absl::ErrnoToStatus(errno, "cannot read it");
  }
  return absl::AbortedError("interrupted");
}

std::shared_ptr<arrow::io::InputStream> ByteSource::AsStream() {
  return std::make_shared<Stream>(*this);
}

absl::StatusOr<std::shared_ptr<arrow::io::RandomAccessFile>> ByteSource::AsFile() {
  if (file_size_ > 0) return FromArrow(arrow::io::ReadableFile::Open(dup(descriptor_)));
  const std::unique_ptr<FILE, int (*)(FILE*)> copy(std::tmpfile(), std::fclose);
  for (bool more = true; more;) {
    std::string bytes;
    TICKSET_ASSIGN_OR_RETURN(more, Read(1 << 16, bytes));
    if (!copy || std::fwrite(bytes.data(), 1, bytes.size(), copy.get()) != bytes.size() ||
        std::fflush(copy.get()) != 0) {
      return absl::ErrnoToStatus(errno, "cannot copy it to a temporary file");
    }
  }
  return FromArrow(arrow::io::ReadableFile::Open(dup(fileno(copy.get()))));
}

}  // namespace tickset::io
