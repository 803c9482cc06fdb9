#include "capture/log_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "base/descriptor.hpp"

namespace cts::capture {
namespace {

constexpr Word first_room = Word{16} << 10U;
constexpr Word largest_page = Word{64} << 10U;
constexpr Word largest_step = Word{1} << 20U;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::int64_t number_in(const char* name, std::int64_t otherwise) {
  const std::string_view text = variable(name);
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

Word hash_of_file(const char* path) {
  std::array<Word, 16> start{};
  const Descriptor file{open(path, O_RDONLY | O_CLOEXEC)};
  return read(file.get(), start.data(), sizeof start) > 0 ? hash_of(start) : 0;
}

void identify(Identity& identity) {
  identity.pid = static_cast<Word>(getpid());
  identity.parent = static_cast<Word>(getppid());
  // The innermost launcher counts, as with torchrun under srun.
  for (const char* name : {"SLURM_PROCID", "PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK", "RANK"})
    identity.rank = number_in(name, identity.rank);
  identity.clock = hash_of_file("/proc/sys/kernel/random/boot_id") + hash_of_file("/proc/self/timens_offsets");
  struct stat status {};
  identity.pid_namespace = stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
  identity.started = now();
  std::string_view{program_invocation_short_name}.copy(identity.program.data(), identity.program.size() - 1);
  variable("IPC_CTS_ACTIVE_FAULT").copy(identity.fault.data(), identity.fault.size() - 1);
}

Entry surroundings() {
  struct stat shm {};
  struct stat users {};
  stat("/dev/shm", &shm);
  stat("/proc/self/ns/user", &users);
  // A filter may kill a process that asks by prctl.
  std::array<char, 4096> status{};
  const Descriptor file{open("/proc/self/status", O_RDONLY | O_CLOEXEC)};
  const bool is_filtered =
      read(file.get(), status.data(), status.size() - 1) > 0 && std::strstr(status.data(), "Seccomp:\t2") != nullptr;
  return {{.kind = Kind::surroundings},
          {.object = shm.st_dev,
           .other = shm.st_ino,
           .size = geteuid(),
           .offset = users.st_ino,
           .flags = is_filtered,
           .count = static_cast<Word>(getpagesize())}};
}

}  // namespace

Time now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<Time>(time.tv_sec) * 1'000'000'000 + static_cast<Time>(time.tv_nsec);
}

std::uint32_t this_thread_id() { return static_cast<std::uint32_t>(syscall(SYS_gettid)); }  // glibc 2.28 has no gettid

void Entry::add_text(std::string_view text) {
  const std::size_t start = list.size();
  fields.size = std::min(text.size(), (most_list_words - start) * sizeof(Word));
  list.resize(start + (fields.size + sizeof(Word) - 1) / sizeof(Word));
  text.copy(reinterpret_cast<char*>(list.data() + start), fields.size);
}

LogWriter::LogWriter(Identity identity) {
  identify(identity);
  limit_ = std::max(first_room, static_cast<Word>(number_in(size_variable, default_log_bytes)));
  if (rlimit largest{}; getrlimit(RLIMIT_FSIZE, &largest) == 0) limit_ = std::min<Word>(limit_, largest.rlim_cur);
  path_ = std::string{variable(folder_variable)} + "/logs/" + std::string{variable(command_variable)} +
          std::to_string(identity.pid) + "-" + std::to_string(identity.started) + log_extension;
  is_open_ = !variable(folder_variable).empty() && limit_ >= first_room && create(identity);
  if (is_open_) append(surroundings());
  if (!is_open_)
    std::fprintf(stderr, "ipc-cts: process %d is not traced: cannot write %s: %m\n", getpid(), path_.c_str());
}

LogWriter::~LogWriter() {
  if (header_ != nullptr) munmap(header_, limit_);
}

bool LogWriter::create(Identity identity) {
  const std::string partial = path_ + ".partial";
  const Descriptor file{open(partial.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  if (!file.is_open() || (errno = posix_fallocate(file.get(), 0, first_room)) != 0) return false;
  // The mapping holds this lock until the process ends, which is how others can tell that it has.
  flock(file.get(), LOCK_EX);
  void* const start = mmap(nullptr, limit_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) return false;
  madvise(start, limit_, MADV_DONTFORK);
  madvise(start, limit_, MADV_DONTDUMP);
  room_ = first_room;
  header_ = new (start) LogHeader{.checksum = hash_of(words_in(identity)), .identity = identity};
  set(&Progress::used, used_);
  return rename(partial.c_str(), path_.c_str()) == 0;
}

// A store to a page that the disk has no room for would kill the program, so the room is taken first.
bool LogWriter::make_room(Word bytes) {
  if (used_ + bytes <= room_) return true;
  const Word room = std::min(limit_, room_ + std::min(room_, largest_step) + bytes);
  if (used_ + bytes > room) {
    stop(Loss::size_limit);
    return false;
  }
  const Descriptor file{open(path_.c_str(), O_RDWR | O_CLOEXEC)};
  const int error =
      file.is_open() ? posix_fallocate(file.get(), static_cast<off_t>(room_), static_cast<off_t>(room - room_)) : errno;
  if (error != 0) {
    stop(Loss::no_disk_space, error);
    return false;
  }
  // It saves a fault for each page, on Linux 5.14 and later. Older headers have no name for it.
  constexpr int populate_for_writing = 23;
  const Word start = room_ - room_ % largest_page;
  madvise(reinterpret_cast<char*>(header_) + start, room - start, populate_for_writing);
  room_ = room;
  return true;
}

Checked* LogWriter::append(const Entry& entry) {
  RecordHead head = entry.head;
  head.time = now();
  if (!has_stopped_work_ && used_ > limit_ - limit_ / 4) {
    has_stopped_work_ = true;
    set(&Progress::work_stopped_at, head.time / 1000);
  }
  if (!takes(head.kind) || !make_room((head_words + field_count + entry.list.size()) * sizeof(Word))) return nullptr;
  Word* const start = reinterpret_cast<Word*>(header_) + used_ / sizeof(Word);
  Word* end = start + head_words;
  for (std::size_t field = 0; const Word value : words_in(entry.fields)) {
    if (value != 0) {
      head.present |= 1U << field;
      *end++ = value;
    }
    ++field;
  }
  end = std::ranges::copy(entry.list, end).out;
  head.words = static_cast<std::uint16_t>(end - start);
  std::memcpy(start, &head, sizeof head);
  start[0] |= checksum_of({start, end});
  set(&Progress::used, used_ += head.words * sizeof(Word));
  return reinterpret_cast<Checked*>(start + 1);
}

void LogWriter::stop(Loss loss, int detail) {
  if (!std::exchange(is_open_, false)) return;
  set(&Progress::loss_detail, static_cast<Word>(detail));
  set(&Progress::loss, static_cast<Word>(loss));
}

void LogWriter::set(Checked Progress::*field, Word value) {
  if (header_ != nullptr) publish(header_->progress.*field, value);
}

}  // namespace cts::capture
