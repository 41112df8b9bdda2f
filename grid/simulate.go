package grid

import "github.com/simt/simt/internal/core"

// Simulate makes the device a simulated one. One seed gives one execution.
func Simulate(seed uint64) Option {
	return Option{func(o *core.Options) { o.Simulated, o.Seed = true, seed }}
}

// A MemoryModel says which values a simulated load may return.
type MemoryModel uint8

// The memory models.
const (
	// Strict allows what the PTX memory model allows.
	Strict MemoryModel = iota
	// Hardware allows only what the chosen card does.
	Hardware
)

// WithMemory chooses a simulated device's memory model. The default is [Strict].
func WithMemory(m MemoryModel) Option {
	return Option{func(o *core.Options) { o.Hardware = m == Hardware }}
}

func newSimulator(*core.Device) core.Engine {
	panic(export(core.Errorf(core.Unsupported, "this build has no simulator")))
}
