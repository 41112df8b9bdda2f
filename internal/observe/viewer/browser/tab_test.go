package browser_test

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A tab shows one page after another.
type tab struct {
	testing.TB
	*session
	id string
}

// A size is that of a window, in CSS pixels.
type size struct{ width, height int }

func (s size) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

var phone, desktop = size{360, 640}, size{1280, 720}

//go:embed testdata/audit.js
var auditScript string

func newTab(tb testing.TB, launch launcher) tab {
	tb.Helper()
	t := tab{TB: tb, session: newSession(tb, launch)}
	var created struct{ Context string }
	require.NoError(tb, t.call("browsingContext.create", object{"type": "tab"}, &created))
	t.id = created.Context
	require.NoError(tb, t.call("script.addPreloadScript", object{"functionDeclaration": "() => {" + auditScript + "}"}, nil))
	return t
}

func (t tab) in(tb testing.TB) tab { return tab{tb, t.session, t.id} }

func (t tab) do(method string, params object, result any) {
	t.Helper()
	params["context"] = t.id
	require.NoError(t, t.call(method, params, result))
}

// eval returns the value of an expression as a string, once it has one.
func (t tab) eval(expression string) string {
	t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	params := object{"expression": "(async () => String(await (" + expression + ")))()", "target": object{"context": t.id}, "awaitPromise": true}
	require.NoError(t, t.call("script.evaluate", params, &reply))
	require.Empty(t, reply.ExceptionDetails.Text, expression)
	return reply.Result.Value
}

func (t tab) text(selector string) string {
	t.Helper()
	return strings.ReplaceAll(t.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent).join('|')", selector)), "\u00a0", " ")
}

// settle waits until the page has been drawn, and checks that its script has had no error.
func (t tab) settle() {
	t.Helper()
	require.Empty(t, t.eval("audit.settle()"))
}

func (t tab) resize(s size) {
	t.Helper()
	t.do("browsingContext.setViewport", object{"viewport": object{"width": s.width, "height": s.height}}, nil)
}

// open loads a file afresh, even if only its fragment differs from the last.
func (t tab) open(file, fragment string) {
	t.Helper()
	file, err := filepath.Abs(file)
	require.NoError(t, err)
	address := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(file)), RawQuery: fmt.Sprint(t.lastID), Fragment: fragment}
	t.do("browsingContext.navigate", object{"url": address.String(), "wait": "complete"}, nil)
	t.settle()
}

func (t tab) reload() {
	t.Helper()
	t.do("browsingContext.reload", object{"wait": "complete"}, nil)
	t.settle()
}

// WebDriver's codes for keys.
const (
	keyTab, keyShift, keyEscape       = "\ue004", "\ue008", "\ue00c"
	keyEnter                          = "\ue006"
	keyPageUp, keyPageDown            = "\ue00e", "\ue00f"
	keyEnd, keyHome                   = "\ue010", "\ue011"
	keyLeft, keyUp, keyRight, keyDown = "\ue012", "\ue013", "\ue014", "\ue015"
)

func (t tab) act(source object, actions []object) {
	t.Helper()
	source["actions"] = actions
	t.do("input.performActions", object{"actions": []object{source}}, nil)
	t.settle()
}

// press types chords, each of which is a key or keyShift and a key.
func (t tab) press(chords ...string) {
	t.Helper()
	var actions []object
	for _, chord := range chords {
		for _, direction := range []string{"keyDown", "keyUp"} {
			for _, key := range chord {
				actions = append(actions, object{"type": direction, "value": string(key)})
			}
		}
	}
	t.act(object{"type": "key", "id": "keyboard"}, actions)
}

// drag puts a "mouse" or a "touch" down on the middle of an element, moves it, and lifts it.
func (t tab) drag(pointer, selector string, dx, dy int) {
	t.Helper()
	var at [2]int
	require.NoError(t, json.Unmarshal([]byte(t.eval(fmt.Sprintf("audit.middleOf(%q)", selector))), &at))
	actions := []object{{"type": "pointerMove", "x": at[0], "y": at[1]}, {"type": "pointerDown", "button": 0}}
	const moves = 4
	for i := 1; i <= moves && (dx != 0 || dy != 0); i++ {
		actions = append(actions, object{"type": "pointerMove", "x": at[0] + dx*i/moves, "y": at[1] + dy*i/moves}, object{"type": "pause", "duration": 30})
	}
	t.act(object{"type": "pointer", "id": pointer, "parameters": object{"pointerType": pointer}}, append(actions, object{"type": "pointerUp", "button": 0}))
}

func (t tab) click(selector string) { t.Helper(); t.drag("mouse", selector, 0, 0) }
func (t tab) tap(selector string)   { t.Helper(); t.drag("touch", selector, 0, 0) }

// screenshot saves all of the page, also what is scrolled out of the window.
func (t tab) screenshot(file string) {
	t.Helper()
	t.eval("(document.documentElement.style.scrollbarWidth = 'none', audit.settle().then(audit.settle))") // or the picture would move it
	var picture struct{ Data []byte }
	t.do("browsingContext.captureScreenshot", object{"origin": "document"}, &picture)
	require.NoError(t, os.WriteFile(file, picture.Data, 0o600))
}
