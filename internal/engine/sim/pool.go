package sim

import (
	"slices"
	"sync"
)

// A Pool passes idle workers from a world that closes to a later one. To start and end
// their goroutines is half of a small run. The zero value is ready, for any number of worlds at once.
type Pool struct {
	mu     sync.Mutex
	teams  [][]*worker // the workers of one world sit in each other's seats, so they stay together
	closed bool
}

// Close ends the workers. Worlds that close later end their own.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, team := range p.teams {
		w := &world{workers: team, idle: slices.Clone(team)}
		w.dismiss(0)
	}
	p.teams, p.closed = nil, true
}

// take returns a team, or nil if there is none.
func (p *Pool) take() (team []*worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.teams) - 1; last >= 0 {
		team, p.teams = p.teams[last], p.teams[:last]
	}
	return team
}

func (p *Pool) give(team []*worker) (taken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.teams = append(p.teams, team)
	}
	return !p.closed
}

// borrowWorkers gives a world that has no workers some from its pool, if it has one.
func (w *world) borrowWorkers() {
	if w.pool != nil && len(w.workers) == 0 {
		w.workers = w.pool.take()
		w.idle = append(w.idle, w.workers...)
	}
}

// partWithWorkers leaves a world no idle workers.
func (w *world) partWithWorkers() {
	w.dismiss(maxIdleWorkers)
	// Another device's threads may still have some of the team.
	if w.pool != nil && len(w.idle) > 0 && len(w.idle) == len(w.workers) && w.pool.give(w.workers) {
		w.workers, w.idle = nil, nil
	}
	w.dismiss(0)
}
