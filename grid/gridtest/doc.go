// Package gridtest tests kernels under many schedules.
//
// A body is a function that sets up memory on the device it is given, launches
// kernels, and perhaps checks their results. [Run] calls it again and again, each
// time on a new simulated device with another schedule and every checker on, and
// then once on a native device. A failure is shrunk to the simplest schedule that
// still fails, and printed step by step with the command that repeats it.
// [Explore] and [Outcomes] do the same outside a test, and return what they found.
//
// A body must do the same whenever the device does: seed its random inputs. Bodies
// run one at a time unless [Parallel] is given, so they may write captured variables.
//
// # Flags
//
// These flags of "go test" apply to [Run]. Each can be a variable of the environment
// instead, such as SIMT_SHARD, which suits "go test ./...".
//
//	-simt.seed=N            run only the schedule of seed N
//	-simt.runs=N            run N schedules, whatever the test asks for
//	-simt.shard=K/N         run the K-th of N disjoint shares of the seeds
//	-simt.save              keep a failing schedule in testdata/simt, where later runs try it first
//	-simt.replay=FILE       run only the schedule in FILE
//	-simt.trace=DIR         write an HTML trace of a failure into DIR
//	-simt.fail-on-warnings  fail a test that has a warning
//	-simt.gpu               end each test with a run on a real GPU
package gridtest
