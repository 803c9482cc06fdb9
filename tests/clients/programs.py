"""The client programs, and the features of conformance/clients that each stands for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Program:
    title: str
    file: str
    client: str
    feature: str
    variables: tuple[str, ...] = ()
    # It uses a part of each of these, so they can explain its failure, and its success says nothing about them.
    leans_on: tuple[str, ...] = ()
    # Optional features that it uses and no variable shows, so that all doctor can say is "do not use".
    asks_for: tuple[str, ...] = ()
    mpirun_options: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.title.replace(" ", "-")

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature, *self.leans_on, *self.asks_for)


SHARING = "sharing tensors between processes"
ALLOCATOR = "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:"
ONE_GPU = ("several processes on one GPU",)

TENSOR = Program("PyTorch tensor", "pytorch_tensor.py", "pytorch", SHARING)
EXPANDABLE = Program(
    "PyTorch expandable segments",
    "pytorch_tensor.py",
    "pytorch",
    "sharing expandable segments",
    (ALLOCATOR + "True",),
    leans_on=(SHARING, "expandable segments"),
)
EVENT = Program("PyTorch event", "pytorch_event.py", "pytorch", SHARING)
POOL = Program(
    "cuda-core pool", "cuda_core_pool.py", "cuda-python", "sharing pools", leans_on=("granting access to a pool",)
)
NCCL = Program(
    "NCCL", "nccl_collectives.cu", "nccl", "peer buffers from cuMemCreate", ("NCCL_MULTI_RANK_GPU_ENABLE=1",)
)
NCCL_LEGACY = Program(
    "NCCL without VMM", NCCL.file, "nccl", "peer buffers from cudaMalloc", (*NCCL.variables, "NCCL_CUMEM_ENABLE=0")
)
NVSHMEM = Program("NVSHMEM", "nvshmem_ring.cu", "nvshmem", "heap from cuMemCreate", asks_for=ONE_GPU)
NVSHMEM_LEGACY = Program(
    "NVSHMEM without VMM",
    "nvshmem_ring.cu",
    "nvshmem",
    "heap from cudaMalloc",
    ("NVSHMEM_DISABLE_CUDA_VMM=1",),
    asks_for=ONE_GPU,
)
UCX = Program("UCX", "ucx_messages.cu", "ucx", "cuda_ipc transport", leans_on=("posix transport",))
MPI_SMCUDA = Program(
    "Open MPI over smcuda",
    "mpi_messages.cu",
    "openmpi",
    "CUDA IPC in smcuda",
    leans_on=("staging through shared host memory",),
    mpirun_options=tuple("--mca pml ob1 --mca btl self,smcuda".split()),
)
MPI_UCX = Program(
    "Open MPI over UCX",
    "mpi_messages.cu",
    "openmpi",
    UCX.feature,
    leans_on=UCX.leans_on,
    mpirun_options=tuple("--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca btl self".split()),
)
# On one node it tries a fabric handle only to log whether it could have one.
MSCCLPP = Program("MSCCL++", "mscclpp_writes.cu", "mscclpp", "memory from cudaMalloc", leans_on=("multi-node NVLink",))

IN_PYTHON = (TENSOR, EXPANDABLE, EVENT, POOL)
PROGRAMS = (*IN_PYTHON, NCCL, NCCL_LEGACY, NVSHMEM, NVSHMEM_LEGACY, UCX, MPI_SMCUDA, MPI_UCX, MSCCLPP)
CLIENTS = tuple(dict.fromkeys(program.client for program in PROGRAMS))
