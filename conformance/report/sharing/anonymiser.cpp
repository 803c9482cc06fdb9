#include "report/sharing/anonymiser.hpp"

#include <fmt/format.h>

#include <cctype>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cts {
namespace {

constexpr std::string_view uuid_shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool starts_with_uuid(std::string_view text) {
  const auto fits = [](char shape, unsigned char letter) {
    return shape == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  };
  return text.size() >= uuid_shape.size() && std::equal(uuid_shape.begin(), uuid_shape.end(), text.begin(), fits);
}

// Anyone may name a folder inside /dev/shm.
bool is_kernel_path(std::string_view path) {
  const bool is_device =
      path.starts_with("/dev/") && path.find('/', std::string_view{"/dev/"}.size()) == std::string::npos;
  return is_device || path.starts_with("/proc/") || path.starts_with("/sys/") ||
         contains(std::array<std::string_view, 5>{"/", "/dev", "/proc", "/sys", "/etc/ld.so.preload"}, path);
}

std::string without_own_paths(std::string text) {
  constexpr std::string_view before_a_path = " \t\n\"'`(=:,~";
  for (auto at = text.find('/'); at != std::string::npos; at = text.find('/', at + 1)) {
    if (at > 0 && before_a_path.find(text[at - 1]) == std::string::npos) continue;
    std::string path = text.substr(at, text.find_first_of(" \t\n\"'`):,;", at) - at);
    if (path.ends_with('.')) path.pop_back();
    if (!is_kernel_path(path)) text.replace(at, path.size(), "<path>");
  }
  return text;
}

std::string without_word(std::string text, const std::string& word) {
  constexpr std::string_view stand_in = "<name>";
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at > 0 && is_letter(at - 1)) || is_letter(at + word.size())) continue;
    text.replace(at, word.size(), stand_in);
    at += stand_in.size() - 1;
  }
  return text;
}

// By its usual name, with nothing but a version after it.
bool is_cuda_library(std::string_view file) {
  const std::string_view stem = file.substr(0, file.find_last_not_of("0123456789.") + 1);
  return stem == "libcudart.so" || stem == "libcuda.so";
}

bool is_longer(const std::string& one, const std::string& other) { return one.size() > other.size(); }

}  // namespace

Anonymiser::Anonymiser(std::vector<std::string> names) : names_(std::move(names)) {
  std::erase(names_, "");
  std::sort(names_.begin(), names_.end(), is_longer);
}

std::string Anonymiser::library(const std::string& path) {
  std::string file = fs::path{path}.filename();
  if (file.empty() || is_cuda_library(file) || file.starts_with("libipc-cts-")) return file;
  add_once(library_paths_, path);
  std::sort(library_paths_.begin(), library_paths_.end(), is_longer);
  return libraries_.emplace(file, fmt::format("layer-{}.so", libraries_.size() + 1)).first->second;
}

std::string Anonymiser::without_uuids(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!starts_with_uuid(std::string_view{text}.substr(at))) continue;
    const std::string number = fmt::format("unnamed-{}", uuids_.size() + 1);
    text.replace(at, uuid_shape.size(), uuids_.emplace(text.substr(at, uuid_shape.size()), number).first->second);
  }
  return text;
}

std::string Anonymiser::without_places(std::string text) {
  for (const auto& path : library_paths_) text = replaced(text, path, libraries_.at(fs::path{path}.filename()));
  return without_uuids(without_own_paths(std::move(text)));
}

std::string Anonymiser::without_names(const std::string& text) {
  std::string result = without_places(text);
  for (const auto& name : names_) result = without_word(std::move(result), name);
  return result;
}

}  // namespace cts
