// Package vector compiles thread loops to code in which each lane of a vector is a thread. It knows no processor:
// it writes the operations of package isa, and a [Target] gives the width, the instructions and their text.
//
// A loop becomes one function for each target, which Go calls just before the scalar loop. The function runs whole
// groups of threads along x, and the scalar loop runs what is left: all of it on another processor, and whatever
// faults.
//
// The steps, in order:
//
//	rows.go      runs two rows of a block at once, if they share loads
//	align.go     finds quotients and remainders of the thread's index
//	flatten.go   splits structs and arrays into numbers; what does not change becomes an input
//	parts.go     leaves a large element in its buffer, and reads only the parts that are used
//	warp.go      makes warp calls into moves between lanes, in a loop whose chunks are warps
//	walk.go      has one group of such a warp walk along a row
//	replay.go    makes sure that the scalar loop can repeat a fault
//	narrow.go    bounds integers with package ranges, so that most take 32 bits
//	loop.go      asks package uniformity what is the same in all lanes, and where lanes part ways
//	merge.go     joins a thread's accesses to neighbouring bytes into wider ones; the analyses then run again
//	queue.go     finds the atomics that are left to Go, and how long they may wait
//	cost.go      decides whether vectors pay, and how many groups run at once
//	prefetch.go  finds the rows that the loop will want when it next runs
//	function.go  writes the operations: control.go for statements, expr.go for expressions, access.go for memory
//	tail.go      with mask registers, runs the last columns as one more group
//	builder.go   selects the target's instruction for each, and hands it to package regalloc
//	fallback.go  drops the function where a narrower target's is better
//	entry.go     writes the Go that checks what the function takes for granted, and calls it
//
// No step rewrites the loop after merge.go, so what the analyses found stays true.
package vector
