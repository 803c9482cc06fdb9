// Copies, memsets and kernels.
#include <bit>

#include "features/trace/judge/linker.hpp"

namespace cts::trace {
namespace {

// An address that has been given up may be ordinary host memory by now.
bool is_live(const Range* range) { return range != nullptr && range->references > 0; }
bool is_on_gpu(const Range* range) { return is_live(range) && range->origin != Origin::host; }

// A pool keeps its memory mapped, and a small allocation shares its block with others. If a copy gets through to any
// other address that was given up, something that is not traced has it now.
bool outlasts_its_release(const Range& range) {
  return range.origin == Origin::pooled || range.origin == Origin::imported_from_pool || range.size < rules::block_size;
}

}  // namespace

void Linker::queue_work() {
  Stream& on = stream();
  if (on.captured_by != 0) return;
  if (kind() == Kind::blocking_copy && record_->head.is_second != 0) return finish_copy();
  if (Context* used = find_in(self_->contexts, on.context)) used->is_used = true;
  const Bytes size = bytes(fields().size);
  if (kind() == Kind::launch) {
    if (!has_failed()) launch(on);
  } else if (kind() == Kind::prefetch) {
    if (Range* range = self_->place_of(fields().object).range) range->is_used = true;
  } else if (kind() == Kind::copy_batch) {
    const auto list = record_->list;
    for (std::size_t at = 0; at + 2 < list.size(); at += 3) copy(on, list[at], list[at + 1], bytes(list[at + 2]));
  } else if (kind() == Kind::memset) {
    touch_rows(on, Op::memset, fields().object, size, fields().object_span);
    const Range* range = self_->place_of(fields().object).range;
    const bool may_block = self_->copies_synchronously || (range != nullptr && range->is_on_host());
    if (may_block && !has_failed() && log().name(record_->head.function).find("Async") == std::string::npos)
      checker_.finish_by_return(Works{state().streams.at(key(on.id))});
  } else {
    copy(on, fields().object, fields().other, size);
  }
  if (has_failed() && !checker_.is_explained() && kind() != Kind::launch) explain_copy();
  if (!has_failed()) pass_through(on);
}

void Linker::copy(Stream& on, Word to, Word from, Bytes size) {
  const Place destination = self_->place_of(to);
  const Place source = self_->place_of(from);
  // Such a copy is ordered with all the work of both GPUs.
  if (kind() == Kind::blocking_copy && is_between_gpus()) wait_for_every_gpu();
  if (Range* managed = destination.range; managed != nullptr && managed->origin == Origin::managed) {
    if (!std::exchange(managed->is_used, true) && source.range != nullptr && source.range->is_import())
      checker_.report(CallRule::copy_into_fresh_managed);
  }
  if (is_live(source.range) && source.range == destination.range && source.range->is_shared && fields().count <= 1 &&
      std::abs(source.offset - destination.offset) < size) {
    prepare_access(destination, true, false);
    checker_.submit(
        {Op::copy, 0, source.range->view, on.id, destination.offset, size, 0, source.range->view, source.offset},
        {.hold = checker_.hold(), .is_flag = size <= largest_flag});
    return;
  }
  if (!is_on_gpu(destination.range) && size > largest_flag) note_read_of_unwritten(source);
  touch_rows(on, Op::queue_read, from, size, fields().other_span);
  touch_rows(on, Op::memset, to, size, fields().object_span);
  if (has_failed() || kind() == Kind::blocking_copy || is_on_gpu(destination.range)) return;
  // A copy to pageable memory has finished when it returns. One to pinned memory may be of a flag that the host polls.
  if (size <= largest_flag) checker_.note_poll();
  if (state().pending.empty()) return;
  const Works earlier = state().streams.at(key(on.id));
  if (!is_live(destination.range)) {
    checker_.finish_by_return(earlier);
  } else if (size <= largest_flag && fields().count <= 1) {
    checker_.take_as_finished(earlier);
  }
}

bool Linker::is_between_gpus() {
  const Range* to = self_->place_of(fields().object).range;
  const Range* from = self_->place_of(fields().other).range;
  return is_on_gpu(to) && is_on_gpu(from) && self_->contexts.size() > 1 &&
         (to->context != context() || from->context != context() || to->is_import() || from->is_import());
}

void Linker::wait_for_every_gpu() {
  for (const auto& [handle, context] : self_->contexts) wait_for_context(handle);
}

// One between device buffers may return before it has run. So may one from pageable memory, but nearly every program
// counts on that one, and it is taken to have finished.
void Linker::finish_copy() {
  if (has_failed()) return;
  const Range* to = self_->place_of(fields().object).range;
  const Range* from = self_->place_of(fields().other).range;
  if (is_between_gpus()) return wait_for_every_gpu();
  const auto is_device = [](const Range* range) { return is_live(range) && !range->is_on_host(); };
  if (!is_device(to) || !is_device(from) || self_->copies_synchronously) wait_for_stream(stream());
  if (!is_device(to) && bytes(fields().size) <= largest_flag) checker_.note_poll();
}

// The gaps between rows may be another process's to write, so only the first row and the last are followed.
void Linker::touch_rows(Stream& on, Op kind, Word address, Bytes size, Word span) {
  const Word rows = std::max<Word>(fields().count, 1);
  const bool has_rows = this->kind() != Kind::copy_batch && rows > 1;
  const bool is_whole = has_rows && span == (rows - 1) * size;
  if (is_whole) size = bytes(span + size);
  const WorkTraits traits{.hold = checker_.hold(), .is_flag = size <= largest_flag && (is_whole || !has_rows)};
  const Range* range = self_->place_of(address).range;
  if (has_rows && !is_whole && is_live(range) && range->origin != Origin::mapped && range->is_shared) {
    const Bytes last = self_->place_of(address).offset + bytes(span);
    prepare_access(self_->place_of(address), kind == Op::memset, false);
    checker_.submit({kind, 0, range->view, on.id, last, size}, traits);
  } else if (has_rows && !is_whole) {
    touch(on, kind, address + span, size, traits);
  }
  touch(on, kind, address, size, traits);
  if (kind == Op::memset && traits.is_flag && range != nullptr && range->is_shared && !has_failed())
    checker_.note_signal();
}

void Linker::touch(Stream& on, Op kind, Word address, Bytes size, const WorkTraits& traits) {
  while (size > 0) {
    const Place place = self_->place_of(address);
    const Range* range = place.range;
    if (range == nullptr || range->view == 0 || (!range->is_shared && !has_failed())) return;
    if (range->references == 0 && !has_failed() && !traits.is_kernel && !outlasts_its_release(*range)) return;
    // It may run on from one mapping into the next.
    const Bytes room = range->size - place.offset;
    const Range* next =
        range->origin == Origin::mapped && size > room ? self_->place_of(address + room).range : nullptr;
    const Bytes part = next != nullptr && next->origin == Origin::mapped ? room : size;
    prepare_access(place, kind == Op::memset, traits.is_kernel);
    checker_.submit({kind, 0, range->view, on.id, place.offset, part}, traits);
    address += part;
    size -= part;
  }
}

void Linker::prepare_access(Place place, bool writes, bool is_kernel) {
  const Range& range = *place.range;
  checker_.subject = {"memory", range.size};
  rules::View* view = find_in(state().views, key(range.view));
  if (view == nullptr) return;
  // A copy can go through any GPU that has access, or for a pool through its own.
  if (range.grants) {
    const Word ordinal = ordinal_of(stream().context);
    const bool is_pool = range.origin != Origin::mapped;
    const int own_gpu = range.grants->own_gpu;
    const bool needs_none = is_pool && (!is_kernel || own_gpu == unknown_gpu || own_gpu == self_->gpu_of(ordinal));
    view->access = needs_none ? rules::Access::write : rules::Access::none;
    for (const auto& [grantee, access] : range.grants->by_ordinal) {
      if (!is_kernel || grantee == ordinal) view->access = std::max(view->access, access);
    }
    if (is_kernel && view->access == rules::Access::read) view->access = rules::Access::write;  // It may only read.
  }
  SharedMemory* memory = find_in(shared_, view->memory);
  if (memory == nullptr) return;
  memory->was_written |= writes;
  if (range.origin != Origin::opened || place.offset >= memory->lowest_export) return;
  Breach breach = checker_.breach_of(id_of(Rule::export_interior_pointer), {view->name},
                                     is_kernel ? FindingSeverity::warning : FindingSeverity::error);
  breach.others.push_back(std::exchange(breach.call, memory->exported));
  checker_.add(breach);
}

// After a wait that came too early, that shows that the wait mattered.
void Linker::note_read_of_unwritten(Place source) {
  const rules::View* view = source.range == nullptr ? nullptr : find_in(state().views, key(source.range->view));
  const SharedMemory* memory = view == nullptr ? nullptr : find_in(shared_, view->memory);
  if (memory == nullptr || memory->was_written || memory->allocated <= unseen_writes_until_) return;
  for (auto& [waiter, wait] : early_waits_) {
    if (waiter.process != checker_.process() || wait.was_recorded || wait.breach.at_most != FindingSeverity::note)
      continue;
    wait.breach.at_most = FindingSeverity::warning;
    wait.breach.others.push_back(checker_.call());
  }
}

// A copy that has nothing to do with sharing is left to other tools.
void Linker::explain_copy() {
  const Range* to = self_->place_of(fields().object).range;
  const Range* from = self_->place_of(fields().other).range;
  for (const Word address : {fields().object, fields().other}) {
    if (self_->place_of(address).range != nullptr) continue;
    for (auto& [log, other] : processes_) {
      if (&other != self_ && is_on_gpu(other.place_of(address).range)) return explain_unknown_address(address);
    }
  }
  if (!(to != nullptr && to->is_shared) && !(from != nullptr && from->is_shared)) return;
  const Word rows = fields().count;
  const auto is_narrow = [&](Word span) { return rows > 1 && span / (rows - 1) < fields().size; };
  if (is_narrow(fields().object_span) || (kind() != Kind::memset && is_narrow(fields().other_span)))
    checker_.report(CallRule::copy_wider_than_pitch);
}

void Linker::launch(Stream& on) {
  ++judgement_.kernels;
  const auto [entry, is_new] = self_->kernels.try_emplace(fields().object);
  if (is_new) entry->second = traits_of_kernel(log().name(fields().object));
  const KernelTraits& kernel = entry->second;
  const bool has_all_pointers = fields().flags != 0;
  judgement_.kernels_without_arguments += fields().object == 0 || (!has_all_pointers && record_->list.empty()) ? 1 : 0;
  bool reaches_host = !has_all_pointers;
  bool reaches_shared = !kernel.is_plain;
  for (const Word word : record_->list) {
    Range* range = self_->place_of(std::bit_cast<capture::KernelPointer>(word).address).range;
    if (range == nullptr) continue;
    range->is_used = true;
    reaches_host |= range->is_on_host();
    reaches_shared |= range->is_shared || range->origin == Origin::mapped;
  }
  if (reaches_host || !kernel.is_plain) unseen_writes_until_ = checker_.call().time;
  if (reaches_host && !kernel.never_waits) checker_.note_hold(on.id, Hold::host);
  if (reaches_shared && !kernel.never_waits) checker_.note_hold(on.id, Hold::flag_on_gpu);
  touch_arguments(on, kernel);
  if (reaches_host && !state().pending.empty()) checker_.take_as_finished(Works{state().streams.at(key(on.id))});
  if (reaches_shared || reaches_host) checker_.note_signal();
}

std::optional<rules::Touch> Linker::all_writes_of(const KernelTraits& kernel) {
  std::optional<rules::Touch> all;
  for (const Word word : record_->list) {
    const auto pointer = std::bit_cast<capture::KernelPointer>(word);
    if (kernel.only_reads_through(pointer.parameter)) continue;
    const auto [range, offset] = self_->place_of(pointer.address);
    const rules::View* view = range == nullptr ? nullptr : find_in(state().views, key(range->view));
    if (view == nullptr || pointer.is_loose || (all && all->memory != view->memory)) return std::nullopt;
    if (!all) all = {view->memory, range->view, {offset, offset + 1}, true};
    all->extent = {std::min(all->extent.begin, offset), std::max(all->extent.end, offset + 1)};
  }
  return fields().flags != 0 ? all : std::nullopt;
}

// As the second of (first, last) does, which is never used.
bool Linker::may_end_a_range(Word address) {
  const Range* before = self_->place_of(address - 1).range;
  return before != nullptr && std::ranges::any_of(record_->list, [&](Word word) {
           const Word other = std::bit_cast<capture::KernelPointer>(word).address;
           return other < address && self_->place_of(other).range == before;
         });
}

void Linker::touch_arguments(Stream& on, const KernelTraits& kernel) {
  std::optional<WorkTraits> traits;
  Word written = 0;
  for (const Word word : record_->list) {
    const auto pointer = std::bit_cast<capture::KernelPointer>(word);
    const Place place = self_->place_of(pointer.address);
    const bool writes = !kernel.only_reads_through(pointer.parameter);
    if (place.range == nullptr && !pointer.is_loose) suspect_foreign(pointer.address);
    if (place.range == nullptr || !place.range->is_shared) continue;
    if (pointer.is_loose) {
      unseen_writes_until_ = checker_.call().time;
      continue;
    }
    if (!kernel.is_elementwise && may_end_a_range(pointer.address)) continue;
    if (pointer.address == written) continue;  // Work in place has the same pointer twice.
    if (writes) written = pointer.address;
    if (!traits) traits = {checker_.hold(), true, kernel.is_elementwise, false, all_writes_of(kernel)};
    touch(on, writes ? Op::memset : Op::queue_read, pointer.address, 1, *traits);
  }
}

// The address may also be this process's own, from a call that is not traced. A fault would settle it.
void Linker::suspect_foreign(Word address) {
  for (auto& [log, other] : processes_) {
    const Range* range = other.place_of(address).range;
    if (self_->if_illegal_address || !is_on_gpu(range)) continue;
    checker_.subject = {"pointer"};
    self_->if_illegal_address =
        checker_.breach_of(id_of(Rule::use_not_imported), {range->view}, FindingSeverity::error);
  }
}

}  // namespace cts::trace
