package main

import (
	"flag"
	"regexp"
	"slices"
	"strings"
)

var (
	negativeNumber = regexp.MustCompile(`^-([\d.]|inf$)`)
	gluedValue     = regexp.MustCompile(`^(-[DI])([^=].*)$`)
	optimiserLevel = regexp.MustCompile(`^-O[1-3]$`)
)

// splitLine parts a command line into its flags and its arguments, which package flag would want in that order.
// Whatever follows "--" is an argument. With likeNvcc, it also respells -DNAME, -Idir and -O3.
func splitLine(fs *flag.FlagSet, line []string, likeNvcc bool) (flags, args []string) {
	for i := 0; i < len(line); i++ {
		switch word := line[i]; {
		case word == "--":
			return flags, append(args, line[i+1:]...)
		case !strings.HasPrefix(word, "-") || word == "-" || likeNvcc && negativeNumber.MatchString(word):
			args = append(args, word)
		case likeNvcc && optimiserLevel.MatchString(word):
			flags = append(flags, "-O")
		case likeNvcc && gluedValue.MatchString(word):
			flags = append(flags, gluedValue.FindStringSubmatch(word)[1:]...)
		case takesValue(fs, word) && i+1 < len(line):
			flags = append(flags, word, line[i+1])
			i++
		default:
			flags = append(flags, word)
		}
	}
	return flags, args
}

// takesValue reports whether a word is a flag whose value is the next word.
func takesValue(fs *flag.FlagSet, word string) bool {
	f := fs.Lookup(strings.TrimLeft(word, "-"))
	if f == nil {
		return false
	}
	_, isBool := f.Value.(interface{ IsBoolFlag() bool })
	return !isBool
}

// flagsBut returns the words of parsed flags, but for the flags of some names.
func flagsBut(fs *flag.FlagSet, flags []string, names ...string) (kept []string) {
	for len(flags) > 0 {
		words := flags[:1]
		if takesValue(fs, flags[0]) {
			words = flags[:2]
		}
		if name, _, _ := strings.Cut(strings.TrimLeft(flags[0], "-"), "="); !slices.Contains(names, name) {
			kept = append(kept, words...)
		}
		flags = flags[len(words):]
	}
	return kept
}

var plainWord = regexp.MustCompile(`^[\w.,/@:=+-]+$`)

// shellCommand joins words so that a shell reads them back.
func shellCommand(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
