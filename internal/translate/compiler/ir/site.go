package ir

import "go/token"

// SiteOf returns the user's line that s comes from. It is invalid for most statements that the passes make.
func SiteOf(s Stmt) token.Pos {
	if site := siteField(s); site != nil {
		return *site
	}
	return token.NoPos
}

// Locate gives s a site, unless it has one. An Op keeps its own, even an invalid one, since faults report that.
func Locate(s Stmt, at token.Pos) {
	if _, isOp := s.(*Op); isOp {
		return
	}
	if site := siteField(s); site != nil && !site.IsValid() {
		*site = at
	}
}

// A Caller is an inlined call that leads to a site. A fault reports those too. It is nil in the kernel's own Run.
type Caller struct {
	Site token.Pos
	From *Caller
}

// SetCaller says how s was reached, if s may report that.
func SetCaller(s Stmt, from *Caller) {
	switch s := s.(type) {
	case *Guard:
		s.Fail.From = from
	case *Op:
		s.From = from
	case *Loop:
		s.From = from
	case *Wait:
		s.From = from
	}
}

func siteField(s Stmt) *token.Pos {
	switch s := s.(type) {
	case *Assign:
		return &s.Site
	case *Load:
		return &s.Site
	case *Store:
		return &s.Site
	case *Update:
		return &s.Site
	case *Guard:
		return &s.Fail.Site
	case *Op:
		return &s.Site
	case *If:
		return &s.Site
	case *Loop:
		return &s.Site
	case *Wait:
		return &s.Site
	}
	return nil
}

// Busiest guesses how much work the statements do, in nodes, and returns the site that has the most of it.
func Busiest(list ...Stmt) (site token.Pos, total int) {
	work := map[token.Pos]int{}
	var visit func(list []Stmt, rounds int)
	visit = func(list []Stmt, rounds int) {
		for _, s := range list {
			n := rounds
			if _, isGuard := s.(*Guard); !isGuard { // whose report is never run
				MapReads(s, func(e Expr) Expr {
					n += rounds * Size(e)
					return e
				})
			}
			total += n
			if at := SiteOf(s); at.IsValid() {
				if work[at] += n; work[at] > work[site] {
					site = at
				}
			}
			for _, l := range Lists(s) {
				visit(*l, RoundsInside(s, rounds))
			}
		}
	}
	visit(list, 1)
	return site, total
}

// RoundsInside guesses how often the lists of s run, if s itself runs so often.
func RoundsInside(s Stmt, rounds int) int {
	const perLoop, most = 8, 1 << 15
	if _, isLoop := s.(*Loop); isLoop {
		return min(rounds*perLoop, most)
	}
	return rounds
}
