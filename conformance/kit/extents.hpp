// The sizes and offsets at which copies tend to go wrong.
#pragma once

#include "kit/region.hpp"

namespace cts {

struct Extent {
  std::size_t size;
  std::size_t source_offset;
  std::size_t destination_offset;
};

// Holds any of the extents, with guards.
inline constexpr std::size_t extent_buffer_bytes = 2_MiB + 4_KiB;

// Nothing, one byte, odd sizes, and either side of a page, of a large page and of a block; aligned and not.
inline std::vector<Extent> awkward_extents() {
  std::vector<Extent> extents{{0, 0, 0}, {1, 0, 0}, {1, 3, 5}, {3, 1, 0}, {255, 0, 7}, {1001, 13, 13}};
  for (const std::size_t edge : {4_KiB, 64_KiB, 2_MiB}) {
    extents.insert(extents.end(), {{edge - 1, 0, 1}, {edge, 0, 0}, {edge + 1, 9, 2}});
  }
  return extents;
}

inline std::string label_of(const Extent& extent) {
  return std::to_string(extent.size) + " bytes from +" + std::to_string(extent.source_offset) + " to +" +
         std::to_string(extent.destination_offset);
}

// The part of a buffer that an extent uses, with a page's worth of guard behind it where there is room.
inline Region part_for(const Region& buffer, std::size_t offset, std::size_t size) {
  const std::size_t wanted = 2 * guard_bytes + offset + size + 4_KiB;
  return Region{buffer.base(), wanted < buffer.bytes() ? wanted : buffer.bytes(), buffer.gpu()}.window(offset, size);
}

inline Region source_part(const Region& buffer, const Extent& extent) {
  return part_for(buffer, extent.source_offset, extent.size);
}

inline Region destination_part(const Region& buffer, const Extent& extent) {
  return part_for(buffer, extent.destination_offset, extent.size);
}

inline Finding at_extent(const Extent& extent, Finding finding) {
  if (!finding.agrees) finding.detail += "; " + label_of(extent);
  return finding;
}

}  // namespace cts
