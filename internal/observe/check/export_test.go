//go:build long

// A test file in this package makes go test compile all that imports it a second time, so there are only long ones.

package check

import "reflect"

// WithoutShortcuts makes c examine every access in full.
func (c *Checker) WithoutShortcuts() { c.shortcuts = false }

// RemembersTheSame reports whether two checkers have kept the same of all accesses so far.
func (c *Checker) RemembersTheSame(o *Checker) bool {
	return reflect.DeepEqual(c.shadows, o.shadows) &&
		reflect.DeepEqual(c.journal.entries[:cap(c.journal.entries)], o.journal.entries[:cap(o.journal.entries)]) && // a settling only shortens it
		reflect.DeepEqual(c.trail.recent(), o.trail.recent())
}
