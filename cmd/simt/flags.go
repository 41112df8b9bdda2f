package main

// This file declares the flags that several commands have, so that one name means one thing.

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/ptx/nvcc"
	"github.com/simt/simt/internal/teach/learn"
)

const defaultArch = "sm_90"

func tagsFlag(fs *flag.FlagSet) *string {
	return fs.String("tags", "", "a `list` of build tags, with commas between, as for go build")
}

func cardFlag(fs *flag.FlagSet, byDefault string, set func(grid.Arch)) {
	fs.Func("card", "simulate this `card`: kepler, maxwell, pascal, turing or hopper (default "+byDefault+")", func(name string) error {
		card, err := learn.FindArch(name)
		if err == nil {
			set(card)
		}
		return err
	})
}

func seedFlag(fs *flag.FlagSet, usage string, set func(uint64)) {
	fs.Func("seed", usage, func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return errors.New("a seed is a whole number, from 0")
		}
		set(seed)
		return nil
	})
}

// makeRoomForTrace makes the directory of -trace's page, if there is to be one. It comes before the run, whose result would be lost with the page.
func makeRoomForTrace(file string) error {
	if file == "" {
		return nil
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return usageError(fmt.Sprintf("-trace takes a file, such as %s, and not a directory", filepath.Join(file, "trace.html")))
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return fmt.Errorf("-trace %s: %w", file, err)
	}
	return nil
}

// runsFlag refuses fewer runs than least. Its default is what runs holds.
func runsFlag(fs *flag.FlagSet, runs *int, least int, usage string) {
	fs.Func("runs", usage, func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return errors.New("the number of runs is a whole number, and at least " + strconv.Itoa(least))
		}
		*runs = n
		return nil
	})
	fs.Lookup("runs").DefValue = strconv.Itoa(*runs)
}

func nvccFlag(fs *flag.FlagSet, flags *[]string, usage string) {
	fs.Func("nvcc", usage, func(text string) error {
		*flags = append(*flags, strings.Fields(text)...)
		return nil
	})
}

const stdUsage = "the C++ `standard`, such as c++14 or c++20"

func preprocessorFlags(fs *flag.FlagSet, includes, defines *[]string) {
	listFlag(fs, includes, "I", "look for headers in this `directory`")
	listFlag(fs, defines, "D", "define this `macro`, as NAME or NAME=VALUE")
}

// compilerFlags declares those that "simt ptx" and "simt check" share.
func compilerFlags(fs *flag.FlagSet, o *nvcc.Options) {
	preprocessorFlags(fs, &o.Includes, &o.Defines)
	fs.StringVar(&o.Arch, "arch", defaultArch, "nvcc's `target`, which decides __CUDA_ARCH__")
	fs.BoolVar(&o.Optimise, "O", false, "optimise, as a release build does: faster to check, but it can hide races")
	nvccFlag(fs, &o.Flags, "further `flags` for nvcc, such as '--use_fast_math'")
	fs.Func("std", stdUsage, func(standard string) error {
		o.Flags = append(o.Flags, "-std="+standard)
		return nil
	})
}

func listFlag(fs *flag.FlagSet, list *[]string, name, usage string) {
	fs.Func(name, usage+"; may be repeated", func(value string) error {
		*list = append(*list, value)
		return nil
	})
}

const aliasUsage = "the same as -"

// alias gives a flag a second name, which scripts may have.
func alias(fs *flag.FlagSet, second, name string) {
	fs.Var(fs.Lookup(name).Value, second, aliasUsage+name)
	fs.Lookup(second).DefValue = ""
}
