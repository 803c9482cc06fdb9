// Memory from cudaMalloc and from pools.
#include "features/trace/judge/linker.hpp"

namespace cts::trace {
namespace {

constexpr Word lazy_peer_access = 1;
constexpr Word managed_pool = 2;

const char* noun_of(Origin origin) {
  switch (origin) {
    case Origin::pooled: return "pool memory";
    case Origin::opened:
    case Origin::imported_from_pool: return "imported memory";
    case Origin::mapped: return "VMM memory";
    case Origin::managed: return "managed memory";
    case Origin::host: return "host memory";
    default: return "memory from cudaMalloc";
  }
}

}  // namespace

// At the call's address, in place of whatever was there.
Range& Linker::bind(Range range) {
  const Word address = fields().object;
  auto& ranges = self_->ranges;
  if (const Place place = self_->place_of(address); place.range != nullptr) ranges.erase(address - place.offset);
  ranges.erase(ranges.lower_bound(address), ranges.lower_bound(std::max(address, address + range.size)));
  range.context = context();
  return ranges[address] = std::move(range);
}

void Linker::allocate() {
  Range range{Origin::allocated, bytes(fields().size)};
  if (kind() == Kind::allocate_managed) range.origin = Origin::managed;
  if (kind() == Kind::allocate_host) range.origin = Origin::host;
  const Pool* pool = kind() == Kind::allocate_async ? find_in(self_->pools, fields().other) : nullptr;
  Operation op{.kind = Op::allocate_from_pool, .size = range.size, .other = pool != nullptr ? pool->id : 0};
  if (has_failed() && op.other != 0) checker_.submit(op);
  if (has_failed() || (!is_allocation(*record_) && !range.is_on_host())) return;
  if (!range.is_on_host()) {
    const std::size_t number = self_->allocations++;
    range.is_shared = number < log().is_exported.size() && log().is_exported[number];
    if (Context* used = find_in(self_->contexts, context())) used->is_used = true;
  }
  if (kind() == Kind::allocate_async) {
    range.origin = Origin::pooled;
    if (pool != nullptr) range.grants = pool->grants;
    op.stream = stream().id;
    if (range.is_shared) range.view = checker_.apply(op);
    if (!judges_work_) finish({range.view}, state());
  } else if (range.is_shared) {
    range.view = checker_.apply({.kind = Op::allocate, .size = range.size});
  }
  if (range.is_shared) shared_[range.view] = {checker_.call().time};
  if (fields().object != 0) bind(range);
}

void Linker::free() {
  const auto [range, offset] = self_->place_of(fields().object);
  if (range == nullptr) return;
  const bool is_queued = kind() == Kind::free_async;
  const bool is_pooled = range->origin == Origin::pooled || range->origin == Origin::imported_from_pool;
  // Not promised, but every driver waits here, and most programs rely on it.
  if (!is_queued && !(is_pooled && range->is_shared) && !has_failed()) wait_for_context(range->context);
  checker_.subject = {"memory", range->size};
  if (range->view != 0 && offset != 0) {
    checker_.subject = {"a pointer to free"};
    return has_failed() ? checker_.report(Rule::use_unknown_object) : void();
  }
  if (range->view != 0) {
    Operation op{.kind = is_queued ? Op::free_async : Op::free, .object = range->view};
    if (is_queued) op.stream = stream().id;
    const Id work = checker_.submit(op);
    if (!judges_work_) finish({work}, state());
  }
  if (has_failed() || offset != 0) return;
  // Drivers differ on whether a second import counted, so nothing that follows can be called wrong.
  if (range->origin == Origin::imported_from_pool && range->references > 1) {
    for (; range->references > 1; --range->references) checker_.apply({.kind = Op::free, .object = range->view});
    range->view = 0;
  }
  range->references = std::max(range->references - 1, 0);
  if (!range->is_shared) self_->ranges.erase(fields().object);
}

void Linker::explain_unknown_address(Word address) {
  explain_unknown("pointer", [&](Process& other) {
    const Range* range = other.place_of(address).range;
    return range != nullptr && !range->is_on_host() ? std::optional{range->view} : std::nullopt;
  });
}

void Linker::export_memory() {
  const auto [range, offset] = self_->place_of(fields().object);
  if (range == nullptr || range->view == 0) {
    add_export(0);
    // A pointer that CUDA does not know is most often to ordinary host memory.
    checker_.subject =
        range == nullptr ? Subject{"memory that CUDA did not allocate"} : Subject{noun_of(range->origin), range->size};
    return has_failed() ? checker_.report(Rule::export_wrong_allocator) : void();
  }
  checker_.subject = {has_failed() ? noun_of(range->origin) : "memory", range->size};
  // An interior pointer does no harm until an importer forgets the offset.
  checker_.submit({.kind = kind() == Kind::export_memory ? Op::export_memory : Op::export_pointer,
                   .object = range->view,
                   .offset = offset},
                  {}, has_failed() ? FindingSeverity::error : FindingSeverity::note);
  add_export(range->origin == Origin::mapped ? 0 : range->view, {.size = range->size});
  if (gave(result::invalid_value) && !checker_.is_explained() && range->origin == Origin::pooled) {
    const rules::Pool* pool = find_in(state().pools, state().memories.at(range->view).pool);
    checker_.subject = {"memory from a pool that has not been exported", range->size};
    if (pool == nullptr || !pool->is_exported) checker_.report(Rule::export_wrong_allocator, {range->view});
  }
  SharedMemory* memory = find_in(shared_, range->view);
  if (has_failed() || memory == nullptr || offset >= memory->lowest_export) return;
  memory->lowest_export = kind() == Kind::export_memory ? offset : 0;
  memory->exported = checker_.call();
}

void Linker::open() {
  const bool is_legacy = kind() == Kind::open;
  const Export* exported = find_export(is_legacy ? Kind::export_memory : Kind::export_pointer);
  Range range{is_legacy ? Origin::opened : Origin::imported_from_pool, bytes(fields().size)};
  range.is_shared = true;
  if (exported != nullptr) {
    range.view = exported->object;
    range.size = exported->physical.size;
    checker_.subject = {"memory", range.size};
    const Pool* pool = is_legacy ? nullptr : find_in(self_->pools, fields().other);
    rules::Memory* memory = find_in(state().memories, range.view);
    // cudaMallocAsync does not name its pool.
    if (pool != nullptr && memory != nullptr && memory->pool == 0) memory->pool = pool->id;
    if (pool != nullptr) range.grants = pool->grants;
    checker_.submit({.kind = is_legacy ? Op::open : Op::import_pointer, .object = range.view});
    if (has_failed() && !checker_.is_explained()) explain_open(*exported);
  }
  if (has_failed()) return;
  Range* again = find_in(self_->ranges, fields().object);
  if (again != nullptr && again->origin == range.origin && again->view == range.view) {
    ++again->references;
  } else {
    bind(range);
  }
}

void Linker::explain_open(const Export& exported) {
  if (kind() == Kind::open && fields().flags != lazy_peer_access && gave(result::invalid_value))
    return checker_.report(CallRule::open_wrong_flags);
  if (!checker_.call().result || explain_by_environment(exported) || explain_peers()) return;
  const Pool* pool = kind() == Kind::import_pointer ? find_in(self_->pools, fields().other) : nullptr;
  const rules::Memory* memory = find_in(state().memories, exported.object);
  if (pool != nullptr && memory != nullptr && memory->pool != pool->id) {
    checker_.subject = {"the export data of another pool's memory"};
    return checker_.report(Rule::open_not_exported, {memory->handle});
  }
  for (const auto& [address, range] : self_->ranges) {
    const rules::View* view = range.origin == Origin::opened ? find_in(state().views, key(range.view)) : nullptr;
    if (view == nullptr) continue;
    if (gave(result::already_mapped) && state().destroyed.contains(range.view)) {
      checker_.subject = {"memory", range.size};
      return checker_.report(CallRule::close_missing, {view->name, state().destroyed.at(range.view).id});
    }
    if (range.context != context() && ordinal_of(range.context) == ordinal_of(context()) &&
        state().owner_of(range.view) == state().owner_of(exported.object))
      return checker_.report(CallRule::open_from_two_contexts, {view->name});
  }
  explain_by_exporters_end(exported);
}

// The end of an exporter that was killed is seen late, or not at all.
void Linker::explain_by_exporters_end(const Export& exported) {
  const Process* exporter = find_in(processes_, exported.call.log);
  if (exporter == nullptr || !exporter->has_left || !checker_.call().result) return;
  const capture::Progress& progress = judgement_.logs[exported.call.log].progress;
  Breach breach = checker_.breach_of(id_of(Rule::import_exporter_exited), {}, FindingSeverity::error);
  breach.others = {exported.call};
  breach.is_sure &= progress.seen_alive.is_set();
  checker_.add(breach);
}

void Linker::close() {
  const auto [range, offset] = self_->place_of(fields().object);
  if (range == nullptr || offset != 0 || range->origin != Origin::opened)
    return has_failed() && fields().object != 0 ? checker_.report(Rule::close_not_open)
                                                : void();  // 0 is a failed open's
  checker_.subject = {"memory", range->size};
  // As measured, a close waits for the context's work, so nothing comes of not having waited.
  if (range->view != 0)
    checker_.submit({.kind = Op::close, .object = range->view}, {},
                    has_failed() ? FindingSeverity::error : FindingSeverity::note);
  if (has_failed()) return;
  range->references = std::max(range->references - 1, 0);
  wait_for_context(range->context);
}

void Linker::import_pool() {
  const Export* exported = find_export(Kind::export_pool);
  Pool pool{exported != nullptr ? exported->object : 0};
  checker_.subject = {"a pool"};
  if (const rules::Pool* model = find_in(state().pools, pool.id)) pool.grants->own_gpu = model->gpu;
  if (exported != nullptr) checker_.submit({.kind = Op::import_pool, .object = pool.id});
  if (exported != nullptr && has_failed() && !checker_.is_explained()) explain_by_environment(*exported);
  if (!has_failed()) self_->pools[fields().object] = pool;
}

void Linker::use_pool() {
  checker_.subject = {"a pool"};
  if (kind() == Kind::create_pool) {
    if (has_failed() && fields().flags == managed_pool && fields().type != 0)
      checker_.report(CallRule::pool_share_managed);
    if (has_failed()) return;
    select_gpu(fields().gpu);
    Pool& pool = self_->pools[fields().object] = {checker_.apply({.kind = Op::create_pool})};
    pool.grants->own_gpu = self_->gpu_of(fields().gpu);
    pool.is_shareable = fields().type != 0;
    return;
  }
  // One that is not known is a GPU's default pool.
  const Pool* pool = find_in(self_->pools, fields().object);
  if (kind() == Kind::export_pool) {
    rules::Pool* model = pool != nullptr ? find_in(state().pools, pool->id) : nullptr;
    if (model != nullptr && !has_failed()) model->is_exported = true;
    checker_.subject = {"a pool that was not created here with a handle type"};
    if (has_failed() && (pool == nullptr || !pool->is_shareable)) checker_.report(Rule::export_wrong_allocator);
    return add_export(pool != nullptr ? pool->id : 0);
  }
  if (pool == nullptr || pool->id == 0) return;
  if (kind() == Kind::grant_pool) return grant_pool(*pool);
  checker_.submit({.kind = kind() == Kind::trim_pool ? Op::trim_pool : Op::destroy_pool, .object = pool->id});
}

// The model has one grant for each process, so it is shown each GPU's in turn.
void Linker::grant_pool(const Pool& pool) {
  rules::Handle* handle = find_in(state().pool_handles, key(pool.id));
  for (std::size_t at = 0; at + 1 < record_->list.size(); at += 2) {
    const Word ordinal = record_->list[at];
    const auto access = static_cast<int>(record_->list[at + 1]);
    const bool is_own = self_->gpu_of(ordinal) == pool.grants->own_gpu;
    select_gpu(ordinal);
    if (handle != nullptr) handle->access = is_own ? rules::Access::write : pool.grants->by_ordinal[ordinal];
    checker_.submit({.kind = Op::grant_pool, .object = pool.id, .value = access});
    if (!has_failed()) pool.grants->by_ordinal[ordinal] = rules::Access{access};
  }
}

}  // namespace cts::trace
