// After two thousand records and waits, an event still orders a held write.
#include "cases/event/rounds.hpp"

namespace cts {
namespace {

const Case declaration{{.id = "event.many_rounds",
                        .needs = {Need::legacy_memory, Need::events},
                        .claims = {"event.wait"},
                        .roles = {{"producer", produce_after<2000>}, {"consumer", consume_after<2000>}},
                        .catches = {"hundredth_wait_ignored"}}};

}  // namespace
}  // namespace cts
