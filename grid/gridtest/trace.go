package gridtest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
	recorder.Failure = withoutPreamble(r.err)
	recorder.Add(f.findings...)
	path, err := writePage(s.traceDir, recorder)
	if err != nil {
		return fmt.Sprint("The trace was not written: ", err)
	}
	return "Trace: " + path
}

// withoutPreamble drops what a test had logged before it failed, so that the page begins with the failure.
func withoutPreamble(err error) error {
	if f, ok := err.(*testFailure); ok { //nolint:errorlint // one that is joined with a panic stays whole
		return &testFailure{at: f.at, log: f.log[max(0, strings.Index(f.log, f.at+": ")):]}
	}
	return err
}

// writePage names a page after its title, and replaces the one that an earlier run of this package left. But under
// "go test ./..." other packages may share the directory, and have a test of the same name. So each page ends with
// a mark of its package, and the name gets that mark too if it is taken.
func writePage(dir string, recorder *trace.Recorder) (path string, err error) {
	packageDir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(packageDir))
	mark := fmt.Sprintf("<!-- package %x -->\n", sum[:4])
	var page bytes.Buffer
	if err := recorder.WriteHTML(&page); err != nil {
		return "", err
	}
	page.WriteString(mark)

	stem, err := filepath.Abs(filepath.Join(dir, fileName(recorder.Title)))
	if err != nil {
		return "", err
	}
	path = stem + ".html"
	err = writeInto(path, func() error {
		if !claim(path, mark) {
			path = fmt.Sprintf("%s-%x.html", stem, sum[:4])
		}
		return os.WriteFile(path, page.Bytes(), 0o666)
	})
	return path, err
}

// claim reports whether a file is new, or ends with a mark. Packages run side by side, so it makes a new one at once.
func claim(path, mark string) bool {
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		return f.Close() == nil
	}
	old, _ := os.ReadFile(path) // one that cannot be read is not ours
	return bytes.HasSuffix(old, []byte(mark))
}
