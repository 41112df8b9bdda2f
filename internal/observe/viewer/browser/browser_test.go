package browser_test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid/trace"
)

var (
	everySize   = flag.Bool("sizes", false, "tour every page at every size, and not at one or two")
	screenshots = flag.String("screenshots", "", "save a picture of each page that is toured in this `directory`")
)

var browsers = slices.Sorted(maps.Keys(launchers))

var otherSizes = []size{{390, 720}, {844, 390}, {800, 600}, {1024, 768}, {1920, 1080}}

func TestPages(t *testing.T) {
	all := writePages(t)
	for _, browser := range browsers {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			shared := newTab(t, launchers[browser])
			for _, name := range slices.Sorted(maps.Keys(uses)) {
				t.Run(name, func(t *testing.T) {
					shared.in(t).resize(desktop)
					uses[name](shared.in(t), all)
				})
			}
			for i, name := range slices.Sorted(maps.Keys(all)) {
				// Between them the browsers see each page on a phone, on a desktop, and at one other size.
				sizes := []size{phone}
				if (i+slices.Index(browsers, browser))%2 == 1 {
					sizes = []size{desktop, otherSizes[i%len(otherSizes)]}
				}
				if *everySize {
					sizes = append([]size{phone, desktop}, otherSizes...)
				}
				t.Run("tour of "+name, func(t *testing.T) { tour(shared.in(t), all[name], browser+"-"+name, sizes) })
			}
		})
	}
}

// tour looks for what is clipped, covered or false. It opens the page at the first size, and then resizes it, light and dark by turns.
func tour(t tab, file, name string, sizes []size) {
	for i, s := range sizes {
		if t.resize(s); i == 0 {
			t.open(file, "")
		}
		t.eval(fmt.Sprintf("(location.hash = 'theme=%s', audit.settle())", []string{"dark", "light"}[i%2]))
		if *screenshots != "" {
			t.screenshot(filepath.Join(*screenshots, fmt.Sprintf("%s-%v.png", name, s)))
		}
		assert.Empty(t, t.eval("audit.tour()"), s)
	}
}

var uses = map[string]func(tab, pages){
	"a race": useRace, "heat maps": useHeatMaps, "hangs": useHangs, "barriers": useBarriers, "the address": useAddress,
	"memory": useMemory, "touch": useTouch, "streams": useStreams, "odd names": useOddNames, "an old trace": useOldTrace, "a long run": useLongRun,
}

// walk steps forward so many times, and audits each step.
func (t tab) walk(times int) {
	t.Helper()
	assert.Empty(t, t.eval(fmt.Sprintf("audit.walk(Array(%d).fill('ArrowRight'))", times)))
}

func useRace(t tab, all pages) {
	t.open(all["message-passing"], "")
	assert.Contains(t, t.text("#sentence"), "Block 0 stores 42 in data[0], but afterwards block 1 loads 0 from data[0]")
	assert.Contains(t, t.text("#source .now"), "k.Data.Load(t, 0)")
	assert.Equal(t, "0 ! stale", t.text("td.stale.now"))
	assert.Contains(t, t.text("#labels"), "✕ missing: release and acquire")
	t.press(keyLeft, keyRight)
	assert.Contains(t, t.text("#step"), "Stale: it misses block 0's store")
	t.press("s")
	assert.Contains(t, t.text("#step"), "host allocates data")
	t.click("#moments button")
	t.click("#step .link:last-of-type")
	assert.Contains(t, t.text("#step"), "block 0 stores 42")
	t.press("n", "n")
	t.eval("step.focus()")
	t.press(keyTab, keyTab, keyEnter)
	assert.Contains(t, t.text("#step"), "block 0 stores 42", "the keyboard follows a link too")
	t.press("r")
	assert.Contains(t, t.text("dialog[open]"), "store by block 0 at")
	t.press(keyEscape)

	t.open(all["missing-barrier"], "")
	t.press("s")
	assert.Contains(t, t.text("#step mark"), "no store to go to")

	t.open(all["cuda"], "")
	assert.Regexp(t, `^races\.cu:\d+$`, t.text("#file"))
	assert.Contains(t, t.text("#source"), "int n = peek(&x[blockIdx.x]);")
}

