package sim

import "github.com/simt/simt/internal/engine/event"

// An audience is all the listeners as one, for the events that are most of a run.
type audience interface {
	Access(a *event.Access)
	EndThread(at *event.At)
}

func audienceOf(listeners []event.Listener) audience {
	if len(listeners) == 1 {
		return listeners[0]
	}
	return &crowd{listeners}
}

// A crowd is an audience of any number.
type crowd struct{ listeners []event.Listener }

func (c *crowd) Access(a *event.Access) {
	for _, l := range c.listeners {
		l.Access(a)
	}
}

func (c *crowd) EndThread(at *event.At) {
	for _, l := range c.listeners {
		l.EndThread(at)
	}
}

// wordListenerOf returns the listener that is asked first about a word, and those who still need an event if it has heard.
func wordListenerOf(listeners []event.Listener) (first event.WordListener, rest audience) {
	if len(listeners) == 0 {
		return unheard{}, nil
	}
	first, ok := listeners[0].(event.WordListener)
	switch {
	case !ok:
		return unheard{}, nil
	case len(listeners) == 1:
		return first, nil
	}
	return first, audienceOf(listeners[1:])
}

// unheard asks for the event of every word.
type unheard struct{}

func (unheard) LoadWord(*event.Thread, *event.Buffer, event.Seq, int, int, uint64) bool { return false }

func (unheard) StoreWord(*event.Thread, *event.Buffer, event.Seq, int, int, uint64, bool) bool {
	return false
}
