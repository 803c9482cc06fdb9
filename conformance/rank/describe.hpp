#pragma once

#include "base/files.hpp"

namespace cts {

// Writes the catalogue of the cases in this program. A case's summary is the comment that opens its file.
void write_catalogue(const fs::path& source_root, const fs::path& file);

}  // namespace cts
