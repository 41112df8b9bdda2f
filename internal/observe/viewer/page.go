package viewer

import (
	"cmp"
	"embed"
	"errors"
	"html/template"
	"io"
	"slices"
	"sync"

	"github.com/simt/simt/grid"
)

//go:embed page
var files embed.FS

// scripts are joined into one module, in this order.
var scripts = []string{
	"model.js", "rows.js", "timeline.js", "labels.js", "draw.js", "step.js", "source.js",
	"memory.js", "heat.js", "waits.js", "address.js", "actions.js", "main.js",
}

var page = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(files, "page/index.html")) })

// A Page is what the caller adds to a recording.
type Page struct {
	Title, Note string
	Findings    []grid.Finding // beside the devices' own
	Failure     error          // why the run failed, if it did
}

// findings returns those that were added, and the one that the failure is, if it is one.
func (p *Page) findings() []grid.Finding {
	if f, ok := errors.AsType[grid.Finding](p.Failure); ok {
		return append(slices.Clip(p.Findings), f)
	}
	return p.Findings
}

// WriteHTML writes the page of what has happened so far. A nil r has recorded nothing.
func (r *Recorder) WriteHTML(w io.Writer, p Page) error {
	if r == nil || len(r.devices) == 0 {
		return errors.New("nothing was recorded: pass the recorder's Option to grid.NewDevice, and use the device, before writing the trace")
	}
	p.Title = cmp.Or(p.Title, "simt trace")
	//nolint:gosec // the style and the scripts are the package's own files
	return page().Execute(w, struct {
		Trace  *document
		Style  template.CSS
		Script template.JS
	}{r.build(p), template.CSS(join("style.css")), template.JS(join(scripts...))})
}

func join(names ...string) (text string) {
	for _, name := range names {
		b, _ := files.ReadFile("page/" + name) // embedded
		text += string(b)
	}
	return text
}
