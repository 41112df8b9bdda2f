// Bench times simt beside plain Go, PoCL, Oclgrind and Numba, and on a GPU beside CUDA and CUB, and prints the tables as Markdown.
//
//	go run ./bench [flags] [table...]
//
// With no table named it prints them all. Each result is checked before it is timed.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/simt/simt/bench/kernels"
)

// A benchmark is one run of the command.
type benchmark struct {
	out    io.Writer
	budget time.Duration  // for each figure
	only   *regexp.Regexp // the kernels to time
	tiny   bool           // use the smallest sizes
	peers  peers
	err    error // the first failure; figures after it are missing
}

// A section prints one table.
type section struct {
	name  string
	print func(*benchmark)
}

var sections = []section{
	{"native", (*benchmark).native},
	{"spellings", (*benchmark).spellings},
	{"production", (*benchmark).production},
	{"neon", (*benchmark).neon},
	{"launch", (*benchmark).launch},
	{"size", (*benchmark).size},
	{"cores", (*benchmark).cores},
	{"simulator", (*benchmark).simulator},
	{"checkers", (*benchmark).checkers},
	{"algo", (*benchmark).algo},
	{"gpu", (*benchmark).gpu},
	{"cub", (*benchmark).cub},
}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(args []string, out io.Writer) error {
	var names []string
	for _, sec := range sections {
		names = append(names, sec.name)
	}
	s := &benchmark{out: out}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.DurationVar(&s.budget, "time", 500*time.Millisecond, "how long to repeat each launch")
	flags.StringVar(&s.peers.env, "peers", "", "a conda `environment` with PoCL and Numba (default: the system's)")
	flags.BoolVar(&s.peers.off, "alone", false, "time no peer")
	flags.BoolVar(&s.tiny, "tiny", false, "use the smallest sizes, to try the benchmark itself")
	only := flags.String("run", "", "time only the kernels that match this `regexp`")
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), "usage: go run ./bench [flags] [table...]\nThe tables are %v.\n", names)
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	var err error
	if s.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	for _, name := range flags.Args() {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no table %q; the tables are %v, and flags come first", name, names)
		}
	}
	defer s.peers.close()

	s.printf("%s, %d cores, %s, %s %s/%s\n", cpuid.CPU.BrandName, runtime.GOMAXPROCS(0),
		compiledWays()[0].name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	for _, sec := range sections {
		if s.err == nil && (flags.NArg() == 0 || slices.Contains(flags.Args(), sec.name)) {
			sec.print(s)
		}
	}
	return s.err
}

func (s *benchmark) printf(format string, args ...any) {
	_, err := fmt.Fprintf(s.out, format, args...)
	s.ok("printing", err)
}

// ok records err if it is the first failure, and reports whether there has been none.
func (s *benchmark) ok(what string, err error) bool {
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("%s: %w", what, err)
	}
	return s.err == nil
}

// chosen returns the cases that the flags ask for.
func (s *benchmark) chosen(lists ...[]kernels.Case) []kernels.Case {
	cases := slices.DeleteFunc(slices.Concat(lists...), func(c kernels.Case) bool { return !s.only.MatchString(c.Name) })
	for i, c := range cases {
		if s.tiny {
			cases[i].Sizes = kernels.Sizes{Full: c.Tiny, Large: c.Tiny, Uncompiled: c.Tiny, Simulated: c.Tiny, Numba: c.Tiny, GPU: c.Tiny}
		}
	}
	return cases
}
