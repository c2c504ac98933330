"""Words for a race: both accesses, and the synchronisation that is missing."""

from dataclasses import replace

from ascinterp.checks.flags import FlagBalance
from ascinterp.checks.wording import context, line, place
from ascinterp.findings import Finding, Location, Related
from ascinterp.machine.auto_sync import why_unseen
from ascinterp.machine.history.access import DIRTY, Conflict, MemoryAccess
from ascinterp.machine.history.cache import Stale
from ascinterp.machine.maps import memory_map
from ascinterp.machine.stack import Stack, are_one_library_call, describe_calls, dialect_at, fork, users_call
from ascinterp.machine.threads.region import ThreadRegion
from ascinterp.spec.chips import CACHE_LINE_BYTES

DOES = {"read": "reads", "write": "writes", "atomic": "atomically updates"}
DOING = {"read": "reading", "write": "writing", "atomic": "updating"}


def race(current: MemoryAccess, conflict: Conflict, flag: FlagBalance | None) -> Finding:
    """`flag` is one that is set, and would have ordered the two had it been waited for."""
    where = place(current.buffer.memory, conflict.low, conflict.high)
    if conflict.other.number == DIRTY and _is_only_unclean(current, conflict.other):
        return _unclean_store(current, conflict.other, where)
    later, earlier = (conflict.other, current) if _is_later(conflict.other, current) else (current, conflict.other)
    does = "overwrites" if later.mode == "write" else DOES[later.mode]
    doing = "it" if _is_same_buffer(later, earlier) else f"`{earlier.buffer.name}`, which overlaps it"
    who = "an earlier " + earlier.pipe.name + " operation" if earlier.pipe is later.pipe else _who(earlier, later)
    message = (
        f"{_who(later, earlier)} {does} `{later.buffer.name}` while {who} may still be {DOING[earlier.mode]} {doing}"
    )
    related = [
        _related(earlier, later, f"{earlier.pipe.name} {DOES[earlier.mode]} the same bytes, and nothing orders the two")
    ]
    if later.pipe.core is not earlier.pipe.core:
        advice = _advice_across(later, earlier)
    elif flag and flag.last_set and later is current:
        related.append(
            Related(flag.last_set[0].location, f"{flag.channel.name} is set here, but not waited for in time")
        )
        advice = f"put {flag.wait_call} before {line(later.issued_at, later.stack)}"
    else:
        advice = _advice_within(later, earlier)
    detail = ""
    if not _is_same_buffer(later, earlier):
        detail = memory_map(later.buffer.memory, later.buffer, earlier.buffer)
        advice = (
            f"if `{later.buffer.name}` and `{earlier.buffer.name}` should not overlap, move one; otherwise\n{advice}"
        )
    label = f"{later.pipe.name} {DOES[later.mode]} {where}"
    if _is_across_pools(later, earlier):
        message += "; the manual says that queues stay in order across TBufPool::Reset, but the SDK's code does less"
        advice = "put PipeBarrier<PIPE_ALL>() after the Reset"
        return _finding(later, earlier, message, label, related, advice, detail, exemption="across-pool-reset")
    return _finding(later, earlier, message, label, related, advice, detail)


def _is_across_pools(later: MemoryAccess, earlier: MemoryAccess) -> bool:
    """Whether a queue has taken over memory that an earlier queue freed, and pools gave it to both."""
    new, old = later.buffer.owner, earlier.buffer.owner
    are_pooled = getattr(new, "is_pooled", False) and getattr(old, "is_pooled", False)
    return bool(are_pooled and new is not old and earlier.buffer.freed_at and old.is_reset)


def same_values(current: MemoryAccess, conflict: Conflict) -> Finding:
    return _doubtful(current, conflict, "same-values", "this time both write the same values")


def same_fill(current: MemoryAccess, conflict: Conflict) -> Finding:
    return _doubtful(current, conflict, "same-fill", "this time it already holds that value")


def unused_copy(current: MemoryAccess, conflict: Conflict) -> Finding:
    return _doubtful(current, conflict, "unused-copy", "this time nothing uses the copy")


def fill_on_other_pipe(current: MemoryAccess, conflict: Conflict) -> Finding:
    remark = "by the manual, a Fill of L1 is not on the pipe that the MTE1 barrier orders"
    return _doubtful(current, conflict, "fill-behind-mte1-barrier", remark)


