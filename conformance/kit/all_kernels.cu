// The one file that nvcc compiles, because each costs seconds for every architecture.
#include "kit/contest.cu"
#include "kit/kernel_bodies.cu"
#include "kit/message_passing.cu"
#include "kit/multimem.cu"
#include "kit/snippets.cu"
