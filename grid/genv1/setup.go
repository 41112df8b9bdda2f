package genv1

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
)

// The functions of this file are for Setup, where a panic declines the launch.

func insist(ok bool, otherwise string) {
	if !ok {
		panic(otherwise)
	}
}

// RequireDims requires that blocks extend along no more than the first n axes.
func (b *Block) RequireDims(n int) {
	dim := b.launch.Block
	insist(dim.Z == 1 && (n == 2 || dim.Y == 1), "the block extends along an axis whose ThreadIdx the kernel never reads")
}

// RequireCooperative requires a cooperative launch.
func (b *Block) RequireCooperative() { insist(b.launch.Cooperative, "the launch is not cooperative") }

// Require requires a compute capability.
func (b *Block) Require(capability int) { b.t.Require(capability, "a call") }

// RequireValue requires that lanes can exchange values of type T.
func RequireValue[T any](b *Block) { b.t.CheckValue(reflect.TypeFor[T]()) }

// Plain returns the window of one of the kernel's buffers, which must be alive, and within this device's reach.
func Plain[T any](b *Block, buffer grid.Buffer[T]) Mem[T] {
	v := bridge.View(buffer)
	if v.N == 0 {
		return nil
	}
	if v.H.Key != b.launch.Device.Key && !b.t.ReachesPeer(v.H) {
		panic(fmt.Sprintf("the argument %q is freed or another device's", buffer.Name()))
	}
	if v.H.IsVolatile() {
		b.volatile = append(b.volatile, v.H)
	}
	b.arguments = append(b.arguments, core.Reinterpret[byte](v))
	return core.Window(v)
}

// Writable is Plain for a buffer that must not be constant memory.
func Writable[T any](b *Block, buffer grid.Buffer[T]) Mem[T] {
	h := bridge.View(buffer).H
	insist(h == nil || !h.Mem.ReadOnly, "it may write constant memory")
	return Plain(b, buffer)
}

// Watch makes it a fault to free one of the kernel's buffers while a thread waits.
func Watch[T any](b *Block, buffer grid.Buffer[T]) {
	if h := bridge.View(buffer).H; h != nil {
		b.watched = append(b.watched, h)
	}
}

// PerThread returns an array with an element for each thread.
func PerThread[T any](b *Block) Mem[T] { return workersOwn[T](b.size) }

// Interleaved returns room for an array of n elements for each lane of each warp.
func Interleaved[T any](b *Block, n int) Mem[T] {
	return workersOwn[T](n * core.RoundUp(b.size, core.WarpSize))
}

func workersOwn[T any](n int) Mem[T] {
	// The spare elements keep other workers' arrays off its cache lines.
	// Where they fill whole lines, no vector straddles two.
	size := max(core.SizeOf[T](), 1)
	spare := core.RoundUp(core.CacheLine, size) / size
	return make([]T, n+2*spare)[spare:][:n]
}

// Combine returns sums that the worker may add to in place of mem, which is from
// Plain. They are added to mem when it stops. It reports false if that would
// cost more than it saves, or if a thread or the host could tell.
func Combine[T Integer](b *Block, mem Mem[T]) (Mem[T], bool) {
	const longest, threadsPerSum = 1 << 16, 4
	bytes := core.BytesOf(mem)
	overlapping := slices.DeleteFunc(slices.Clone(b.arguments), func(a core.View[byte]) bool {
		start := core.Address(core.Window(a))
		return start >= core.Address(bytes)+uintptr(len(bytes)) || core.Address(bytes) >= start+uintptr(a.N)
	})
	if len(overlapping) != 1 || overlapping[0].H.Mem.Space != core.Global || len(mem) > min(longest, b.launch.Grid.Count()*b.size/threadsPerSum) {
		return nil, false
	}
	sums, flush := elemsOf[T](core.NewBytes(len(bytes), core.CacheLine)), b.t.Block.Flush
	b.t.Block.Flush = func() {
		for i, sum := range sums {
			if sum != 0 {
				Add(mem.At(i), sum)
			}
		}
		if clear(sums); flush != nil {
			flush()
		}
	}
	return sums, true
}
