// Bfs searches a graph breadth first. The host launches one kernel for each
// level, and reads back the size of the next.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
)

func main() {
	const vertices = 100_000
	d := grid.NewDevice()
	g := randomGraph(vertices)
	depths, err := search(d, g, 0)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d vertices, %d edges, %d levels; equal to plain Go's: %v\n",
		vertices, len(g.targets), slices.Max(depths)+1, slices.Equal(depths, plainSearch(g, 0)))
}

// A graph is in compressed sparse rows: the edges of v lead to targets[starts[v]:starts[v+1]].
type graph struct{ starts, targets []int32 }

// startAt returns the depths before a search from source.
func (g graph) startAt(source int32) []int32 {
	depths := slices.Repeat([]int32{unreached}, len(g.starts)-1)
	depths[source] = 0
	return depths
}

// search returns each vertex's distance from source, or unreached.
func search(d *grid.Device, g graph, source int32) ([]int32, error) {
	n := len(g.starts) - 1
	queues := [2]grid.Buffer[int32]{grid.Alloc[int32](d, "even queue", n), grid.Alloc[int32](d, "odd queue", n)}
	k := &expand{
		starts:   grid.Upload(d, "starts", g.starts),
		targets:  grid.Upload(d, "targets", g.targets),
		depths:   grid.Upload(d, "depths", g.startAt(source)),
		frontier: grid.Upload(d, "source", []int32{source}),
		queued:   grid.Alloc[int32](d, "queued", 1),
	}
	for k.depth = 1; k.frontier.Len() > 0; k.depth++ {
		k.next = queues[k.depth%2]
		if err := k.queued.Fill(0); err != nil {
			return nil, err
		}
		if err := d.Launch(grid.Cover(k.frontier.Len(), blockSize), k); err != nil {
			return nil, err
		}
		k.frontier = k.next.Slice(0, int(k.queued.Download()[0]))
	}
	return k.depths.Download(), nil
}

func plainSearch(g graph, source int32) []int32 {
	depths := g.startAt(source)
	for queue := []int32{source}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for _, w := range g.targets[g.starts[v]:g.starts[v+1]] {
			if depths[w] == unreached {
				depths[w] = depths[v] + 1
				queue = append(queue, w)
			}
		}
	}
	return depths
}

// randomGraph gives each vertex from 1 to 5 edges.
func randomGraph(vertices int32) graph {
	r, g := rand.New(rand.NewPCG(1, 2)), graph{starts: []int32{0}}
	for range vertices {
		for range 1 + r.IntN(5) {
			g.targets = append(g.targets, r.Int32N(vertices))
		}
		g.starts = append(g.starts, int32(len(g.targets)))
	}
	return g
}
