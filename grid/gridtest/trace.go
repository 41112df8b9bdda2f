package gridtest

import (
	"fmt"
	"path/filepath"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/trace"
)

// writeTrace replays a failure into an HTML page if that was asked for, and says what it did.
func (s *search) writeTrace(f *Failure) string {
	if s.traceDir == "" {
		return ""
	}
	recorder := trace.New()
	r := &run{script: f.script}
	<-s.start(r, grid.NewDevice(append(r.options(s.on, r.chooser(), &r.meter), r.output(), recorder.Option())...))

	if recorder.Title = f.headline(); s.tb != nil {
		recorder.Title = s.tb.Name()
	}
	if len(f.findings) == 0 && r.err != nil {
		recorder.Note = r.err.Error()
	}
	recorder.Add(f.findings...)
	path, err := filepath.Abs(filepath.Join(s.traceDir, fileName(recorder.Title)+".html"))
	if err == nil {
		err = writeInto(path, func() error { return recorder.WriteFile(path) })
	}
	if err != nil {
		return fmt.Sprint("The trace was not written: ", err)
	}
	return "Trace: " + path
}
