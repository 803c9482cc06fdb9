// Physical memory, address ranges, mappings and multicast objects.
#include "features/trace/judge/linker.hpp"

namespace cts::trace {
namespace {

// It is this on every GPU so far, and is used only to explain a call that has failed.
bool is_off_granularity(Word bytes) { return bytes % rules::block_size != 0; }

}  // namespace

void Linker::create_physical() {
  Physical physical{.size = bytes(fields().size), .is_shareable = fields().type != 0};
  if (has_failed()) {
    if (!is_off_granularity(fields().size)) return;
    return kind() == Kind::create_physical ? checker_.report(Rule::vmm_off_granularity)
                                           : checker_.report(CallRule::multicast_bad_range);
  }
  if (kind() == Kind::create_multicast) {
    physical.team = std::make_shared<Team>(Team{fields().count, 0, physical.size, physical.is_shareable});
  } else {
    const std::size_t number = self_->allocations++;
    physical.is_shared = number < log().is_exported.size() && log().is_exported[number];
    physical.id = checker_.apply({.kind = Op::create_physical, .size = physical.size});
    if (physical.is_shared) shared_[physical.id] = {checker_.call().time};
  }
  self_->physicals[fields().object] = physical;
}

void Linker::import_physical() {
  Physical physical;
  if (kind() == Kind::retain_physical) {
    // Libraries call it on any pointer, to learn whether that is VMM's.
    const Range* mapping = self_->place_of(fields().other).range;
    if (mapping != nullptr && self_->physicals.contains(mapping->handle))
      physical = self_->physicals.at(mapping->handle);
  } else if (const Export* exported = find_export(Kind::export_physical)) {
    if (has_failed()) explain_by_environment(*exported);
    physical = exported->physical;
    physical.is_shared = true;
    // The descriptor has kept it, if no process has.
    const auto owner = static_cast<Id>(exported->call.log) + 1;
    if (physical.id != 0 && !has_failed())
      state().memories.try_emplace(physical.id, rules::Memory{rules::MemoryKind::vmm, owner, 0, physical.size});
  }
  if (has_failed()) return;
  checker_.apply({.kind = Op::import_physical, .object = physical.id});
  self_->physicals[fields().object] = physical;
}

void Linker::use_physical() {
  const Word handle = kind() == Kind::map ? fields().other : fields().object;
  const Physical* physical = find_in(self_->physicals, handle);
  if (physical == nullptr) {
    if (kind() == Kind::export_physical) add_export(0);
    if (kind() == Kind::map && !has_failed()) map({});
    return explain_unknown("handle", [&](const Process& other) { return id_in(other.physicals, handle); });
  }
  checker_.subject = {"memory", physical->size};
  if (physical->team) use_team(*physical->team, find_in(self_->physicals, fields().other));
  if (physical->team && !checker_.call().result) waiting_for_teams_.emplace_back(checker_.call(), physical->team);
  if (kind() == Kind::map && (checker_.call().result || !log().is_running)) map(*physical);
  if (kind() == Kind::release_physical && physical->id != 0)
    checker_.submit({.kind = Op::release_physical, .object = physical->id});
  if (kind() != Kind::export_physical) return;
  add_export(physical->id, *physical);
  if (has_failed() && physical->id != 0 && state().owner_of(physical->id) != checker_.process())
    return checker_.report(Rule::export_of_import);
  checker_.subject = {"memory that was created with no handle type", physical->size};
  if (has_failed() && !physical->is_shareable) checker_.report(Rule::export_wrong_allocator, {physical->id});
}

void Linker::use_team(Team& team, const Physical* memory) {
  const std::pair range{fields().offset, fields().size};
  const bool is_bind = kind() == Kind::multicast_bind;
  if (!has_failed() && kind() == Kind::multicast_add) ++team.added;
  if (!has_failed() && is_bind) team.bound.insert(range);
  if (kind() == Kind::multicast_unbind && !team.bound.contains(range))
    return checker_.report(CallRule::multicast_unbind_other_range);
  if (!is_bind || checker_.call().result.value_or(0) == 0) return;
  if (is_off_granularity(range.first | range.second) ||
      !rules::fits(bytes(range.first), bytes(range.second), team.size)) {
    checker_.report(CallRule::multicast_bad_range);
  } else if (team.is_shareable && memory != nullptr && !memory->is_shareable) {
    checker_.report(CallRule::multicast_wrong_memory, {memory->id});
  }
}

void Linker::use_addresses() {
  const Word address = fields().object;
  if (kind() == Kind::export_dma_buf) {
    if (has_failed() && (address | fields().size) % log().page_bytes != 0) checker_.report(CallRule::dma_buf_unaligned);
  } else if (kind() == Kind::reserve) {
    if (has_failed()) return is_off_granularity(fields().size) ? checker_.report(Rule::vmm_off_granularity) : void();
    const Bytes size = bytes(fields().size);
    bind({.size = size});
    self_->ranges.erase(address);
    self_->reservations[address] = {checker_.apply({.kind = Op::reserve, .size = size}), size};
  } else if (const Reservation* reserved = find_in(self_->reservations, address)) {
    checker_.submit({.kind = Op::free_addresses, .object = reserved->id});
    if (!has_failed()) self_->reservations.erase(address);
  }
}

void Linker::map(const Physical& physical) {
  const Word address = fields().object;
  const auto after = self_->reservations.upper_bound(address);
  Range range{Origin::mapped, bytes(fields().size), 0, physical.is_shared};
  if (has_failed()) {
    if (fields().offset != 0) return checker_.report(CallRule::map_offset_not_zero);
    if (is_off_granularity(address | fields().size)) return checker_.report(Rule::vmm_off_granularity);
    if (physical.size != 0 && physical.size != range.size)
      return checker_.report(CallRule::map_wrong_size, {physical.id});
    if (after == self_->reservations.begin()) return checker_.report(Rule::map_outside_reservation);
  }
  if (after != self_->reservations.begin() && physical.id != 0 && physical.size == range.size) {
    const auto& [start, reserved] = *std::prev(after);
    const Operation op{
        .kind = Op::map, .object = physical.id, .other = reserved.id, .other_offset = bytes(address - start)};
    // It may reach into a reservation that lies right after.
    rules::Reservation* model = find_in(state().reservations, key(reserved.id));
    if (!has_failed() && model != nullptr) model->size = std::max(model->size, op.other_offset + range.size);
    range.view = has_failed() ? checker_.submit(op) : checker_.apply(op);
  }
  if (has_failed()) return;
  if (!state().views.contains(key(range.view))) range.view = 0;
  range.handle = fields().other;
  range.grants = std::make_shared<Grants>();
  bind(range);
}

void Linker::use_mappings() {
  const Word end = fields().object + bytes(fields().size);
  for (Word address = fields().object; address < end;) {
    const auto [range, offset] = self_->place_of(address);
    if (range == nullptr || range->origin != Origin::mapped || range->references == 0) {
      const rules::Ending* unmapped = range == nullptr ? nullptr : find_in(state().dropped, key(range->view));
      if (has_failed()) checker_.report(Rule::vmm_not_mapped, {unmapped != nullptr ? unmapped->id : 0});
      return;
    }
    checker_.subject = {"memory", range->size};
    const Word start = address - offset;
    address = start + range->size;
    if (has_failed() && kind() == Kind::unmap && (offset != 0 || address > end))
      return checker_.report(CallRule::unmap_partial, {range->view});
    if (has_failed()) continue;
    for (std::size_t at = 0; at + 1 < record_->list.size(); at += 2) {
      rules::Access& granted = range->grants->by_ordinal[record_->list[at]];
      if (rules::View* view = find_in(state().views, key(range->view))) view->access = granted;
      granted = static_cast<rules::Access>(record_->list[at + 1]);
      checker_.submit({.kind = Op::grant, .object = range->view, .value = static_cast<int>(granted)});
    }
    if (kind() != Kind::unmap) continue;
    const Works users = state().work_through(key(range->view));
    checker_.submit({.kind = Op::unmap, .object = range->view});
    checker_.take_as_finished(users);
    range->references = 0;
    if (!range->is_shared) self_->ranges.erase(start);
  }
}

}  // namespace cts::trace
