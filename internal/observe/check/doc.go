// Package check finds bugs in a simulation by listening to its events.
//
// Two accesses race if they overlap, one writes, nothing orders them, and they are
// not both strong at scopes that include each other. Order is PTX's causality:
//
//	PTX                            here
//	program order                  one thread
//	barriers, warp.Sync            a time for the block and for the warp (meet.go)
//	the cluster's barrier          a clock for each phase (cluster.go)
//	streams, events, host threads  a clock for each task (task.go, dependent.go)
//	release and acquire patterns   heads that travel with a flag (pattern.go, flag.go)
//	observation                    a strong read orders the strong writes before it (race.go)
//	fence.sc order                 only where word of one fence has reached the other (fenceorder.go)
//
// Time is the event stream's, so a [clock] is a sparse map from threads, warps,
// blocks and streams to the time up to which all that they did is known.
//
// Shadow memory keeps a few accesses to each cell (shadow.go), and the rest where flags may
// need them (crowd.go). Nothing up to a floor can race: the last barrier in shared memory, and in
// global memory the start of a launch that follows all earlier work. Loads of a buffer that nothing has
// written since then are only listed (deferred.go), and most other accesses take a shortcut (shortcut.go).
// Some races are only warnings, by what their lines are seen to do (benign.go).
//
// Whatever is bounded here errs one way: shadow memory forgets accesses, and clocks
// gain order. That can hide a race, and never invents one.
//
// The common access allocates nothing and looks at no clock. Reports are worked out
// once for each pair of lines, from a journal of recent synchronization and a trail of
// recent accesses (inquiry.go).
package check
