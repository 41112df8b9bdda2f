// Package cases holds five things that surprise people about synchronization on a
// GPU, each as kernels that go wrong and kernels that do not.
//
//   - mutex.go: a lock made of atomics guards nothing without fences.
//   - sharedlocks.go: on Kepler, shared atomics queue for one of 1024 locks.
//   - volatilereset.go: up to Pascal, a store among shared atomics can vanish.
//   - mapped.go: atomics on mapped memory are atomic within one side only.
//   - arguments.go: an atomic is indivisible, but its arguments are not.
//
// The programs mutex, shared-locks, volatile-reset, mapped-atomics and atomic-arguments,
// beside this package, run them with [Try] and print what happens on each card.
package cases

import "embed"

// Source holds the kernels' files, for grid.WithSource and for showing them.
//
//go:embed mutex.go sharedlocks.go volatilereset.go mapped.go arguments.go
var Source embed.FS
