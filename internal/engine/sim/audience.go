package sim

import "github.com/simt/simt/internal/engine/event"

// An audience is all the listeners as one, for the events that are most of a run.
type audience interface {
	Access(a *event.Access)
	BeginThread(at *event.At)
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

func (c *crowd) BeginThread(at *event.At) {
	for _, l := range c.listeners {
		l.BeginThread(at)
	}
}

func (c *crowd) EndThread(at *event.At) {
	for _, l := range c.listeners {
		l.EndThread(at)
	}
}
