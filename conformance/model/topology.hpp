// Reads the output of `nvidia-smi topo -m`, as people paste it.
#pragma once

#include "model/platform.hpp"

namespace cts {

// Such as PXB or NV18. The diagonal's X is not one.
bool is_link_label(std::string_view label);

// The links between GPUs, in nvidia-smi's order. `origin` names the text in errors.
Matrix<std::string> parse_topology(std::string_view text, std::string_view origin);

// At most 1 MiB.
Matrix<std::string> read_topology(const fs::path& path);

// Replaces the labels of the platform's links.
void relabel(Platform& platform, const Matrix<std::string>& links, std::string_view origin);

}  // namespace cts
