// The one-shot EVP interface would pull all of libcrypto's providers into a statically linked program.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace cts {
namespace {

class Digest {
 public:
  Digest() { SHA256_Init(&state_); }
  void add(std::string_view bytes) { SHA256_Update(&state_, bytes.data(), bytes.size()); }
  std::string finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256_Final(digest.data(), &state_);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  SHA256_CTX state_{};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return digest.finish();
}

std::string sha256_of_file(const fs::path& path) {
  const std::string action = "read " + path.string();
  const Descriptor file{checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), action)};
  Digest digest;
  std::array<char, 1U << 16U> block{};
  while (const auto count = checked(read(file.get(), block.data(), block.size()), action)) {
    digest.add({block.data(), static_cast<std::size_t>(count)});
  }
  return digest.finish();
}

}  // namespace cts
