// Cases that reach each status on purpose, to test the harness.
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "kit/limits.hpp"
#include "kit/ordering.hpp"
#include "kit/peers.hpp"
#include "kit/readings.hpp"

namespace cts {
namespace {

const std::string claim = "open.maps";

void agree(Rank& rank) { rank.check("agrees", claim, equal(1, 1)); }

void partner(Rank& rank) {
  rank.meet("first");
  rank.meet("second");
  agree(rank);
}

// Meets once, takes a step that the report must name, and misbehaves.
template <void (*misbehave)(Rank&)>
void culprit(Rank& rank) {
  rank.meet("first");
  CTS_MUST(cudaDeviceSynchronize());
  misbehave(rank);
  rank.meet("second");
}

template <void (*misbehave)(Rank&)>
Declaration beside_a_partner(const std::string& name) {
  return {.id = "harness." + name, .claims = {claim}, .roles = {{"partner", partner}, {"culprit", culprit<misbehave>}}};
}

Declaration alone(const std::string& name, void (*play)(Rank&)) {
  return {.id = "harness." + name, .claims = {claim}, .roles = {{"only", play}}};
}

template <int number>
void signal_self(Rank& /*rank*/) {
  std::signal(number, SIG_DFL);
  raise(number);
}

void spin(Rank& /*rank*/) {
  while (true) pause();
}

const Case passes{beside_a_partner<agree>("passes")};
const Case meets{{.id = "harness.meets",
                  .starts_uninitialised = true,
                  .claims = {claim},
                  .roles = {{"one", partner}, {"other", partner}}}};
const Case crashes{beside_a_partner<signal_self<SIGSEGV>>("crashes")};
const Case is_killed{beside_a_partner<signal_self<SIGKILL>>("is_killed")};
const Case stops{beside_a_partner<signal_self<SIGSTOP>>("stops")};
const Case never_arrives{beside_a_partner<spin>("never_arrives")};

void exit_early(Rank& /*rank*/) { _exit(0); }
const Case exits_early{beside_a_partner<exit_early>("exits_early")};

void meet_elsewhere(Rank& rank) { rank.meet("elsewhere"); }
const Case other_meeting{beside_a_partner<meet_elsewhere>("other_meeting")};

void make_bad_call(Rank& /*rank*/) { CTS_MUST(cudaSetDevice(99)); }
const Case is_blocked{beside_a_partner<make_bad_call>("is_blocked")};
const Case is_blocked_too{beside_a_partner<make_bad_call>("is_blocked_too")};

void call_unimplemented(Rank& /*rank*/) { cudaCtxResetPersistingL2Cache(); }
const Case unimplemented{beside_a_partner<call_unimplemented>("unimplemented")};

void hang_at_exit(Rank& /*rank*/) {
  std::atexit([] { spin(this_rank()); });
}
const Case hangs_at_exit{beside_a_partner<hang_at_exit>("hangs_at_exit")};

// Leaves a child and the driver's file behind it, and says when it has.
void linger(Rank& rank) {
  const Event event = offer_event("event");
  if (fork() == 0) spin(rank);
  std::printf("lingering %d\n", getpid());
  std::fflush(stdout);
  spin(rank);
}
const Case lingers{beside_a_partner<linger>("lingers")};

// As if a container's process of the same number had just made its file.
void find_name_taken(Rank& rank) {
  std::ostringstream path;
  path << "/dev/shm/cuda.shm." << std::hex << geteuid() << '.' << getpid() << ".1";
  std::ofstream{path.str()} << "theirs";
  const Event event = make_event();
  agree(rank);
}
const Case name_is_taken{alone("name_is_taken", find_name_taken)};

const Case returns_early{
    {.id = "harness.returns_early", .claims = {claim}, .roles = {{"partner", partner}, {"culprit", agree}}}};
const Case fails{alone("fails", [](Rank& rank) { rank.check("count", claim, equal(1, 2)); })};
const Case prints{alone("prints", [](Rank& rank) {
  std::puts("</pre><i>]]>\x1b\xff");
  rank.check("count", claim, equal(1, 2));
})};
const Case execs{alone("execs", [](Rank& rank) {
  rank.check("withheld", claim, equal(0, std::system("! ls -l /proc/$$/fd | grep ipc-cts-shared-state")));
})};
const Case checks_nothing{alone("checks_nothing", [](Rank& rank) { rank.observe("value", "1"); })};
const Case cites_another_claim{
    alone("cites_another_claim", [](Rank& rank) { rank.check("agrees", "open.counted", equal(1, 1)); })};
const Case gives_up{alone("gives_up", [](Rank& rank) { rank.give_up("no reading could be trusted"); })};
const Case runs_out_of_memory{alone("runs_out_of_memory", [](Rank& /*rank*/) { allocate(200'000_MiB); })};
const Case is_crowded{alone("is_crowded", [](Rank& /*rank*/) {
  std::vector<Allocation> others(65);
  std::ranges::generate(others, [] { return allocate(1024_MiB); });
  afford(whole_reach);
})};
const Case throws{alone("throws", [](Rank& rank) { rank.send_descriptor("x", "nobody", 0); })};
const Case observes{
    {.id = "harness.observes", .roles = {{"only", [](Rank& rank) { rank.observe("value", "seven"); }}}}};
const Case needs_peers{
    {.id = "harness.needs_peers", .needs = {Need::peers}, .claims = {claim}, .roles = {{"only", agree}}}};

// No call is to blame: the role itself dawdles.
void hold_too_long(Rank& rank) {
  const Stream stream;
  Latch latch;
  latch.hold(stream.get());
  becomes_true(2 * latch_patience, [&] { return CTS_POLL(cudaStreamQuery(stream.get())) == cudaSuccess; });
  rank.check("blocks", claim, stays_pending(stream.get()));
}
const Case latch_gives_up{alone("latch_gives_up", hold_too_long)};

void send_things(Rank& rank) {
  rank.send("number", 42);
  rank.send_descriptor("file", "receiver", STDOUT_FILENO);
  rank.may_end();
  _exit(7);
}

void receive_things(Rank& rank) {
  struct stat sent {};
  struct stat own {};
  fstat(rank.receive_descriptor("file").get(), &sent);
  fstat(STDOUT_FILENO, &own);
  rank.check("descriptor", claim, that(sent.st_ino == own.st_ino, "the same file", "another"));
  rank.check("number", claim, equal(42, rank.receive<int>("number")));
  rank.observe("ending", rank.await_end("sender"));
  rank.meet("without the dead");
}
const Case mailbox{
    {.id = "harness.mailbox", .claims = {claim}, .roles = {{"sender", send_things}, {"receiver", receive_things}}}};

// Reads once, straight after the open, which a private copy satisfies.
void read_carelessly(Rank& rank) { rank.check("data", claim, Mapping{"buffer"}.holds(rank.pattern("data"))); }
const Case careless{{.id = "harness.careless",
                     .claims = {claim},
                     .roles = {{"exporter", lend_buffer}, {"importer", read_carelessly}},
                     .catches = {"private_copy", "wait_ignored"}}};

// Its fault turns one of its two claims.
void check_two_claims(Rank& rank) {
  rank.check("data", "memcpy.copies", Mapping{"buffer"}.holds(rank.pattern("data")));
  rank.check("constant", "memset.sets", equal(1, 1));
}
const Case half_shown{{.id = "harness.half_shown",
                       .claims = {"memcpy.copies", "memset.sets"},
                       .roles = {{"exporter", lend_buffer}, {"importer", check_two_claims}},
                       .catches = {"reads_all_ones"}}};

// Tenants that NVML's count does not give away: one that has just left, and one that is still taking memory.
void read_beside_a_tenant(Rank& rank) {
  rank.meet("allocated");
  take_readings("change", 2, [&](const std::string& trial) {
    // From then on nothing is amiss, so only a first trial that is believed can fail.
    if (trial != "change 1") return Readings{{"change", 0, claim, 0}};
    const long long before = free_memory();
    rank.meet("read");
    if (rank.receive<bool>("leaves")) rank.await_end("tenant");
    return Readings{{"change", free_memory() - before, claim, noticeable_bytes / 2 * 5}};
  });
  rank.send("checked", true);
}

template <bool leaves>
void be_a_tenant(Rank& rank) {
  const Buffer buffer{128_MiB};
  rank.meet("allocated");
  rank.meet("read");
  rank.may_end();
  rank.send("leaves", leaves);
  if (leaves) _exit(0);
  std::vector<Buffer> more;
  for (more.reserve(20); more.size() < 20; usleep(50'000)) more.emplace_back(4_MiB);
  rank.receive<bool>("checked");
}
const Case tenant_leaves{{.id = "harness.tenant_leaves",
                          .claims = {claim},
                          .roles = {{"reader", read_beside_a_tenant}, {"tenant", be_a_tenant<true>}}}};
const Case tenant_grows{{.id = "harness.tenant_grows",
                         .claims = {claim},
                         .roles = {{"reader", read_beside_a_tenant}, {"tenant", be_a_tenant<false>}}}};

void read_what_never_repeats(Rank& /*rank*/) {
  long long change = 0;
  scratch_buffers();
  free_memory();
  take_readings("change", 0, [&](const std::string& /*trial*/) {
    return Readings{{"change", change += static_cast<long long>(noticeable_bytes), claim, 0}};
  });
}
const Case tenant_is_restless{
    {.id = "harness.tenant_is_restless", .claims = {claim}, .roles = {{"reader", read_what_never_repeats}}}};

void report_twins(Rank& rank) {
  for (const char* name : {"always", "never", "between_gpus"}) rank.check(name, claim, equal(1, 1));
  rank.weakened_twin("always", 7, 100);
  rank.weakened_twin("never", 0, 100);
  rank.weakened_twin("between_gpus", rank.pair().one_gpu() ? 0 : 5, 100);
}
const Case twins{
    {.id = "harness.twins", .shape = Shape::every_pair, .claims = {claim}, .roles = {{"only", report_twins}}}};

// Each way in which a comparison must notice wrong data.
void spoil_data(Rank& rank) {
  const Pattern data = rank.pattern("data");
  const Buffer buffer{64_KiB};
  const auto observe = [&](const char* name, const std::function<void()>& write) {
    buffer.poison(data);
    write();
    CTS_MUST(cudaDeviceSynchronize());
    rank.observe(name, buffer.received(data).seen);
  };
  const auto set = [&](std::uint8_t* at, int byte, std::size_t size) { CTS_MUST(cudaMemset(at, byte, size)); };
  observe("right", [&] { buffer.deliver(data); });
  observe("nothing", [] {});
  observe("last_byte", [&] { buffer.window(0, buffer.size() - 1).deliver(data); });
  observe("zeros", [&] { set(buffer.data(), 0, buffer.size()); });
  observe("ones", [&] { set(buffer.data(), 0xFF, buffer.size()); });
  observe("earlier", [&] { buffer.deliver(rank.pattern("earlier")); });
  observe("shifted", [&] { buffer.deliver(data.from(3)); });
  observe("overrun", [&] {
    buffer.deliver(data);
    set(buffer.data() + buffer.size(), data.byte(buffer.size()), 1);
  });
}
const Case shapes{{.id = "harness.shapes", .roles = {{"only", spoil_data}}}};

}  // namespace
}  // namespace cts