def _doubtful(current: MemoryAccess, conflict: Conflict, exemption: str, remark: str) -> Finding:
    finding = race(current, conflict, None)
    return replace(finding, exemption=exemption, message=f"{finding.message}; {remark}")


def stale_load(load: MemoryAccess, stale: Stale) -> Finding:
    write, region = stale.write, load.region
    related = [
        _related(write, load, f"{write.pipe.name} {DOES[write.mode]} these bytes in GM, past this core's cache"),
        Related(users_call(stale.fetched_at)[0].location, "the line was already in the cache from here"),
    ]
    if isinstance(region, ThreadRegion):
        message = f"{_who(load, write)} may read an old value of `{load.buffer.name}` from the threads' data cache"
        advice = "read it through a volatile pointer or with asc_ldcg, or call asc_dcci_entire first"
        return _finding(load, write, message, "", related, advice, exemption="stale-in-thread-cache")
    return _finding(
        load,
        write,
        f"scalar code may read an old value of `{load.buffer.name}` from its data cache",
        f"S reads {place(load.buffer.memory, region.low, region.high)}",
        related,
        f"call DataCacheCleanAndInvalid on this address before {line(load.stack, load.stack)}",
    )


def shared_line(write: MemoryAccess, other: MemoryAccess, fetched_at: Stack | None) -> Finding:
    """`fetched_at` is given if the other write came first, but after `write`'s line was fetched there."""
    message = f"{_who(write, other)} and {_who(other, write)} write to one cache line of `{write.buffer.name}`"
    related = [_related(other, write, "this writes other bytes of the line; a scalar store writes back all of it")]
    if fetched_at:
        message = f"this store writes back an old cache line of `{write.buffer.name}`, which undoes a later write"
        related.append(Related(users_call(fetched_at)[0].location, "the line was already in the cache from here"))
        advice = f"call DataCacheCleanAndInvalid on this address before {line(write.stack, write.stack)}"
    elif write.pipe.core is not other.pipe.core:
        apart = f"{CACHE_LINE_BYTES} bytes apart"
        advice = f"keep each core's scalar stores {apart}, or use WriteGmByPassDCache or DataCopyPad"
    elif other.access_path:
        advice = f"call DataCacheCleanAndInvalid after {line(other.stack, write.stack)}, or store with DataCopyPad"
    else:
        event = f"HardEvent::{other.pipe.name}_S"
        advice = (
            f"add SetFlag<{event}> and its WaitFlag after {line(other.stack, write.stack)}, or store with DataCopyPad"
        )
    label = f"{write.pipe.name} writes {place(write.buffer.memory, write.region.low, write.region.high)}"
    return _finding(write, other, message, label, related, advice)


def _is_only_unclean(current: MemoryAccess, store: MemoryAccess) -> bool:
    """Whether cleaning the cache may be all that is missing. Cores that never met need more."""
    return current.pipe.core is store.pipe.core or store.pipe.core in current.pipe.remote_clocks


def _unclean_store(access: MemoryAccess, store: MemoryAccess, where: str) -> Finding:
    stored = line(store.stack, access.stack)
    return _finding(
        access,
        store,
        f"{_who(access, store)} {DOES[access.mode]} `{access.buffer.name}` while a scalar store to it may still be in "
        + ("the data cache" if access.pipe.core is store.pipe.core else f"the data cache of {store.pipe.core}"),
        f"{access.pipe.name} {DOES[access.mode]} {where}",
        [_related(store, access, "this store reaches GM only when its cache line is cleaned")],
        f"call DataCacheCleanAndInvalid on that address after {stored}, before the synchronisation",
    )


def _finding(
    access: MemoryAccess,
    other: MemoryAccess,
    message: str,
    label: str,
    related: list[Related],
    advice: str,
    detail: str = "",
    exemption: str = "",
) -> Finding:
    rule = "pipe-race" if access.pipe.core is other.pipe.core else "core-race"
    # Two buffers that overlap are the caller's doing.
    if are_one_library_call(access.stack, other.stack) and _is_same_buffer(access, other):
        exemption, advice = "within-a-library-call", ""
    when = context(access.pipe.core, access.stack, access.issued_at, access.visit)
    finding = access.pipe.core.finding(
        rule,
        message,
        stack=access.stack,
        label=label,
        related=related,
        help=advice,
        detail=detail,
        exemption=exemption,
        buffers=(access.buffer.name, other.buffer.name),
    )
    return replace(finding, context=when)


