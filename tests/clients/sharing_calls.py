"""Which of a trace's calls share, and the claims that cover each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from traces import Call, Traced

FABRIC_HANDLE, NO_GPU, SYNC_MEMOPS = 8, 0xFFFFFFFF, 0x80


def by_function(rows: dict[str, str]) -> dict[str, str]:
    return {function: claim for claim, functions in rows.items() for function in functions.split()}


CLAIMS = by_function(
    {
        "export.shares": "cudaIpcGetMemHandle",
        "open.maps": "cudaIpcOpenMemHandle",
        "close.counted": "cudaIpcCloseMemHandle",
        "driver.memory_handles": "cuIpcGetMemHandle cuIpcOpenMemHandle",
        "driver.open_counted": "cuIpcCloseMemHandle",
        "event.either_process": "cudaIpcGetEventHandle cudaIpcOpenEventHandle",
        "driver.event_handles": "cuIpcGetEventHandle cuIpcOpenEventHandle",
        "pool.shares": "cuMemPoolExportToShareableHandle cudaMemPoolExportToShareableHandle "
        "cuMemPoolImportFromShareableHandle cudaMemPoolImportFromShareableHandle",
        "pool.pointer_shares": "cuMemPoolExportPointer cudaMemPoolExportPointer "
        "cuMemPoolImportPointer cudaMemPoolImportPointer",
        "pool.access": "cuMemPoolSetAccess cudaMemPoolSetAccess",
        "vmm.shares": "cuMemExportToShareableHandle cuMemImportFromShareableHandle",
        "vmm.access": "cuMemSetAccess",
        "vmm.retain": "cuMemRetainAllocationHandle",
        "multicast.shares": "cuMulticastCreate cuMulticastAddDevice cuMulticastBindMem cuMulticastBindAddr "
        "cuMulticastUnbind",
        "dma_buf.exports": "cuMemGetHandleForAddressRange",
        "host.registers": "cuMemHostRegister cudaHostRegister",
        "peer.enable_reaches_all": "cuCtxEnablePeerAccess cudaDeviceEnablePeerAccess",
        "peer_copy.copies": "cuMemcpyPeer cudaMemcpyPeer",
        "peer_copy.async_copies": "cuMemcpyPeerAsync cudaMemcpyPeerAsync",
        "peer_copy.volume": "cuMemcpy3DPeer cudaMemcpy3DPeer",
        "peer_copy.async_volume": "cuMemcpy3DPeerAsync cudaMemcpy3DPeerAsync",
        "memcpy.batch": "cuMemcpyBatchAsync cudaMemcpyBatchAsync",
        "stream.write_value": "cuStreamWriteValue32 cuStreamWriteValue64",
        "stream.wait_value": "cuStreamWaitValue32 cuStreamWaitValue64",
        "stream.batch_values": "cuStreamBatchMemOp",
        "pointer.sync_memops": "cuPointerSetAttribute",
    }
)
# These share only if another process made their object.
CLAIMS_ON_IMPORTS = by_function(
    {
        "event.wait": "cuStreamWaitEvent cudaStreamWaitEvent",
        "event.query": "cuEventQuery cudaEventQuery",
        "event.synchronize": "cuEventSynchronize cudaEventSynchronize",
        "pool.free_either_way": "cuMemFree cudaFree cuMemFreeAsync cudaFreeAsync",
    }
)


@dataclass(frozen=True, order=True)
class Reliance:
    function: str
    claim: str
    has_failed: bool = False

    @property
    def is_import(self) -> bool:
        return is_import(self.function) and not self.has_failed


def is_import(function: str) -> bool:
    return "IpcOpen" in function or "Import" in function


def claims_of(call: Call) -> Iterator[str]:
    if call.function in CLAIMS:
        yield CLAIMS[call.function]
    if call.handle_type & FABRIC_HANDLE:
        yield "vmm.fabric"
    if call.function in ("cuCtxSetFlags", "cuDevicePrimaryCtxSetFlags") and call.flags & SYNC_MEMOPS:
        yield "context.sync_memops"


def reliances(calls: Iterable[Call]) -> Iterator[Reliance]:
    """Of one process. A call that failed counts, since on another machine it may not."""
    imported, on_host = set(), set()
    for call in calls:
        claims = list(claims_of(call))
        if call.target in imported and call.function in CLAIMS_ON_IMPORTS:
            claims.append(CLAIMS_ON_IMPORTS[call.function])
        # Memory that is never mapped shares nothing. NCCL creates some only to see whether it may.
        if call.function == "cuMemMap" and call.other in on_host:
            claims.append("vmm.host_memory")
        if is_import(call.function) and call.target:
            imported.add(call.target)
        elif call.function == "cuMemCreate" and call.gpu == NO_GPU:
            on_host.add(call.target)
        elif any(word in call.function for word in ("Destroy", "Free", "Close", "Release")):
            imported.discard(call.target)
            on_host.discard(call.target)
        yield from (Reliance(call.function, claim, call.result != 0) for claim in claims)


def reliances_in(traced: Traced) -> set[Reliance]:
    return {reliance for calls in traced.processes() for reliance in reliances(calls)}
