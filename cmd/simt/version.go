package main

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

func init() {
	register(command{
		name:    "version",
		summary: "print the version",
		page:    "installing.md",
		setup:   func(*flag.FlagSet) runFunc { return printVersion },
	})
}

func printVersion(c *call) error {
	if len(c.args) > 0 {
		return usageError("it takes no arguments")
	}
	v := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		v = info.Main.Version
	}
	_, err := fmt.Fprintf(c.stdout, "simt %s %s %s/%s\n", v, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
