package main

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const exitCodes = `Exit codes:
  0  success
  1  it found a problem, or the work failed
  2  the command line is wrong; or check could give no verdict
`

func asksForHelp(word string) bool {
	return slices.Contains([]string{"help", "-h", "--h", "-help", "--help"}, word)
}

func overview() string {
	var b strings.Builder
	b.WriteString("simt checks CUDA kernels, and works on CUDA-style kernels written in Go.\n\n")
	b.WriteString("Usage: simt COMMAND [flags] [arguments]\n\n")
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		fmt.Fprintf(&b, "  %-10s %s\n", name, commands[name].summary)
	}
	b.WriteString("\nFlags may come before or after the arguments. \"simt help COMMAND\" lists them.\n\n")
	b.WriteString(exitCodes)
	return b.String()
}

// usage returns the help of a command whose flags are declared in fs.
func (c command) usage(fs *flag.FlagSet) string {
	var b strings.Builder
	fmt.Fprintf(&b, "simt %s: %s\n\n", c.name, c.summary)
	fmt.Fprintf(&b, "Usage: %s\n\n", strings.TrimSpace("simt "+c.name+" "+c.args))
	if c.help != "" {
		fmt.Fprintf(&b, "%s\n\n", c.help)
	}
	if flags := describeFlags(fs); flags != "" {
		fmt.Fprintf(&b, "Flags:\n%s\n", flags)
	}
	fmt.Fprintf(&b, "%s\nManual: docs/%s\n", exitCodes, c.page)
	return b.String()
}

// describeFlags leaves out the flags that have no usage, which are not for users.
func describeFlags(fs *flag.FlagSet) string {
	var b strings.Builder
	fs.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		if usage == "" {
			return
		}
		if !slices.Contains([]string{"", "0", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		if strings.HasPrefix(usage, aliasUsage) {
			value = ""
		}
		fmt.Fprintf(&b, "  %s\n", strings.TrimSpace("-"+f.Name+" "+strings.ToUpper(value)))
		b.WriteString(wrap(usage, "        "))
	})
	return b.String()
}

// wrap breaks a text into indented lines that fit a terminal.
func wrap(text, indent string) string {
	const width = 80
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
