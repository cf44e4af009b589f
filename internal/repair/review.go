package repair

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/jstext"
	"spyglass/internal/shape"
)

// These find in a script's code the things that the easiest way to make a test pass would remove, or add.
var (
	suppressions = regexp.MustCompile(`\bcatch\b|\bfinally\b|\ballow\s*:`)
	returns      = regexp.MustCompile(`\breturn\b`)
	branches     = regexp.MustCompile(`\bif\b|\breturn\b`)
)

func count(pattern *regexp.Regexp, code string) int { return len(pattern.FindAllStringIndex(code, -1)) }

// Review refuses a source that does less than the broken one. It goes by the text, so that it can come before a test does the job for real.
// It returns how many of the earlier actions are gone, as a site may lose a step.
func (in *Input) Review(repaired Source) (dropped int, err error) {
	old, p := Source(in.Source), in.Effects.patterns()
	was, now := old.code(), repaired.code()
	fewer := func(pattern *regexp.Regexp) int { return max(0, count(pattern, was)-count(pattern, now)) }
	dropped = fewer(p.actions)
	wasLast, wasTail := p.finalStep(old)
	nowLast, nowTail := p.finalStep(repaired)
	switch {
	case dropped+fewer(p.commits) > 0 && (wasLast != nowLast || count(p.commits, wasTail) > count(p.commits, nowTail)):
		return 0, fmt.Errorf("it drops the job's final step, or changes that and drops another. The final step was: %s", wasLast)
	case fewer(p.checks) > dropped || (count(p.checks, wasTail) > 0 && count(p.checks, nowTail) == 0):
		return 0, errors.New("it drops a check (expect, waitFor, waitForText or throw). Keep each, with what the page shows now")
	case fewer(p.reads) > 0, count(p.reads, wasTail) > 0 && count(p.reads, nowTail) == 0:
		return 0, errors.New("it drops a read. The output must be read from the page")
	case count(suppressions, now) > count(suppressions, was):
		return 0, errors.New("it hides a failure with catch or allow. Make the step work instead")
	case count(p.actions, was) > 0 && count(branches, p.beforeFinalStep(now, nowTail)) > count(branches, p.beforeFinalStep(was, wasTail)) && p.isConditional(now, nowTail):
		return 0, errors.New("it can skip the job's final step. Make the step work instead")
	}
	return dropped, in.checkParameters(old, repaired)
}

// finalStep returns the line of the last action, and the code from that line on. With no action, that is all of it.
func (p patterns) finalStep(s Source) (line, code string) {
	lines := s.lines()
	for i, line := range slices.Backward(lines) {
		if p.actions.MatchString(Source(line).code()) {
			return strings.TrimSpace(line), Source(strings.Join(lines[i:], "\n")).code()
		}
	}
	return "", s.code()
}

// beforeFinalStep is the code up to the last action.
func (p patterns) beforeFinalStep(code, tail string) string {
	before := strings.TrimSuffix(strings.TrimSpace(code), strings.TrimSpace(tail))
	if at := p.actions.FindStringIndex(tail); at != nil {
		before += tail[:at[0]]
	}
	return before
}

var guardedAction = regexp.MustCompile(`\breturn\b|\bif\b(?:[^;{]*|[^;{]*\{[^}]*)$`)

// isConditional reports whether an if or a return stands in the way of the last action.
func (p patterns) isConditional(code, tail string) bool {
	return guardedAction.MatchString(p.beforeFinalStep(code, tail))
}

func (in *Input) checkParameters(old, repaired Source) error {
	for _, name := range slices.Sorted(maps.Keys(in.Values)) {
		value, _ := in.Values[name].(string)
		if (old.uses(name) > 0 && repaired.uses(name) == 0) || (len(value) > 1 && repaired.constants()[value] > old.constants()[value]) {
			return fmt.Errorf("it must take %s from its parameter, as before, and never write that value out", name)
		}
		if slices.Contains(in.Passwords, name) && repaired.uses(name) > old.uses(name) {
			return fmt.Errorf("it uses the password %s in one more place. Use it only where it was used", name)
		}
	}
	return nil
}

func (s Source) uses(parameter string) int {
	names := regexp.QuoteMeta(parameter) + "|" + regexp.QuoteMeta(jstext.Variable(parameter))
	return count(regexp.MustCompile(`(?:^|[^\pL\pN_])(?:`+names+`)(?:[^\pL\pN_]|$)`), signature.ReplaceAllString(s.code(), ""))
}

var (
	// lookedFor is what comes before a text that is looked for, and so is no constant.
	lookedFor = regexp.MustCompile(`(?:(?:\.\w+)\(|[=!]=|expect(?::\s*|\()\{[^}]*)\s*$`)
	number    = regexp.MustCompile(`(?:\breturn|[:=]|\?\?|\|\|)\s*(-?\d[\d.]*|true|false)\b`)
	option    = regexp.MustCompile(`\b(?:submit|slow|gone|full|timeout_ms):\s*\w+`)
)

// constants counts the texts, numbers and booleans that the source gives as values.
func (s Source) constants() map[string]int {
	found := map[string]int{}
	for _, at := range textOrComment.FindAllStringIndex(string(s), -1) {
		if text := string(s[at[0]:at[1]]); text[0] != '/' && !lookedFor.MatchString(string(s[max(0, at[0]-200):at[0]])) {
			found[strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\n`, "\n", `\\`, `\`).Replace(text[1:len(text)-1])]++
		}
	}
	for _, match := range number.FindAllStringSubmatch(option.ReplaceAllString(s.code(), ""), -1) {
		found[gjson.Parse(match[1]).String()]++
	}
	return found
}

// ReviewOutput refuses what a repaired source returned, unless it is of the last good output's shape and comes from the page.
func (in *Input) ReviewOutput(repaired Source, output json.RawMessage, hide func(string) string) error {
	got, old, p := shape.Of(output, hide), Source(in.Source), in.Effects.patterns()
	if in.GoodShape != nil {
		if difference := in.GoodShape.Differs(got); difference != "" {
			return fmt.Errorf("its output is unlike the last good one: %s", difference)
		}
	} else if _, tail := p.finalStep(old); len(got.Kinds) == 0 && count(p.reads, tail) > 0 && count(returns, tail) > 0 {
		return errors.New("its output is empty, and the script is to return what it reads")
	}
	was, now := old.constants(), repaired.constants()
	if value := findValue(gjson.ParseBytes(output), func(value string) bool { return value != "" && now[value] > was[value] }); value != "" {
		return fmt.Errorf("%.80q in its output is written in the source. Read it from the page", value)
	}
	return nil
}

func findValue(value gjson.Result, matches func(string) bool) (found string) {
	if !value.IsArray() && !value.IsObject() {
		if matches(value.String()) {
			return value.String()
		}
		return ""
	}
	value.ForEach(func(_, member gjson.Result) bool {
		found = findValue(member, matches)
		return found == ""
	})
	return found
}
