package repair

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/jstext"
)

// Source is a script's text.
type Source string

// Lines are numbered from 1.
type Lines struct{ First, Last int }

func (s Source) lines() []string { return strings.Split(strings.TrimRight(string(s), "\r\n"), "\n") }

// Numbered shows each line with its number.
func (s Source) Numbered() string {
	lines := s.lines()
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d | %s", i+1, strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// Part returns some lines.
func (s Source) Part(at Lines) (Source, error) {
	lines := s.lines()
	if at.First < 1 || at.Last < at.First || at.Last > len(lines) {
		return "", fmt.Errorf("first_line and last_line must be from 1 to %d, in that order", len(lines))
	}
	return Source(strings.Join(lines[at.First-1:at.Last], "\n")), nil
}

// Replace puts code in the place of some lines that [Source.Part] accepts, with their indent and line ends.
func (s Source) Replace(at Lines, code string) Source {
	lines := s.lines()
	first := lines[at.First-1]
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	if strings.TrimLeft(code, " \t") != code || strings.Contains(code, "`") {
		indent = "" // It has its own, or may have a text of several lines.
	}
	var added []string
	for line := range strings.Lines(code) {
		if line = indent + strings.TrimRight(line, "\r\n"); strings.HasSuffix(first, "\r") {
			line += "\r"
		}
		added = append(added, line)
	}
	return Source(strings.Join(slices.Replace(lines, at.First-1, at.Last, added...), "\n") + "\n")
}

const quoted = `'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"`

var (
	textOrComment = regexp.MustCompile(quoted + "|`(?:[^`\\\\]|\\\\.)*`" + `|//.*|/\*(?s:.*?)\*/`)
	interpolation = regexp.MustCompile(`\$\{[^}]*\}`)
	signature     = regexp.MustCompile(`\brun\s*(?:=\s*(?:async\s*)?(?:function\s*)?)?\(([^)]*)\)`)
	firstSelector = regexp.MustCompile(`browser\.(?:click|fill|type|select|check|hover|upload|download|drag|waitFor|text|html|markdown|attribute|links)\(\s*(` + quoted + `)\s*[,)]`)
	assignedRead  = regexp.MustCompile(`^\s*((?:const |let |var )?[\w.]+ = )await browser\.\w+\(.*\);?\s*$`)
	identifier    = regexp.MustCompile(`^\w+$`)
)

// code is the source without its comments, and with its texts emptied.
func (s Source) code() string {
	return textOrComment.ReplaceAllStringFunc(withPlainCalls(string(s)), func(found string) string {
		switch found[0] {
		case '/':
			return ""
		case '`':
			return "`" + strings.Join(interpolation.FindAllString(found, -1), "") + "`"
		}
		return "''"
	})
}

// Retargeted returns a line with another selector in the place of its own.
func (s Source) Retargeted(selector string) (string, error) {
	found := firstSelector.FindAllStringSubmatchIndex(string(s), -1)
	if len(found) != 1 {
		return "", errors.New("ref serves only for a line with one plain selector. Give code, or do the step and call script_record")
	}
	return string(s[:found[0][2]]) + jstext.String(selector) + string(s[found[0][3]:]), nil
}

// Fragment is a recording that is to become part of another script.
type Fragment struct {
	// Steps are its statements without its reads, and Whole those with them, which end in a return if it has any.
	Steps []string `json:"steps"`
	Whole []string `json:"whole"`
	Reads int      `json:"reads"`
	// Read is the expression of its only read, if that comes last.
	Read string `json:"read,omitempty"`
	// Uses names the parameters that it needs.
	Uses []string `json:"uses"`
}

// Splice returns the code that does a fragment's job in the place of some lines, and gives its reads to whatever took theirs.
func (s Source) Splice(at Lines, f Fragment, effects Effects) (string, error) {
	part, err := s.Part(at)
	if err != nil {
		return "", err
	}
	lines := part.lines()
	assigned := assignedRead.FindStringSubmatch(lines[len(lines)-1])
	var code []string
	switch {
	case count(returns, part.code()) > 0:
		code = f.Whole
	case assigned != nil && f.Read != "":
		code = append(slices.Clone(f.Steps), assigned[1]+f.Read+";")
	case count(effects.patterns().reads, part.code()) > 0:
		return "", errors.New("those lines read the page in a way that a recording can't stand in for. Change them with script_edit")
	default:
		code = f.Steps
	}
	if len(code) == 0 {
		return "", errors.New("you have only read the page, and those lines act on it. Do their steps first")
	}
	return strings.Join(append(s.bindings(at, f.Uses), code...), "\n"), nil
}

// bindings declares the variables that a recording uses, in a script that takes its parameters as one object.
func (s Source) bindings(at Lines, uses []string) (declarations []string) {
	taken := signature.FindStringSubmatch(s.code())
	if taken == nil || !identifier.MatchString(taken[1]) {
		return nil
	}
	rest := s.Replace(at, "").code()
	for _, name := range uses {
		variable := jstext.Variable(name)
		if !regexp.MustCompile(`\b(?:const|let|var)\s*(?:\{[^}]*)?\b` + regexp.QuoteMeta(variable) + `\b`).MatchString(rest) {
			declarations = append(declarations, fmt.Sprintf("const %s = %s.%s;", variable, taken[1], name))
		}
	}
	return declarations
}
