package viewer

import (
	"fmt"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// A namer gives each subject one name, which tells it from all others of the run and says no more.
type namer struct {
	severalLaunches, severalDevices bool
}

// position spells an index with as many coordinates as its shape has.
func position(shape core.Dim3, rank int) string { return shape.At(rank).PositionIn(shape) }

// joined joins those of some texts that are not empty.
func joined(separator string, texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, separator)
}

// launchName is empty for the only launch of a run.
func (n namer) launchName(t *task) string {
	if t == nil || !n.severalLaunches {
		return ""
	}
	return fmt.Sprint("launch ", t.number)
}

// deviceName is empty for the only device of a run.
func (n namer) deviceName(device int) string {
	if !n.severalDevices {
		return ""
	}
	return fmt.Sprint("GPU ", device)
}

// taskName is empty unless t is a launch.
func (n namer) taskName(t *task) string {
	switch {
	case t.kind != event.Kernel:
		return ""
	case n.severalLaunches:
		return fmt.Sprintf("%s (%s)", t.kernel, n.launchName(t))
	}
	return t.kernel
}

// whereabouts says where a stream's work runs, as "in stream 2 on GPU 1". It leaves out what the program did not choose.
func (n namer) whereabouts(s *stream) (text string) {
	if !s.implicit {
		text = "in " + s.thread.group.name()
	}
	if n.severalDevices {
		text = joined(" ", text, "on", n.deviceName(s.device))
	}
	return text
}

// name tells a block from the rest of its launch.
func (g *group) name() string {
	switch {
	case g.task != nil:
		return "block " + position(g.task.shape.Grid, g.rank)
	case g.stream != nil:
		return fmt.Sprint("stream ", g.stream.number)
	case g.rank > 0:
		return fmt.Sprint("host thread ", g.rank)
	}
	return "host"
}

// viewerName says whose view of memory a group has, if that is known.
func (n namer) viewerName(g *group) string {
	switch {
	case g.stream != nil:
		return g.name()
	case g.task == nil:
		return "host"
	case g.sm < 0:
		return ""
	}
	return joined(" ", n.deviceName(g.device), fmt.Sprint("SM ", g.sm))
}

// shortName tells t from the rest of its group. It is empty if t stands for all of that.
func (t *thread) shortName() string {
	g := t.group
	if g.task == nil || g.unplaced || g.task.shape.Block.Count() == 1 {
		return ""
	}
	return "thread " + position(g.task.shape.Block, t.rank)
}

func (n namer) threadName(t *thread) string {
	g, block := t.group, t.group.name()
	if t.shortName() != "" && g.task.shape.Grid.Count() == 1 {
		block = ""
	}
	return joined(" ", n.launchName(g.task), block, t.shortName())
}
