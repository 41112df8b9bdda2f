package sim

import (
	"unsafe"

	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/coroutine"
	"github.com/simt/simt/internal/engine/event"
)

// An actor and a thread begin with the part that choosers and listeners see, so one list serves both sides. A worker begins with its coroutine.
var _ [0]struct{} = [unsafe.Offsetof(actor{}.Actor) + unsafe.Offsetof(thread{}.Thread) + unsafe.Offsetof(worker{}.Coroutine)]struct{}{}

func actorOf(a *choice.Actor) *actor { return (*actor)(unsafe.Pointer(a)) }

// coroutineOf takes a nil worker too.
func coroutineOf(k *worker) *coroutine.Coroutine { return (*coroutine.Coroutine)(unsafe.Pointer(k)) }

func threadsOf(parties []*event.Thread) []*thread { return *(*[]*thread)(unsafe.Pointer(&parties)) }

func partiesOf(threads []*thread) []*event.Thread {
	return *(*[]*event.Thread)(unsafe.Pointer(&threads))
}

func threadOf(t *event.Thread) *thread { return (*thread)(unsafe.Pointer(t)) }

// threadAround is a.thread, if that is not nil. The CPU need not wait for a to learn where that is.
func threadAround(a *actor) *thread {
	return (*thread)(unsafe.Add(unsafe.Pointer(a), -int(unsafe.Offsetof(thread{}.actor))))
}
