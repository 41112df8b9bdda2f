package clang

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/simt/simt/internal/translate/port/library"
)

// headers says what came of a file's #include lines.
type headers struct {
	found   []string
	missing []string // those that may matter to a kernel
	own     []string // those of the missing that are the user's, and not the system's
}

// supplyHeaders chooses the library's headers that the file needs, and makes an empty file for each header that is
// missing, since clang would stop at the first.
func (w *workspace) supplyHeaders(ctx context.Context) (headers, error) {
	found, missing, err := w.dependencies(ctx)
	if err != nil {
		return headers{}, err
	}
	var included []string
	var text strings.Builder
	for _, file := range found {
		if name, ok := w.inLibrary(file); ok {
			included = append(included, name)
			continue
		}
		own, _ := os.ReadFile(file) // clang reports one that cannot be read
		text.Write(own)
	}
	needed := ""
	for _, name := range library.Needed(included, text.String()) {
		needed += "#include <" + name + ">\n"
	}
	for _, name := range missing {
		stub := filepath.Join(w.emptyPath(), name)
		if !strings.HasPrefix(stub, w.path(emptyDir)+string(filepath.Separator)) {
			continue // it climbs too far, and clang will say that it is missing
		}
		if err := os.MkdirAll(filepath.Dir(stub), 0o700); err != nil {
			return headers{}, err
		}
		if err := os.WriteFile(stub, nil, 0o600); err != nil {
			return headers{}, err
		}
	}
	// Any header may define a macro that an #if tests, with no error to show for it. C++'s own have no extension.
	hasTest := conditional.MatchString(text.String())
	h := headers{found: found}
	for _, name := range missing {
		isOwn := strings.Contains(text.String(), `"`+name+`"`) || strings.HasPrefix(filepath.Ext(name), ".cu")
		if isOwn {
			h.own = append(h.own, name)
		}
		if isOwn || hasTest && filepath.Ext(name) != "" {
			h.missing = append(h.missing, name)
		}
	}
	return h, os.WriteFile(w.path(neededFile), []byte(needed), 0o600)
}

var (
	conditional = regexp.MustCompile(`#\s*(if|elif)`)
	dependency  = regexp.MustCompile(`(?:\\[ #]|\S)+`)
	unescape    = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// dependencies returns the paths of the files that the preprocessor reads, and the names that it does not find.
func (w *workspace) dependencies(ctx context.Context) (found, missing []string, err error) {
	cmd := w.command(ctx, "-M", "-MG", "-MT", "target")
	var messages bytes.Buffer
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if len(out) == 0 {
		if _, fault := w.diagnose(messages.String()); fault != nil {
			return nil, nil, fault
		}
		return nil, nil, w.failure(messages.String(), err)
	}
	for _, word := range dependency.FindAllString(string(out), -1)[1:] {
		switch name := unescape.Replace(word); {
		case word == `\`:
		case filepath.IsAbs(name):
			found = append(found, name)
		default:
			missing = append(missing, name)
		}
	}
	return found, missing, nil
}
