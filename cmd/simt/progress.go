package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"go.uber.org/atomic"
)

// firstProgress is how long a command works before it says so.
var firstProgress = 3 * time.Second

// A progress prints a line now and then while a command takes long. The command writes its own messages through it,
// so that the two never mix.
type progress struct {
	state atomic.String
	stop  func() // returns once the last line has been written

	mu sync.Mutex
	w  io.Writer
}

// showProgress doubles the wait after each line, up to half a minute.
func showProgress(w io.Writer, name string, first time.Duration) *progress {
	done, ended := make(chan struct{}), make(chan struct{})
	p := &progress{w: w}
	p.stop = sync.OnceFunc(func() {
		close(done)
		<-ended
	})
	began := time.Now()
	go func() {
		defer close(ended)
		for wait := first; ; wait = min(2*wait, 30*time.Second) {
			select {
			case <-done:
				return
			case <-time.After(wait):
			}
			line := fmt.Sprintf("%s: still working after %v", name, time.Since(began).Round(time.Second))
			if state := p.state.Load(); state != "" {
				line += ": " + state
			}
			fmt.Fprintln(p, line)
		}
	}()
	return p
}

// set says what the command is doing, or how far it has come.
func (p *progress) set(state string) { p.state.Store(state) }

func (p *progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.w.Write(text)
}
