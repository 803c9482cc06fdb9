// After more records and waits than 16 bits can count, an event still orders a held write.
#include "cases/event/rounds.hpp"

namespace cts {
namespace {

const Case declaration{{.id = "event.soak",
                        .needs = {Need::legacy_memory, Need::events},
                        .profile = Profile::full,
                        .claims = {"event.wait"},
                        .roles = {{"producer", produce_after<66000>}, {"consumer", consume_after<66000>}},
                        .catches = {"hundredth_wait_ignored"}}};

}  // namespace
}  // namespace cts