def _related(access: MemoryAccess, seen_from: MemoryAccess, message: str) -> Related:
    if are_one_library_call(access.stack, seen_from.stack):
        return Related(access.stack[0].location, message)
    core = access.pipe.core
    where = describe_calls(access.stack) if core is seen_from.pipe.core else core.context(access.stack)
    return Related(users_call(access.stack)[0].location, message, where)


def _who(access: MemoryAccess, other: MemoryAccess) -> str:
    if isinstance(access.region, ThreadRegion):
        thread = access.region.who((access.region.overlap(other.region) or (other.region.low,))[0])
        return thread if access.pipe.core is other.pipe.core else f"{thread} of {access.pipe.core}"
    if access.pipe.core is not other.pipe.core:
        return str(access.pipe.core)
    return "scalar code" if access.pipe.name == "S" else access.pipe.name


def _is_same_buffer(first: MemoryAccess, second: MemoryAccess) -> bool:
    """Each allocation from a queue is a new Buffer, and a second tensor over the same bytes is the same to its user."""
    one, other = first.buffer, second.buffer
    return one.start == other.start and (one.name == other.name or one.end == other.end)


def _source_order(first: MemoryAccess, second: MemoryAccess) -> tuple[Location, Location]:
    one, other = fork(first.issued_at, second.issued_at)
    return one.location, other.location


def _is_later(first: MemoryAccess, second: MemoryAccess) -> bool:
    """Program order. Between cores it is the order that the author most likely meant."""
    one, other = first.pipe.core, second.pipe.core
    if one is other or (one.kind == other.kind and first.visit != second.visit):
        return first.program_order > second.program_order
    if first.visit != second.visit:
        return first.visit > second.visit
    if one.kind != other.kind or one.block == other.block:
        return first.mode == "read"
    ours, theirs = _source_order(first, second)
    return ours > theirs


def _advice_within(later: MemoryAccess, earlier: MemoryAccess) -> str:
    after, before = line(earlier.issued_at, later.stack), line(later.issued_at, later.stack)
    dialect = dialect_at(later.stack, earlier.stack)
    if later.pipe is earlier.pipe:
        name = later.pipe.name
        return f"{name} may finish its operations in any order: add {dialect.barrier(name)} before {before}"
    event = f"{earlier.pipe.name}_{later.pipe.name}"
    advice = f"add {dialect.set_call(event)} after {after} and a matching {dialect.wait_flag} before {before}"
    ours, theirs = _source_order(later, earlier)
    if theirs >= ours:
        advice += ";\nset it once before the loop and wait once after it"
    if "S" in (later.pipe.name, earlier.pipe.name):
        advice += f";\n{_why_no_auto_sync(later, earlier)}"
    elif any(getattr(access.buffer.owner, "queue", None) for access in (later, earlier)):
        advice += ";\na queue orders only the two pipes that its position implies"
    return advice


def _why_no_auto_sync(access: MemoryAccess, other: MemoryAccess) -> str:
    core = access.pipe.core
    if core.auto_sync:
        return f"auto-sync does not cover {why_unseen(access) or why_unseen(other) or 'a call that is still queued'}"
    return "the compiler adds no flags " + ("on a cube core" if core.kind == "cube" else "with auto-sync off")


def _advice_across(later: MemoryAccess, earlier: MemoryAccess) -> str:
    after, before = line(earlier.issued_at, later.stack), line(later.issued_at, later.stack)
    first, second = earlier.pipe, later.pipe
    dialect = dialect_at(later.stack, earlier.stack)
    if later.stack[0].location == earlier.stack[0].location and first.core.kind == second.core.kind:
        index = dialect.sub_block_index if first.core.block == second.core.block else dialect.block_index
        return f"give each core its own part of the output, by {index}(), or accumulate with {dialect.atomic_add}"
    if first.core.block == second.core.block or first.core.kind != second.core.kind:
        return (
            f"add {dialect.cross_core_set} on PIPE_{first.name} after {after}, "
            f"and a {dialect.cross_core_wait} that holds PIPE_{second.name} before {before}"
        )
    advice = f"put SyncAll() between {after} and {before}, or give each core bytes of its own"
    if earlier.access_path and earlier.mode == "write":
        advice += ";\na scalar store also needs DataCacheCleanAndInvalid before the barrier"
    return advice
