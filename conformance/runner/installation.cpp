#include "runner/installation.hpp"

#include "base/text.hpp"
#include "build_facts.hpp"

namespace cts {

Installation::Installation()
    : root_(fs::read_symlink("/proc/self/exe").parent_path().parent_path()),
      cases_(read_catalogue(data("cases.json"))) {}

// In the build tree these are links, and a message should name the file that people edit.
fs::path Installation::data(std::string_view name) const {
  return fs::weakly_canonical(root_ / "share/ipc-cts" / name);
}

std::string Installation::program_hash() const {
  constexpr std::size_t limit = 1024 * mebibyte;
  return sha256(sha256(read_bytes("/proc/self/exe", limit)) + sha256(read_bytes(rank_program(), limit)));
}

Standard Installation::standard(const fs::path& named_file) const {
  Standard standard{read_claims(data("claims")), read_deviations(data("expected") / deviations_file_name)};
  if (!named_file.empty()) standard.file = read_expected(named_file, cases_, standard.deviations);
  return standard;
}

void Installation::match_file(Standard& standard, const Platform& platform) const {
  if (!standard.file) standard.file = find_expected(data("expected"), platform, cases_, standard.deviations);
}

std::string version() { return IPC_CTS_VERSION; }

}  // namespace cts