func useHeatMaps(t tab, all pages) {
	t.open(all["shared-locks"], "")
	assert.Equal(t, "1024", t.eval("document.querySelectorAll('.locks span').length"))
	assert.Equal(t, "lock 0: 8 atomics, 7 retries", t.eval("document.querySelector('.locks .hot').title"))
	assert.Contains(t, t.text("#names"), "thread 7")
	t.click("#names button:nth-child(3)")
	assert.NotContains(t, t.text("#names"), "thread 7", "a click folds the warp")
	t.press("n")
	assert.Contains(t, t.text("#panel"), "8 lanes, 8 passes, 7 bank conflicts")
}

func useHangs(t tab, all pages) {
	t.open(all["grid-barrier"], "")
	assert.Regexp(t, `block \d+ and 131 more like it .* spinning on arrived\[0\], which stays 132\. .* Who could end the wait: block \d+\.\|block \d+ at .*: unable to start`, t.text("#panel li"))
	assert.Regexp(t, `^block \d+SM \d+\|block \d+\|host$`, t.text("#names button"))
	assert.Contains(t, t.text("#labels"), "waits for")
	t.click("#step .link")
	assert.Contains(t, t.text("#step"), "unable to start")

	t.open(all["pipe"], "")
	assert.Contains(t, t.text("#step"), "Who is left: block 0 thread 0. The run does not show whether")

	// Each lane's line reaches its mark, also where its first poll is out of sight.
	t.open(all["warp-spin-lock"], "")
	t.press("o", keyLeft, keyLeft, "+", "+")
	lanes := t.eval("[...document.querySelectorAll('#names button')].filter((b) => /^thread/.test(b.textContent)).length")
	require.NotEqual(t, "0", lanes)
	assert.Equal(t, lanes, t.eval(`document.querySelectorAll('path:is(.spin, .wait)[data-row^=thread]').length`))
	t.press("f")
	assert.NotContains(t, t.text("#names"), "thread")
	t.press(keyEnd)
	assert.Contains(t, t.text("#step"), "which did not finish")
}

func useBarriers(t tab, all pages) {
	t.open(all["barriers"], "")
	t.press(keyEnd, keyLeft, keyShift+keyLeft)
	thread := t.text("#step b")
	t.press(keyPageUp)
	assert.Contains(t, t.text("#step"), "256 threads meet at SyncThreads")
	t.press(keyShift+keyLeft, keyPageDown, keyShift+keyRight)
	assert.Equal(t, thread, t.text("#step b"))
}

func useAddress(t tab, all pages) {
	const state = "[position.textContent, sentence.textContent, names.textContent, panel.textContent, getComputedStyle(document.body).backgroundColor]"
	t.open(all["volatile-reset"], "")
	first := t.eval(state)
	t.press("n", keyLeft, "a", "b", "t")
	want, fragment := t.eval(state), t.eval("location.hash")
	assert.Regexp(t, `^#moment=2&event=\d+&threads=all&panel=banks&theme=(dark|light)$`, fragment)
	t.reload()
	assert.Equal(t, want, t.eval(state))

	// The browser's Back undoes a jump, whatever steps have followed it.
	t.press("n", keyLeft, keyLeft)
	t.eval("new Promise((done) => { addEventListener('hashchange', done); history.back() })")
	assert.Equal(t, want, t.eval(state))

	// A held key changes it more often than a browser allows.
	t.eval("(audit.time('ArrowRight', 60), new Promise((done) => setTimeout(done, 400)))")
	assert.Contains(t, t.eval("location.hash"), "event="+t.eval(`position.textContent.match(/\d+/)`)+"&")

	t.open(all["volatile-reset"], "moment=99&event=-1&panel=constructor&theme=red&buffer=none")
	assert.Equal(t, first, t.eval(state))
}

func useMemory(t tab, all pages) {
	t.open(all["barriers"], "")
	t.eval("buffer.focus()")
	t.press(keyDown)
	assert.Equal(t, "buffer in", t.eval("`${document.activeElement.id} ${buffer.value}`"))
	t.press(keyTab)
	assert.Equal(t, "panel", t.eval("document.activeElement.id"))
	t.click("#step")
	// The first event of a thread is its load from in.
	for _, start := range []string{keyEnd, keyHome} {
		t.press(start, keyDown, keyDown, keyUp)
		t.press(slices.Repeat([]string{keyShift + keyLeft}, 6)...)
		assert.Contains(t, t.text("#step"), "from "+t.eval("document.querySelector('thead .now').textContent.trim()"))
		t.walk(1)
	}
}

