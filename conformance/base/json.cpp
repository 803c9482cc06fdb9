#include "base/json.hpp"

namespace cts {

std::string to_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string to_document(const Json& value) { return value.dump(1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json parse_json(std::string_view text) {
  constexpr int deepest = 32;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (letter == '\\') ++at;
    if (in_string) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > deepest) fail("JSON nested more than {} deep", deepest);
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    fail("{}", error.what());
  }
}

void require_known_format(std::int64_t format, int newest_format, std::string_view origin) {
  if (format < 1) fail("{}: has no valid format number", origin);
  if (format > newest_format) {
    fail("{}: has format {}, and this release reads up to {}; upgrade ipc-cts", origin, format, newest_format);
  }
}

Json read_stored_json(const fs::path& path, int newest_format) {
  const std::string text = read_text(path, 64 * mebibyte);
  Json json;
  try {
    json = parse_json(text);
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
  const bool numbered = json.contains("format") && json["format"].is_number_integer();
  require_known_format(numbered ? json["format"].get<std::int64_t>() : 0, newest_format, path.string());
  return json;
}

}  // namespace cts
