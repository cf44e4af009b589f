package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/likeness"
	"spyglass/internal/repair"
	"spyglass/internal/secret"
	"spyglass/openapi"
)

// resume replays the earlier steps only where that writes nothing again, or the model finds that the page needs it.
func (m *mending) resume(ctx context.Context, args arguments) (string, error) {
	replay, _ := args.flag("replay")
	if replay && m.replayed {
		return "", errors.New("the script was replayed already, and that is real each time. Go on from here")
	}
	var did string
	var err error
	if replay || (m.broken.OnlyRead && !m.replayed && string(m.source) == m.broken.Source) {
		did, err = m.replay(ctx)
	} else {
		did, err = m.openFailedPage(ctx)
	}
	if err != nil {
		return "", err
	}
	if err := m.startRecording(ctx); err != nil {
		return "", err
	}
	page, err := m.api.Call(ctx, "browser_snapshot", map[string]any{"max_chars": 6000})
	if err != nil {
		return paragraphs(did, err.Error()), nil // Such as a dialog, which is then the thing to see.
	}
	return paragraphs(did, page.Text), nil
}

func (m *mending) replay(ctx context.Context) (string, error) {
	// The call that opens a session says whose it is, and this one is the model's.
	if _, err := m.api.Call(ctx, "browser_navigate", map[string]any{"url": "about:blank"}); err != nil {
		return "", err
	}
	m.replayed = true
	_, err := m.trial(ctx, map[string]any{"in_session": m.run.Session})
	if err == nil {
		return "The script ran to its end, and so has done its job. If you haven't changed it, it needs no repair: finish with success false, and say so.", nil
	}
	if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Script == nil {
		return "", err
	}
	return fmt.Sprintf("The script was replayed until line %d failed.", m.line), nil
}

func (m *mending) openFailedPage(ctx context.Context) (string, error) {
	if !strings.HasPrefix(m.broken.URL, "http") || strings.Contains(m.broken.URL, secret.Hidden) {
		return "", errors.New("the failed run left no address to open. Use browser_navigate, or pass replay true, which does the earlier lines again for real")
	}
	if _, err := m.api.Call(ctx, "browser_navigate", map[string]any{"url": m.broken.URL}); err != nil {
		return "", err
	}
	return "This is the address where it failed. The earlier lines were not replayed, as they may send or change something. " +
		"Only if this is not the page of the failing step, pass replay true: that does them again for real.", nil
}

// startRecording leaves the steps so far out of the next recording.
func (m *mending) startRecording(ctx context.Context) error {
	reply, err := m.api.Call(asServer(ctx), "browser_steps", map[string]any{"session": m.run.Session})
	if err == nil {
		m.nextStep = int(gjson.GetBytes(reply.JSON, "steps.@reverse.0.number").Int()) + 1
	}
	return err
}

// lines are the failing one, unless the model names others.
func (m *mending) lines(args arguments) (at repair.Lines, err error) {
	err = errors.Join(args.decode("first_line", &at.First, "a number"), args.decode("last_line", &at.Last, "a number"))
	at.First = cmp.Or(at.First, m.line)
	at.Last = cmp.Or(at.Last, at.First)
	return at, err
}

func (m *mending) edit(ctx context.Context, args arguments) (string, error) {
	at, err := m.lines(args)
	if err != nil {
		return "", err
	}
	part, err := m.source.Part(at)
	if err != nil {
		return "", err
	}
	code, hasCode := args["code"].(string)
	if ref := args.text("ref"); ref != "" && code == "" {
		code, err = m.retargeted(ctx, part, ref)
	} else if !hasCode {
		err = errors.New("give ref, or code")
	}
	if err != nil {
		return "", err
	}
	return m.replace(ctx, at, code, nil)
}

func (m *mending) retargeted(ctx context.Context, part repair.Source, ref string) (string, error) {
	reply, err := m.api.Call(ctx, "browser_inspect", map[string]any{"ref": ref})
	if err != nil {
		return "", err
	}
	selector := gjson.GetBytes(reply.JSON, "selector").Str
	if selector == "" {
		return "", errors.New("no selector finds just that element. Give code instead")
	}
	for name, value := range m.broken.Values {
		if text, _ := value.(string); len(text) > 2 && strings.Contains(selector, `"`+text+`"`) {
			return "", fmt.Errorf("that element goes by the value of %s, which changes. Do the step, and call script_record", name)
		}
	}
	return part.Retargeted(selector)
}

func (m *mending) record(ctx context.Context, args arguments) (string, error) {
	if args["last_line"] == nil {
		return "", errors.New("give last_line: the last line whose work you have just done")
	}
	at, err := m.lines(args)
	if err != nil {
		return "", err
	}
	recorded, err := record(ctx, m.api, m.run, args, map[string]any{"from_step": m.nextStep, "parameters": m.recordable(), "partial": true})
	if err != nil {
		return "", err
	}
	code, err := m.source.Splice(at, recorded.Fragment)
	if err != nil {
		return "", err
	}
	changed, err := m.replace(ctx, at, code, recorded.Elements)
	if err != nil {
		return "", err
	}
	return paragraphs(append(recorded.warnings, changed)...), m.startRecording(ctx)
}

// recordable are the parameters whose values a recording can recognise.
func (m *mending) recordable() map[string]any {
	values, seen := map[string]any{}, map[string]bool{"": true}
	for _, name := range slices.Sorted(maps.Keys(m.broken.Values)) {
		switch value := m.broken.Values[name]; value.(type) {
		case string, json.Number, bool:
			if text := strings.TrimSpace(fmt.Sprint(value)); !seen[text] && !slices.Contains(m.passwords.Names, name) {
				values[name], seen[text] = value, true
			}
		}
	}
	return values
}

// replace forgets the looks of the lines that go: a look may be what the step failed on.
func (m *mending) replace(ctx context.Context, at repair.Lines, code string, looks []likeness.Element) (string, error) {
	if strings.Count(code, secret.Hidden) > 0 || m.run.holdsPassword(m.stream, code) {
		return "", errors.New("the code holds a password, or " + secret.Hidden + " in the place of one. Use its parameter")
	}
	source, rest := m.source.Replace(at, code), string(m.source.Replace(at, ""))
	if err := checkScript(ctx, m.api, string(source), nil); err != nil {
		return "", fmt.Errorf("nothing was changed, as %w", err)
	}
	kept := slices.DeleteFunc(slices.Clone(m.elements), func(e likeness.Element) bool { return likeness.WrittenIn(rest, e.Selector) == "" })
	m.source, m.elements, m.line, m.run.Script.Verification = source, withElements(kept, looks), at.First, nil
	return "The script is now as follows. Call script_test.\n" + source.Numbered(), nil
}
