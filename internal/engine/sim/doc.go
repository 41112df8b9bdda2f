// Package sim is the simulator: it runs one thread at a time, takes every choice
// from a [choice.Chooser], and tells each [event.Listener] what happens.
//
// A world is one host and its devices. Its actors take steps: a kernel thread, the
// lanes of a lockstep warp together, a host thread, or a copy. An actor is
//
//   - ready, if the chooser may pick it;
//   - blocked, while it waits for others at a barrier, a warp call, a stream or a host thread;
//   - asleep, if it could go on but has had its turn for this round, or only rereads values that have not changed.
//
// A round ends when no actor is ready. Then the sleepers wake, and the world looks
// at whether to make more blocks resident, or to report a hang. So every chooser is fair.
//
// There is no scheduler goroutine. Whoever ends a step picks the next actor, and
// passes control straight to it. Only the holder of control touches the world.
//
// The common load, store and switch each have a short cut (access.go, and coast in schedule.go). An observer
// keeps a run off all three, and a test compares the two ways event by event.
package sim
