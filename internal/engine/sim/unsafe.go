package sim

import (
	"unsafe"

	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
)

// An actor and a thread begin with the part that choosers and listeners see, so one list serves both sides.
var _ [0]struct{} = [unsafe.Offsetof(actor{}.Actor) + unsafe.Offsetof(thread{}.Thread)]struct{}{}

func actorOf(a *choice.Actor) *actor { return (*actor)(unsafe.Pointer(a)) }

func threadsOf(parties []*event.Thread) []*thread { return *(*[]*thread)(unsafe.Pointer(&parties)) }

func threadOf(t *event.Thread) *thread { return (*thread)(unsafe.Pointer(t)) }
