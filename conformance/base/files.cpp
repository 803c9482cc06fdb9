#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstdlib>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cts {
namespace {

std::string from_utf16(const std::string& bytes, const fs::path& path) try {
  if (bytes.size() % 2 != 0) throw boost::locale::conv::conversion_error{};
  const auto load = bytes.front() == '\xFF' ? boost::endian::load_little_u16 : boost::endian::load_big_u16;
  std::u16string units;
  for (std::size_t at = 2; at < bytes.size(); at += 2)
    units += static_cast<char16_t>(load(reinterpret_cast<const unsigned char*>(&bytes[at])));
  return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
} catch (const boost::locale::conv::conversion_error&) {
  fail("{}: starts as UTF-16 but is damaged; save it as UTF-8", path.string());
}

}  // namespace

std::string read_bytes(const fs::path& path, std::size_t limit) {
  const std::string action = "read " + path.string();
  const Descriptor file{checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), action)};
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (const auto count = checked(read(file.get(), block.data(), block.size()), action)) {
    bytes.append(block.data(), static_cast<std::size_t>(count));
    if (bytes.size() > limit) fail("{}: larger than the limit of {} MiB", path.string(), limit / mebibyte);
  }
  return bytes;
}

std::string read_text(const fs::path& path, std::size_t limit) {
  std::string text = read_bytes(path, limit);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text, path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return replaced(replaced(text, "\r\n", "\n"), "\r", "\n");
}

std::optional<std::string> try_read(const fs::path& path, std::size_t limit) {
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::string bytes(limit, '\0');
  std::size_t size = 0;
  while (const auto count = read(file.get(), bytes.data() + size, limit - size)) {
    if (count < 0) return std::nullopt;
    size += static_cast<std::size_t>(count);
  }
  return bytes.substr(0, size);
}

bool can_be_read_again(const fs::path& path) {
  const auto is_below = [&](const char* start) { return path.string().starts_with(start); };
  return fs::is_regular_file(path) && !is_below("/dev/fd/") && !is_below("/dev/stdin") && !is_below("/proc/");
}

std::string read_tail(const fs::path& path, std::size_t limit) {
  return read_tail(Descriptor{open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)}, limit);
}

std::string read_tail(const Descriptor& file, std::size_t limit) {
  const auto size = static_cast<std::size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0));
  std::string bytes(std::min(size, limit), '\0');
  const auto count = pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(size - bytes.size()));
  return bytes.substr(0, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
}

void write_all(int descriptor, std::string_view bytes, std::string_view target) {
  while (!bytes.empty()) {
    const auto count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("cannot write {}: {}", target, system_message());
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

NewFile::NewFile(fs::path path)
    : path_(std::move(path)),
      partial_(path_.string() + ".partial"),
      file_(checked(open(partial_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666),
                    "write " + path_.string())) {}

NewFile::~NewFile() {
  if (file_.is_open()) unlink(partial_.c_str());
}

void NewFile::append(std::string_view bytes) const { write_all(file_.get(), bytes, path_.string()); }

void NewFile::commit() {
  checked(rename(partial_.c_str(), path_.c_str()), "write " + path_.string());
  file_.close();
}

void write_file(const fs::path& path, std::string_view bytes) {
  NewFile file{path};
  file.append(bytes);
  file.commit();
}

void sync_to_disk(const fs::path& path) {
  const Descriptor file{checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path.string())};
  if (fsync(file.get()) != 0 && errno != EINVAL) fail("cannot write {}: {}", path.string(), system_message());
}

std::string random_name() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("cannot create the folder {}: {}", path.string(), error.message());
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{folder, ignored}) entries.push_back(entry.path());
  std::ranges::sort(entries);
  return entries;
}

fs::path ScratchFolder::new_name() {
  const std::string named = environment("TMPDIR");
  const fs::path parent = named.empty() ? "/tmp" : named;
  if (access((parent / ".").c_str(), W_OK | X_OK) != 0) {
    fail("cannot keep temporary files in {}: {}. Set TMPDIR to a folder that you can write", parent.string(),
         system_message());
  }
  return parent / ("ipc-cts-" + random_name());
}

ScratchFolder::ScratchFolder(fs::path path) : path_(std::move(path)) {
  checked(mkdir(path_.c_str(), 0700), "create a folder in " + path_.parent_path().string());
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cts
