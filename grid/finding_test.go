package grid_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
)

var sampleFinding = grid.Finding{
	Kind: grid.DataRace, Buffer: "part", Index: 17, Message: "released but never acquired", More: 255, Missing: grid.MissingAcquire,
	Kernel: "main.sum", Detail: "Why.", Fix: "call fence.Device(t) after sum.go:33.", Rerun: "go test -simt.seed=7",
	Sites: []grid.Site{
		{Op: "store", Kernel: "main.sum", Block: grid.Dim3{X: 17}, File: "/src/sum.go", Line: 31, Source: "k.part.Store(t, b, mine)"},
		{Op: "load", Kernel: "main.sum", Block: grid.Dim3{X: 203, Y: 1}, File: "/src/sum.go", Line: 37, Source: `say("<b>")`},
	},
}

func TestFindingReadsInOrder(t *testing.T) {
	assert.Equal(t, `data race on "part"[17] in kernel main.sum: released but never acquired (255 more like it)
  store  block (17,0), thread 0   sum.go:31  k.part.Store(t, b, mine)
  load   block (203,1), thread 0  sum.go:37  say("<b>")
Why.
Fix: call fence.Device(t) after sum.go:33.
Rerun: go test -simt.seed=7`, sampleFinding.Error())
}

func TestFindingSurvivesJSON(t *testing.T) {
	bare := grid.Finding{Kind: grid.Panic, Severity: grid.Warning, Index: math.MinInt, Message: "m", Cause: errors.New("cause")}
	text, err := json.Marshal([]grid.Finding{sampleFinding, bare})
	require.NoError(t, err)
	assert.Contains(t, string(text), `{"version":1,"kind":"panic","severity":"warning","message":"m","cause":"cause"}`)
	var back []grid.Finding
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, []grid.Finding{sampleFinding, bare}, back)
}

func TestCallersAndFieldsAreShownAndStored(t *testing.T) {
	f := grid.Finding{Kind: grid.OutOfBounds, Buffer: "table", Index: 3, Field: ".Value", Message: "m", Sites: []grid.Site{
		{Op: "load", Kernel: "k", File: "/src/util.go", Line: 4, Callers: []grid.Caller{{File: "/src/sum.go", Line: 31, Source: "get(t, i)"}}},
	}}
	assert.Equal(t, `out of bounds on "table"[3].Value: m
  load  kernel k, block 0, thread 0  util.go:4
        called from                  sum.go:31  get(t, i)`, f.Error())
	text, err := json.Marshal(f)
	require.NoError(t, err)
	var back grid.Finding
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, f, back)
}

func TestBadJSONOfAFindingSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"kind":"panic"}`:                      "version 2",
		`{"version":2,"kind":"newer"}`:                      "version 2",
		`{"version":1,"kind":"oops"}`:                       `no kind "oops"`,
		`{"version":1}`:                                     "no kind",
		`{"version":1,"kind":"panic","severity":"fatal"}`:   `no severity "fatal"`,
		`{"version":1,"kind":"data race","missing":"luck"}`: `"luck"`,
	} {
		assert.ErrorContains(t, json.Unmarshal([]byte(text), new(grid.Finding)), want)
	}
}

func TestSameIgnoresThreadsAndOrder(t *testing.T) {
	other := sampleFinding
	other.Index, other.Sites = 3, []grid.Site{sampleFinding.Sites[1], sampleFinding.Sites[0]}
	other.Sites[0].Block.X++
	assert.True(t, sampleFinding.Same(other))
	other.Sites[0].Line++
	assert.False(t, sampleFinding.Same(other))
}

func ExampleAllow() {
	d := grid.NewDevice(grid.Simulate(1), grid.Allow(grid.DataRace, "winner"))
	defer d.Close()
	winner := grid.Upload(d, "winner", []int32{-1})
	err := d.LaunchFunc(grid.Cover(64, 32), func(t *grid.Thread) {
		winner.Store(t, 0, int32(t.GlobalX())) // any thread will do
	})
	fmt.Println(err, d.Findings())
	// Output: <nil> []
}
