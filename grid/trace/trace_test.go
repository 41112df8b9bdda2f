package trace_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/trace"
)

func Example() {
	rec := trace.New()
	rec.Title = "Two blocks, one counter"
	dev := grid.NewDevice(grid.Simulate(1), rec.Option())
	defer dev.Close()

	count := grid.Upload(dev, "count", []int32{0})
	_ = dev.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
		count.Store(t, 0, count.Load(t, 0)+1)
	})

	var page strings.Builder // or rec.WriteFile("race.html")
	if err := rec.WriteHTML(&page); err != nil {
		fmt.Println(err)
	}
	fmt.Println(strings.Count(page.String(), "<!doctype html>"), "page")
	// Output: 1 page
}

func pageOf(t *testing.T, rec *trace.Recorder, name string) string {
	t.Helper()
	d := grid.NewDevice(grid.Simulate(3), rec.Option())
	b := grid.Upload(d, name, []int32{0})
	require.ErrorIs(t, d.LaunchFunc(grid.Cover(64, 32), func(t *grid.Thread) { b.Store(t, 0, b.Load(t, 0)+1) }), grid.DataRace)
	require.NoError(t, d.Close())
	var page strings.Builder
	require.NoError(t, rec.WriteHTML(&page))
	return page.String()
}

func TestOneRunGivesOnePage(t *testing.T) {
	used := trace.New()
	pageOf(t, used, "earlier")
	var pages []string
	for _, rec := range []*trace.Recorder{trace.New(), used} {
		pages = append(pages, pageOf(t, rec, "b"))
	}
	assert.Equal(t, pages[0], pages[1])
}

func TestThePageStandsAloneAndKeepsNamesAsText(t *testing.T) {
	name := "</script><b" + "link>"
	page := pageOf(t, &trace.Recorder{Title: name, Note: name}, name)
	assert.NotContains(t, page, "<blink>")
	assert.Equal(t, 2, strings.Count(page, "</script>"))
	assert.NotRegexp(t, `\b(src|href)=|url\(|@impor[t]|https?:\/\/`, page)
}

func TestAddedFindingsAreListed(t *testing.T) {
	rec := trace.New()
	rec.Add(grid.Finding{Kind: grid.ScheduleDependent, Severity: grid.Warning, Message: strings.ToUpper("it varies")})
	assert.Contains(t, pageOf(t, rec, "b"), "result: "+strings.ToUpper("it varies"))
}

func TestARecorderWithNoRunSaysSoAndLeavesNoFile(t *testing.T) {
	var rec trace.Recorder
	require.ErrorContains(t, rec.WriteHTML(io.Discard), "nothing was recorded")
	require.NoError(t, grid.NewDevice(rec.Option()).Close())
	file := filepath.Join(t.TempDir(), "page.html")
	require.ErrorContains(t, rec.WriteFile(file), "nothing was recorded")
	assert.NoFileExists(t, file)

	pageOf(t, &rec, "b")
	require.ErrorIs(t, rec.WriteFile(filepath.Join(file, "below")), os.ErrNotExist)
}
