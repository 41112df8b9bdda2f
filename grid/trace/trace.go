// Package trace records a simulated run, and writes it as one HTML page that works offline.
//
// The page steps through the run beside its source. It shows each thread's events,
// the store that each load read, what each SM and the host last saw, the arrows
// of synchronization and the one that a race lacks, and the shared-memory banks and
// locks; and of a hang, who waits for whom. It opens on the first error, or else on the
// most telling event.
//
// A page holds up to 100,000 events: those around the first finding, or else the
// last. It contains the text of every function that has an event in it, or
// that a kernel called one of those from.
package trace

import (
	"bytes"
	"io"
	"os"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/observe/viewer"
	"github.com/simt/simt/internal/setup"
)

// A Recorder records one device, with its peers. Given to another device, it starts
// afresh. The zero value is ready. Use it from the goroutine that calls the device.
type Recorder struct {
	Title string // the page's heading
	Note  string // shown under it
	// Failure says why the run failed, such as a wrong result. The page lists it as an error, unless it only repeats a finding.
	Failure error

	run      *viewer.Recorder
	findings []grid.Finding
}

// New returns a recorder that has recorded nothing.
func New() *Recorder { return new(Recorder) }

// Option makes a device report to r. It also makes the device a simulated one,
// with seed 0 unless [grid.Simulate] gives another.
func (r *Recorder) Option() grid.Option {
	return bridge.Option(func(s *setup.Settings) {
		r.run = viewer.NewRecorder(viewer.MaxEvents)
		s.Simulate(r.run)
	})
}

// Add lists findings on the page beside the device's own, such as those of package gridtest.
func (r *Recorder) Add(findings ...grid.Finding) { r.findings = append(r.findings, findings...) }

// WriteHTML writes the page of the run so far. The device may be closed.
func (r *Recorder) WriteHTML(w io.Writer) error {
	return r.run.WriteHTML(w, viewer.Page{Title: r.Title, Note: r.Note, Findings: r.findings, Failure: r.Failure})
}

// WriteFile writes the page to a file, which it replaces.
func (r *Recorder) WriteFile(name string) error {
	var page bytes.Buffer
	if err := r.WriteHTML(&page); err != nil {
		return err
	}
	return os.WriteFile(name, page.Bytes(), 0o666) //nolint:gosec // a page is for sharing, as the umask allows
}
