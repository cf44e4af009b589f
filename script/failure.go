package script

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/words"
	"spyglass/script/sandbox"
)

// failure is why a script stopped.
type failure struct {
	code           fault.Code
	message, stack string
	// call is the one that failed, as it was written, and callCode its error's code.
	call, callCode string
}

func thrown(f *sandbox.Failure) *failure {
	return &failure{code: fault.ScriptFailed, message: f.Message, stack: f.Stack, call: f.Call, callCode: f.Code}
}

func (f *failure) Error() string { return f.message }

// advice goes with the engine's messages that don't say what to do.
var advice = []struct {
	// when is matched against the message and the line of source under it.
	when *regexp.Regexp
	text string
}{
	{regexp.MustCompile(`^RangeError: Maximum call stack`), "The limit on recursion is about 200 calls deep. Use a loop."},
	{regexp.MustCompile(`^ReferenceError: set(Timeout|Interval) is not`), "A script has no timers. Use browser.wait(seconds)."},
	{regexp.MustCompile(`^ReferenceError: (document|window|location) is not`), "A script runs outside the page. Use browser.evaluate."},
	{regexp.MustCompile(`^ReferenceError: (fetch|require|process|page|module) is not|^SyntaxError: .*\n\d+ \| (import|export) `),
		"A script has browser, log, quote and URL, and no modules."},
	{regexp.MustCompile(`^SyntaxError: expecting '[;)]'\n.*\bawait `), "Is this await outside an async function?"},
	{regexp.MustCompile(`^TypeError: not a function\n.*browser\.`), "browser has " + browserMethods + ". Each needs await."},
}

func (f *failure) refusal(script Script) error {
	return fault.New(fault.InvalidArgument, "the script is refused%s", f.explain(script.Source))
}

func (f *failure) explain(source string) string {
	var place, quoted string
	lines := sourceLines(source)
	if line := f.line(lines); line > 0 {
		place = fmt.Sprintf(" at line %d", line)
		quoted = fmt.Sprintf("\n%d | %s", line, words.Shorten(strings.TrimSpace(lines[line-1]), 200))
	}
	message := words.Shorten(f.message, 4000)
	for _, advice := range advice {
		if advice.when.MatchString(message + quoted) {
			return place + ": " + message + ". " + advice.text + quoted
		}
	}
	return place + ": " + message + quoted
}

func sourceLines(source string) []string {
	return strings.Split(strings.TrimRight(source, "\r\n"), "\n")
}

var (
	stackFrame = regexp.MustCompile(regexp.QuoteMeta(sandbox.FileName) + `:(\d+)`)
	failedRead = regexp.MustCompile(`^TypeError: cannot read property '(\w+)' of|^ReferenceError: (\w+) is not`)
)

// line is 0 when it isn't known.
func (f *failure) line(lines []string) int {
	line := min(lineIn(f.stack), len(lines))
	// QuickJS records no position for reading a property or a variable, and gives an earlier one.
	if read := failedRead.FindStringSubmatch(f.message); read != nil && line > 0 {
		spelling := `[.\[]` + regexp.QuoteMeta(read[1]) + `\b`
		if variable := read[2]; variable != "" {
			spelling = `(^|[^\w.'"])` + regexp.QuoteMeta(variable) + `\b`
		}
		line += max(0, slices.IndexFunc(lines[line-1:], regexp.MustCompile(spelling).MatchString))
	}
	return line
}

// lineIn returns the script's innermost line in a stack trace, or 0.
func lineIn(stack string) int {
	frame := stackFrame.FindStringSubmatch(stack)
	if frame == nil {
		return 0
	}
	line, _ := strconv.Atoi(frame[1])
	return line
}