func useTouch(t tab, all pages) {
	t.resize(phone)
	t.open(all["aba"], "")
	assert.Equal(t, 11, strings.Count(t.text("#labels .bold"), "→"), "each change has its value")
	t.open(all["mutex"], "")
	assert.Contains(t, t.text("#labels"), "✕ missing")

	t.open(all["message-passing"], "")
	start := t.text("#position")
	t.tap("#back")
	assert.NotEqual(t, start, t.text("#position"))
	t.tap("#next")
	assert.Equal(t, start, t.text("#position"))
	t.tap("#area")
	assert.NotEqual(t, start, t.text("#position"))

	t.tap("#zoom-in")
	position, drawing := t.text("#position"), t.eval("drawing.innerHTML")
	t.drag("touch", "#area", 80, 0)
	assert.NotEqual(t, drawing, t.eval("drawing.innerHTML"), "a swipe to the side pans")
	assert.Equal(t, position, t.text("#position"))

	assert.Equal(t, "pan-y pinch-zoom", t.eval("getComputedStyle(area).touchAction"))
	if t.eval("'chrome' in window") == "true" { // Firefox's driver sends touches to the page alone, so they scroll nothing
		before := t.eval("scrollY")
		t.drag("touch", "#area", 0, -120)
		assert.NotEqual(t, before, t.eval("scrollY"), "a swipe up scrolls the page")
	}
}

func useStreams(t tab, all pages) {
	t.open(all["streams"], "threads=all&event=1")
	assert.Regexp(t, `^host\|stream 1\|stream 2\|stream 3\|▾ launch 1\|▸ block \(0,0\)`, t.text("#names span"))
	t.walk(40)
	t.open(all["pipe"], "threads=all&event=1")
	t.walk(24)
}

func useOddNames(t tab, all pages) {
	t.open(all["odd"], "")
	for _, selector := range []string{"h1", "#note", "#sentence", "#step", "#panel", "#source", "#moments", "#buffer"} {
		want := oddName
		if selector == "#source" {
			want = "oddName"
		}
		assert.Contains(t, t.text(selector), want, selector)
	}
	assert.Equal(t, "null", t.eval("document.getElementById('injected')"))
	assert.Equal(t, "0", t.eval("performance.getEntriesByType('resource').length"))
}

func useOldTrace(t tab, all pages) {
	t.open(oldPage, "")
	sentence, events := t.text("#sentence"), t.eval("JSON.parse(document.getElementById('trace').textContent).events.length")
	t.press(keyEnd)
	assert.NotEmpty(t, t.text("#step"))

	t.open(all["old"], "threads=all&event=1")
	assert.Equal(t, sentence, t.text("#sentence"))
	n, err := strconv.Atoi(events)
	require.NoError(t, err)
	t.walk(n - 1)
	assert.Equal(t, fmt.Sprintf("event %d of %[1]d", n), t.text("#position"))
}

// longRun has more events than a page holds.
var longRun = reverse(20 << 10)

func useLongRun(t tab, _ pages) {
	t.open(record(t, trace.New(), longRun), "")
	assert.Contains(t, t.text("#cut"), "This page keeps")
	assert.Empty(t, t.eval("audit.walk(['Home', 'PageDown', 'ArrowDown', 'o', '0', 'End'])"))
	assert.Equal(t, "event 100,000 of 100,000", t.text("#position"))
	assert.Equal(t, "true", t.eval("document.querySelectorAll('*').length < 2000"), "only what is in sight is drawn")
}

// BenchmarkStep reports how long a page takes to open, and to answer a key: one of a lesson's size, one ten times that, and the largest.
func BenchmarkStep(b *testing.B) {
	for _, browser := range browsers {
		b.Run(browser, func(b *testing.B) {
			shared := newTab(b, launchers[browser])
			shared.resize(desktop)
			for _, elements := range []int{256, 2560, 20 << 10} {
				file := record(b, trace.New(), reverse(elements))
				b.Run(fmt.Sprint(min(6*elements, 100_000), "-events"), func(b *testing.B) {
					t := shared.in(b)
					for b.Loop() {
						t.open(file, "")
					}
					for _, view := range []struct{ key, unit string }{{"m", "ms/step"}, {"0", "ms/step-zoomed-out"}} {
						t.press(view.key)
						milliseconds, err := strconv.ParseFloat(t.eval("audit.time('ArrowRight', 21)"), 64)
						require.NoError(b, err)
						b.ReportMetric(milliseconds, view.unit)
					}
				})
			}
		})
	}
}
