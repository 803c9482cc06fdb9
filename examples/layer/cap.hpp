#pragma once

#include <cstddef>

// The most that one cudaMalloc may ask for.
inline constexpr std::size_t cap_bytes = std::size_t{512} << 20U;
