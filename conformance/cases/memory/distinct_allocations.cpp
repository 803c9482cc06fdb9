// Two allocations have different handles, and each handle opens its own.
#include "kit/memory.hpp"

namespace cts {
namespace {

void exporter(Rank& rank) {
  const Buffer one{block_bytes, rank.pattern("one")};
  const Buffer other{block_bytes, rank.pattern("other")};
  rank.check("handles_differ", "export.shares",
             that(!same_bytes(handle_of(one), handle_of(other)), "different handles", "the same handle"));
  offer("one", one);
  offer("other", other);
  rank.outlast();
}

void importer(Rank& rank) {
  const Mapping one{"one"};
  const Mapping other{"other"};
  rank.check("first_data", "open.maps", one.holds(rank.pattern("one")));
  rank.check("second_data", "open.maps", other.holds(rank.pattern("other")));
}

const Case declaration{{.id = "memory.distinct_allocations",
                        .needs = {Need::legacy_memory},
                        .claims = {"export.shares", "open.maps"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"old_handle_returns"}}};

}  // namespace
}  // namespace cts
