// Whether a legal call that failed is the platform's fault: it must fail again when it is replayed here, and succeed on
// the reference simulator. What the replays showed is stored with the trace, since `judge` has no GPU.
#pragma once

#include "calls/script.hpp"
#include "features/trace/findings.hpp"
#include "results/storage/installation.hpp"

namespace cts::trace {

// Which of the job's calls came before it in the replay.
CTS_ENUM(Replayed, its_own_objects, all_sharing);

struct Retrial {
  std::string log{};
  Time time = 0;
  std::optional<Replayed> fails_after{};  // none if it was not seen to fail again
  std::optional<bool> are_peers{};        // if it was refused for want of that
  std::string otherwise{};                // what happened then
};

struct Retrials {
  Platform platform{};
  std::string sim{};
  std::string fault{};
  std::vector<Retrial> retrials{};

  // Null if the finding's call was not replayed.
  [[nodiscard]] const Retrial* of(const TraceFinding& finding, const TraceReport& report) const;
};

// Empty if the trace has none.
Retrials stored_retrials(const TraceFolder& folder);

// Replays the first few refusals that nothing explains, on the machine and with the fault that are asked for.
Retrials retry_refusals(TraceReport& report, const Plan& asked, const Installation& installation);
void store_retrials(const Retrials& retrials, const TraceFolder& folder);

void assign_blame(const Retrials& retrials, TraceReport& report);

// The legal calls that lead to the finding's, which ends it and is refused as in the trace. Throws Inexpressible.
script::Script script_of_refusal(const TraceFinding& finding, TraceReport& report, const Platform& platform,
                                 Replayed replayed);

}  // namespace cts::trace
