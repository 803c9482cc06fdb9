// Processes, contexts and exports.
#include "features/trace/judge/linker.hpp"

#include "base/text.hpp"

namespace cts::trace {
namespace {

constexpr std::size_t remembered_exports = 8192;

// After these every call fails, whatever it was asked.
bool is_lasting_error(int code) {
  return code == result::not_initialised || code == result::shutting_down ||
         (code >= result::illegal_address && code <= result::launch_failure && code != result::too_many_peers);
}

bool is_sharing(Kind kind) {
  using enum Kind;
  return contains(std::array{export_memory, open, close, export_pool, import_pool, export_pointer, import_pointer,
                             grant_pool, export_physical, import_physical, map, grant, export_event, open_event,
                             enable_peer, multicast_add, multicast_bind},
                  kind);
}

bool gives_an_object(Kind kind) {
  using enum Kind;
  return contains(
      std::array{allocate, allocate_async, create_pool, create_physical, reserve, create_stream, create_event}, kind);
}

bool takes_no_flags(Kind kind) {
  using enum Kind;
  return contains(std::array{enable_peer, export_pool, import_pool, create_physical, export_physical, map, value_batch},
                  kind);
}

}  // namespace

void Linker::enter(const Call& call) {
  checker_.begin(call);
  const auto [process, is_new] = processes_.try_emplace(call.log);
  self_ = &process->second;
  if (is_new) checker_.apply({.kind = Op::start, .value = INT_MIN});  // Its streams are made as it uses them.
}

void Linker::add(std::size_t log, const Record& record) {
  const capture::RecordHead& head = record.head;
  if (head.kind < Kind::gpu || (!judges_work_ && capture::is_work(head.kind))) return;
  Call call{log, head.time, head.function, head.stack};
  if (head.kind == Kind::launch) call.kernel = static_cast<std::uint32_t>(record.fields.object);
  if (head.result.is_set()) call.result = static_cast<int>(head.result.value());
  // Programs enable peer access without asking whether they already have.
  if (call.result == capture::no_effect || (head.kind == Kind::enable_peer && call.result == result::already_enabled))
    return;
  record_ = &record;
  enter(call);
  if (head.kind == Kind::gpu) {
    self_->gpus[fields().gpu] = gpus_.try_emplace({fields().object, fields().other}, gpus_.size()).first->second;
    return;
  }
  if (this->log().is_running) judgement_.last_calls[log] = call;
  if (!call.result) {
    judgement_.unfinished.push_back(call);
  } else if (capture::has_second_record(head.kind) && head.is_second == 0 && head.kind != Kind::blocking_copy) {
    return;
  }
  // A call that never returns in a process that has died may be what killed it, so it is judged as a failure.
  const bool may_wait_for_team = head.kind == Kind::map || head.kind == Kind::multicast_bind;
  if (!call.result && this->log().is_running && !may_wait_for_team) return;
  if (call.result && is_lasting_error(*call.result)) return explain_failure();
  dispatch();
  if (call.result && has_failed() && !checker_.is_explained()) explain_failure();
  if (checker_.forget_the_past()) forget_the_past();
}

void Linker::dispatch() {
  using enum Kind;
  switch (kind()) {
    case context_created: return add_context();
    case context_destroyed: return destroy_context();
    case allocate:
    case allocate_managed:
    case allocate_host:
    case allocate_async: return this->allocate();
    case free:
    case free_async:
    case free_host: return this->free();
    case export_memory:
    case export_pointer: return this->export_memory();
    case open:
    case import_pointer: return this->open();
    case close: return this->close();
    case import_pool: return this->import_pool();
    case create_pool:
    case export_pool:
    case grant_pool:
    case trim_pool:
    case destroy_pool: return use_pool();
    case create_physical:
    case create_multicast: return this->create_physical();
    case import_physical:
    case retain_physical: return this->import_physical();
    case export_physical:
    case release_physical:
    case map:
    case multicast_add:
    case multicast_bind:
    case multicast_unbind: return use_physical();
    case reserve:
    case free_addresses:
    case export_dma_buf: return use_addresses();
    case grant:
    case unmap: return use_mappings();
    case create_event:
    case open_event: return this->create_event();
    case export_event:
    case destroy_event:
    case record:
    case stream_wait:
    case wait_for_event:
    case query_event: return use_event();
    case copy:
    case copy_batch:
    case blocking_copy:
    case memset:
    case launch:
    case prefetch: return queue_work();
    default: return use_stream();
  }
}

void Linker::explain_failure() {
  if (gave(result::illegal_address) && self_->if_illegal_address) {
    self_->if_illegal_address->others.push_back(checker_.call());
    checker_.add(*std::exchange(self_->if_illegal_address, std::nullopt));
  }
  // A child's destructors let go of what its parent had, and do no harm by failing.
  const bool is_release = kind() >= Kind::free && kind() <= Kind::destroy_stream;
  if (gave(result::not_initialised) && log().identity.is_forked != 0 && !is_release)
    return checker_.report(CallRule::fork_after_start);
  checker_.has_gpu_faulted |=
      is_lasting_error(*checker_.call().result) && checker_.call().result >= result::illegal_address;
  if (is_lasting_error(*checker_.call().result) || explain_peers()) return;
  if (takes_no_flags(kind()) && fields().flags != 0) return checker_.report(CallRule::flags_not_zero);
  if ((fields().type & capture::fabric_handle) != 0 && gave(result::not_permitted))
    return checker_.report(CallRule::fabric_no_channel);
  // A library may close what it has once its context has gone. It may try to allocate more than there is, and try
  // whether the host's memory can be shared.
  if (kind() == Kind::close && (fields().object == 0 || fields().context == 0)) return;
  const bool is_creation = kind() == Kind::create_pool || kind() == Kind::create_physical;
  if (is_creation && fields().gpu == capture::no_gpu) return;
  const bool is_shareable = is_creation && fields().type == capture::descriptor_handle;
  if (is_sharing(kind()) || (is_shareable && !gave(result::out_of_memory))) checker_.report(CallRule::call_refused);
  checker_.has_lost_an_object |= gives_an_object(kind());
}

bool Linker::explain_peers() {
  const bool names_a_gpu = kind() == Kind::enable_peer || kind() == Kind::grant || kind() == Kind::grant_pool;
  const Word peer = kind() == Kind::enable_peer ? fields().gpu : record_->list.empty() ? 0 : record_->list[0];
  const bool is_another_gpu = fields().other != 0 || (self_->gpus.contains(peer) && self_->gpus.size() > 1);
  if (gave(result::too_many_peers)) {
    checker_.report(CallRule::peer_too_many);
  } else if (gave(result::not_peers) || (gave(result::invalid_device) && names_a_gpu && is_another_gpu)) {
    checker_.report(CallRule::peer_not_peers);
  }
  return checker_.is_explained();
}

// Each difference counts only for the calls that it is known to break.
bool Linker::explain_by_environment(const Export& exported) {
  const Log& theirs = judgement_.logs[exported.call.log];
  const bool is_event = kind() == Kind::open_event;
  const bool can_compare = is_event && log().surroundings && theirs.surroundings;
  const Surroundings own = log().surroundings.value_or(Surroundings{});
  const Surroundings other = theirs.surroundings.value_or(Surroundings{});
  const bool has_same_number =
      log().identity.pid == theirs.identity.pid && log().identity.pid_namespace != theirs.identity.pid_namespace;
  const bool sees_other_gpus = !theirs.gpus.empty() && !log().gpus.empty() &&
                               std::ranges::find_first_of(log().gpus, theirs.gpus) == log().gpus.end();
  for (const auto& [obstacle, applies] :
       {std::pair{Obstacle::no_common_gpu, sees_other_gpus},
        {Obstacle::equal_pids, has_same_number && (is_event || kind() == Kind::open)},
        {Obstacle::private_shm, can_compare && own.shm != other.shm},
        {Obstacle::other_user, can_compare && own.user_namespace == other.user_namespace && own.user != other.user}}) {
    if (!applies || checker_.call().result.value_or(0) == 0) continue;
    Breach breach = checker_.breach_of(id_of(CallRule::call_refused), {}, FindingSeverity::error);
    breach.others = {exported.call};
    breach.obstacle = obstacle;
    checker_.add(breach);
  }
  return checker_.is_explained();
}

void Linker::report_reused_handle(const Export& earlier, Bytes size) {
  const bool is_known = state().destroyed.contains(earlier.object) && size < rules::block_size;
  Breach breach = checker_.breach_of(id_of(CallRule::export_reused_handle), {},
                                     is_known ? FindingSeverity::note : FindingSeverity::warning);
  breach.others = {earlier.call};
  breach.is_sure = false;
  breach.deviation = is_known ? "small-handle-reused" : nullptr;
  checker_.add(breach);
}

Word Linker::ordinal_of(Word context) const {
  return self_->contexts.contains(context) ? self_->contexts.at(context).ordinal : 0;
}

void Linker::add_context() {
  self_->contexts[self_->latest_context = fields().context] = {fields().gpu, checker_.call()};
}

// It takes its memory, its imports and its events with it, but not what came from a pool or from VMM.
void Linker::destroy_context() {
  const Word context = fields().context;
  wait_for_context(context);
  let_go_of_imports(false, context);
  Works imports;
  for (auto& [address, range] : self_->ranges) {
    if (range.context != context || range.references == 0) continue;
    if (range.origin == Origin::pooled && range.is_shared) {
      checker_.subject = {"memory", range.size};
      checker_.report(CallRule::reset_leaks_pool_memory, {range.view});
    } else if (range.origin == Origin::allocated && range.is_shared) {
      for (const Key view : state().views_of(range.view)) {
        if (view.process != checker_.process()) imports.insert(state().views.at(view).name);
      }
      checker_.apply({.kind = Op::free, .object = range.view});
      range.references = 0;
    }
  }
  std::erase_if(self_->ranges, [&](const auto& entry) {
    const Range& range = entry.second;
    return range.context == context && !range.is_shared && (range.origin == Origin::allocated || range.is_on_host());
  });
  if (!imports.empty()) checker_.report(Rule::exit_while_imported, imports);
  for (const auto& [handle, event] : self_->events) {
    if (event.context == context && !event.is_import) checker_.apply({.kind = Op::destroy_event, .object = event.id});
  }
}

// Of one context, or of all.
void Linker::let_go_of_imports(bool has_exited, Word context) {
  const Call now = checker_.call();
  const auto note = [&](CallRule rule, Id name) {
    if (!has_exited || checker_.call_of(name) == nullptr) return;
    Breach breach = checker_.breach_of(id_of(rule), {}, FindingSeverity::note);
    breach.others = {now};
    breach.call = *checker_.call_of(name);
    checker_.add(breach);
  };
  for (auto& [address, range] : self_->ranges) {
    if (!range.is_import() || (context != 0 && (range.context != context || range.origin != Origin::opened))) continue;
    checker_.subject = {"memory", range.size};
    const rules::View* view = find_in(state().views, key(range.view));
    if (view != nullptr && range.origin == Origin::opened) note(CallRule::close_missing, view->name);
    for (; range.references > 0; --range.references)
      checker_.apply({.kind = range.origin == Origin::opened ? Op::close : Op::free, .object = range.view});
  }
  for (const auto& [value, event] : self_->events) {
    const rules::Handle* handle = find_in(state().event_handles, key(event.id));
    if (!event.is_import || handle == nullptr || (context != 0 && event.context != context)) continue;
    note(CallRule::event_not_destroyed, handle->name);
    checker_.apply({.kind = Op::destroy_event, .object = event.id});
  }
  for (const auto& [value, pool] : self_->pools) {
    if (context == 0 && state().owner_of(pool.id) != checker_.process())
      checker_.apply({.kind = Op::destroy_pool, .object = pool.id});
  }
}

void Linker::leave(std::size_t log, Time time) {
  enter({.log = log, .time = time, .result = 0});
  const bool has_exited = this->log().progress.exited_at.is_set();
  for (const rules::Breach& breach : breaches_of({Op::exit, checker_.process()}, state())) {
    if (has_exited && breach.rule == Rule::exit_with_queued_work) checker_.report(breach.rule, breach.earlier);
  }
  finish(state().work_where([&](const rules::Work& work) { return work.stream.process == checker_.process(); }),
         state());
  checker_.settle_races();
  let_go_of_imports(has_exited);
  self_->has_left = true;
  checker_.note_end();
  std::set<Word> used;
  for (const auto& [handle, context] : self_->contexts) {
    if (context.is_used) used.insert(context.ordinal);
  }
  for (const auto& [handle, context] : self_->contexts) {
    if (used.empty() || used.contains(context.ordinal)) continue;
    checker_.add({id_of(CallRule::context_unused), fmt::format("GPU {}", context.ordinal), context.created});
  }
}

void Linker::end(std::size_t log, Time time) {
  enter({.log = log, .time = time, .result = 0});
  checker_.submit({.kind = Op::exit});
  processes_.erase(log);
}

void Linker::add_export(Id object, const Physical& physical) {
  if (has_failed()) return;
  marks_descriptors_ &= fields().key != 0;
  Export& entry = exports_[fields().key];
  if (entry.object == object && object != 0) return;
  if (kind() == Kind::export_memory && entry.object != 0 && object != 0 && entry.call.log == checker_.call().log)
    report_reused_handle(entry, physical.size);
  if (kind() != Kind::export_pool)
    ++(kind() == Kind::export_event ? judgement_.shared_events : judgement_.shared_buffers);
  ++judgement_.unopened_exports;
  entry = {kind(), object, checker_.call(), fields().cut_key, physical};
}

Export* Linker::find_export(Kind kind) {
  Export* found = fields().key == 0 ? nullptr : find_in(exports_, fields().key);
  if (found != nullptr && found->kind == kind && (found->object != 0 || found->physical.team)) {
    if (!std::exchange(found->was_opened, true)) --judgement_.unopened_exports;
    return found;
  }
  if (has_failed()) {
    if (checker_.call().result && !explain_peers()) explain_unknown_handle();
  } else if (has_other_hosts_ && fields().type == capture::fabric_handle) {
    ++judgement_.imports_from_other_hosts;
  } else {
    add_once(judgement_.gaps, fmt::format("The process with {} imported something whose export is not in the trace. "
                                          "Trace every process of the job into one folder.",
                                          label_of(log())));
  }
  return nullptr;
}

void Linker::explain_unknown_handle() {
  const auto report = [&](const char* what, const Export* meant = nullptr) {
    Breach breach = checker_.breach_of(id_of(Rule::open_not_exported), {}, FindingSeverity::error);
    breach.object = what;
    if (meant != nullptr) breach.others.push_back(meant->call);
    checker_.add(breach);
  };
  if (const Export* other = fields().key == 0 ? nullptr : find_in(exports_, fields().key))
    return other->object == 0 ? void() : report("a handle of another kind", other);
  const bool is_descriptor = fields().cut_key == 0;
  // That is what a program has after pidfd_getfd was denied.
  if (is_descriptor && static_cast<int>(fields().other) < 0 && log().surroundings &&
      log().surroundings->has_seccomp_filter) {
    Breach breach = checker_.breach_of(id_of(CallRule::call_refused), {}, FindingSeverity::error);
    breach.obstacle = Obstacle::seccomp;
    return checker_.add(breach);
  }
  if (!is_descriptor && fields().key == 0) return report("a handle of all zeros");
  for (const auto& [log, process] : processes_) {
    const auto own = is_descriptor && &process != self_ ? id_in(process.physicals, fields().other) : std::nullopt;
    if (own) return checker_.report(CallRule::vmm_sends_own_handle, {*own});
  }
  // Otherwise its exporter may only be missing from the trace.
  if (exports_.empty() || (is_descriptor && (!marks_descriptors_ || fields().key != 0))) return;
  if (is_descriptor) return report("a descriptor that is no export, as when only its number is sent");
  for (const auto& [key, entry] : exports_) {
    if (entry.cut_key == fields().key)
      return report("a handle that was cut at its first zero byte, as text is", &entry);
  }
  report("bytes that are not a handle that any traced process exported");
}

void Linker::stop_judging_work() {
  if (!std::exchange(judges_work_, false)) return;
  const auto pending = rules::keys_of(state().pending);
  checker_.take_as_finished({pending.begin(), pending.end()});
}

void Linker::forget_the_past() {
  const auto is_known = [&](Id object) { return state().owner_of(object) != 0 || state().destroyed.contains(object); };
  std::erase_if(shared_, [&](const auto& entry) { return !state().memories.contains(entry.first); });
  std::erase_if(recordings_, [&](const auto& entry) { return !state().events.contains(entry.first); });
  std::erase_if(early_waits_, [&](const auto& entry) {
    const bool is_over = !state().events.contains(entry.first.object);
    if (is_over && entry.second.was_recorded) checker_.add(entry.second.breach);
    return is_over;
  });
  // No call tells of a thread's end. A stream of its own that is idle is as good as a new one.
  std::erase_if(self_->streams, [&](const auto& entry) {
    const Stream& stream = entry.second;
    const bool is_idle =
        entry.first.second > 1 && stream.captured_by == 0 && state().streams.at(key(stream.id)).empty();
    if (is_idle) destroy_stream(stream);
    return is_idle;
  });
  // A descriptor keeps VMM memory alive when no process has it, so the latest of those stay too.
  std::vector<std::pair<Time, Word>> unknown;
  for (const auto& [key, entry] : exports_) {
    if (!is_known(entry.object)) unknown.emplace_back(entry.call.time, key);
  }
  std::ranges::sort(unknown, std::greater{});
  for (std::size_t index = remembered_exports; index < unknown.size(); ++index) exports_.erase(unknown[index].second);
}

void Linker::conclude() {
  checker_.settle_races(true);
  for (const auto& [key, wait] : early_waits_) {
    if (wait.was_recorded) checker_.add(wait.breach);
  }
  for (const auto& [key, entry] : exports_)
    judgement_.has_unopened_descriptor |= !entry.was_opened && entry.cut_key == 0;
  for (const auto& [call, team] : waiting_for_teams_) {
    if (team->added < team->gpus)
      checker_.add(
          {.rule = id_of(CallRule::multicast_incomplete_team), .call = call, .at_most = FindingSeverity::warning});
  }
}

}  // namespace cts::trace
