// Package grid runs CUDA-style kernels on goroutines.
//
// A kernel is a type with a Run method, or a function. A launch runs it once
// for each thread of a grid of blocks. The threads of a block can share memory
// (package sharedmem) and wait for each other at barriers; each 32 of them, in
// order of rank, form a warp whose lanes can exchange values (package warp).
//
// A [Device] is native or simulated. A native device spreads blocks over all
// cores, and is fastest on kernels that "simt gen" has compiled. A simulated one
// ([Simulate]) runs one thread at a time on a GPU's memory model, takes every
// choice from a seed, and reports what is wrong as a [Finding].
//
// # Terms
//
//   - The scope of an atomic or a fence is the set of threads that it reaches:
//     the block, the device, or the system, which adds the host and other devices.
//   - A block is resident from its start to its end. A card holds only so many
//     ([Device.ResidentBlocks]), and a thread may wait only for resident blocks.
//   - A thread is blocked while it waits at a barrier or a warp call. Threads that
//     have returned drop out of barriers, votes and masks.
//   - A thread spins when it polls with atomic or volatile loads. It gives way by
//     itself. As in CUDA, a loop of plain loads may never end.
//   - A fault is an error that ends a launch: an index out of range, a failed
//     assertion, a panic. As in CUDA it is sticky: the device runs nothing more.
//
// Kernels reach memory only through a [Buffer]. Captured variables, slices and
// package variables bypass the simulator, and "simt vet" reports writes to them.
package grid
