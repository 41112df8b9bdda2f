// Package algo has CUB's algorithms, for a warp, a block and the whole device.
//
//	cub::WarpReduce<T>(tmp).Sum(v)              algo.WarpSum(t, v)
//	cub::BlockScan<T, N>(tmp).ExclusiveSum(...) algo.BlockExclusiveSum(t, v)
//	cub::DeviceRadixSort::SortKeys(...)         algo.DeviceSortKeys(dev, in, out)
//
// None needs temporary storage from its caller.
//
// # Warp and block calls
//
// Kernels make these. Every thread of the warp or block must make the same call,
// so none may have returned: a thread with no data passes a neutral value. Blocks
// may have any shape, and threads count in order of [grid.Thread.Rank]. Every
// thread gets the result, and calls may follow each other with no barrier
// between. For fewer lanes than a warp, see package coop.
//
// For several items a thread, as CUB's T thread_data[N], pass items[:] of a local
// array to [BlockLoad], [BlockStore] and the forms named Items.
//
// Block reductions and scans use 272 values of static shared memory for each type.
//
// # Device calls
//
// The host makes these, on a device or in a stream: see [Queue]. Each returns a
// [grid.BadArgument] finding, which leaves the device usable, if its buffers have the wrong
// lengths or overlap.
//
// A GPU keeps 256 KiB for these calls, from the first reduction or scan until it is closed.
//
// On a device, a call is in the default stream. Like [grid.Device.Launch], it first waits for
// the streams from [grid.Device.NewStream], and then for its own kernels, whose errors it returns.
//
// In a stream, a call only adds its work, as CUB's do, and [grid.Stream.Synchronize] returns the errors
// of that; offsets or levels that descend are then a fault. A call that returns a number or an element
// must wait for it, and waits for that stream alone.
//
// # Operators
//
// An operator is a pure, associative function, such as [coop.Plus] or [coop.Max].
// It need not commute: its first operand always comes from earlier in the input.
// Device calls run it on several goroutines at once.
//
// A call through a function value, for each element, takes several times as long as an addition. The forms named
// Sum, Min and Max make none, nor do those that take a [Pass]. Nor do [DeviceReduce], [DeviceInclusiveScan] and
// [DeviceExclusiveScan] once "simt gen" has run in the package that names the operator and calls them, if
// that is a declared function or a literal that captures no variable.
//
// A GPU cannot call a function value. There an operator must be one of package coop's, and an order [Less] or
// [Greater], named outside generic code, for a number type of Go's own; or else the call must take a [Pass]. Any
// other call that is given a function returns a [grid.Unsupported] finding, which leaves the device usable.
//
// An order for a sort should be a strict weak one, as [Less] is. With any other, such as < on
// floats among which is a NaN, the result may be out of order, but still holds every element once.
//
// How operands are grouped depends only on the input's length or the block's size, and on whether the device is a
// GPU. So floating-point results are the same in every run, though not those of a serial loop.
//
//simt:helpers
package algo

//go:generate go run github.com/simt/simt/cmd/simt gen -tags long
