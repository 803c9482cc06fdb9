// What `trace` costs a program, and how fast its logs are judged.
#include <sstream>

#include "base/text.hpp"
#include "benchmarks/tools.hpp"
#include "tests/log_maker.hpp"

namespace cts {
namespace {

using capture::Kind;
using capture::Word;

// A producer fills a shared buffer between kernels of its own, and a consumer waits for its event and reads it. The
// buffer and the event are new every hundred turns.
void make_logs(const fs::path& folder, int turns) {
  constexpr Word own = 0x7f0000000000;
  constexpr Word shared = 0x7f1000000000;
  constexpr Word bytes = Word{4} << 20U;
  setenv(capture::size_variable, "8000000000", 1);
  capture::LogMaker producer{folder};
  capture::LogMaker consumer{folder};
  const Word kernel = producer.name("_Z5scalePfPKf");
  producer.call(Kind::allocate, {.object = own, .size = bytes});
  for (Word key = 2; turns > 0; key += 2) {
    producer.call(Kind::allocate, {.object = shared, .size = bytes});
    producer.call(Kind::export_memory, {.object = shared, .key = key});
    producer.call(Kind::create_event, {.object = 8, .flags = 6});
    producer.call(Kind::export_event, {.object = 8, .key = key + 1});
    consumer.call(Kind::open, {.object = shared, .flags = 1, .key = key});
    consumer.call(Kind::open_event, {.object = 8, .key = key + 1});
    for (int turn = 0; turn < 100; ++turn, --turns) {
      for (int launch = 0; launch < 4; ++launch) producer.launch(kernel, {own, own});
      producer.launch(kernel, {shared, own});
      producer.call(Kind::record, {.object = 8});
      consumer.call(Kind::stream_wait, {.object = 8});
      consumer.call(Kind::copy, {.object = 4096, .other = shared, .size = bytes});
      consumer.call(Kind::wait_for_stream, {});
    }
    consumer.call(Kind::destroy_event, {.object = 8});
    consumer.call(Kind::close, {.object = shared});
    producer.call(Kind::destroy_event, {.object = 8});
    producer.call(Kind::free, {.object = shared});
  }
}

// The slowest records to judge, since each is of shared memory.
void make_launches(const fs::path& folder, int launches) {
  constexpr Word shared = 0x7f1000000000;
  capture::LogMaker process{folder};
  const Word kernel = process.name("_Z3addPfS_");
  process.call(Kind::allocate, {.object = shared, .size = 4096});
  process.call(Kind::export_memory, {.object = shared, .key = 1});
  for (; launches > 0; --launches) process.launch(kernel, {shared, shared});
}

void show_judging(const std::string& what, const fs::path& folder) {
  const Timed timed = time_programs({{{in_tree("bin/ipc-cts"), "judge", folder}}});
  double records = 0;
  for (const Json report = read_stored_json(folder / "findings.json", 1); const Json& process : report["processes"])
    records += process["records"].get<double>();
  show(fmt::format("`judge` of {:.2f} million records, {}", records / 1e6, what),
       fmt::format("{:.1f} million a second, {:.1f} MiB", records / 1e6 / timed.seconds, timed.peak_mib), "",
       "1 million a second", records / timed.seconds >= 1e6);
}

// Of a tiny launch and of a large one.
std::array<double, 2> microseconds_under(Words words) {
  words.insert(words.end(), {"python3", in_tree("benchmarks/launches.py")});
  const auto [text, ending, launcher_fault] = output_of({words}, 300);
  const auto at = text.find("microseconds ");
  if (ending != clean_exit || at == std::string::npos) fail("{} failed: {}", shell_line(words), text);
  std::array<double, 2> figures{};
  std::istringstream{text.substr(at + sizeof "microseconds")} >> figures[0] >> figures[1];
  return figures;
}

}  // namespace

void benchmark_judging_traces() {
  for (const int turns : {100'000, 1'000'000}) {
    const GuardedFolder scratch;
    make_logs(scratch.path() / "two", turns);
    show_judging("of a producer and a consumer", scratch.path() / "two");
    fs::remove_all(scratch.path() / "two");
    make_launches(scratch.path() / "one", 10 * turns);
    show_judging("all launches on shared memory", scratch.path() / "one");
  }
}

void benchmark_capture() {
  constexpr int trials = 5;
  const GuardedFolder scratch;
  std::array<std::vector<double>, 2> plain;
  std::array<std::vector<double>, 2> traced;
  for (int trial = 0; trial < trials; ++trial) {
    fs::remove_all(scratch.path() / "trace");
    const auto without = microseconds_under({});
    const auto with = microseconds_under({in_tree("bin/ipc-cts"), "trace", "--out", scratch.path() / "trace", "--"});
    for (const std::size_t size : {0, 1}) {
      plain[size].push_back(without[size]);
      traced[size].push_back(with[size]);
    }
  }
  const auto sanitized = microseconds_under({"compute-sanitizer"});
  for (const auto& [size, name, target] : {std::tuple{0U, "tiny", 1.25}, {1U, "large", 1.02}}) {
    const double floor = median(plain[size]);
    const double ours = median(traced[size]);
    show(fmt::format("A {} PyTorch launch under `trace`", name),
         fmt::format("{:.2f} us, {:.3f} times", ours, ours / floor),
         fmt::format("{:.2f} us untraced; compute-sanitizer is {:.1f} times that", floor, sanitized[size] / floor),
         fmt::format("{} times", target), ours <= target * floor);
  }
}

}  // namespace cts
