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
func (r *repairer) resume(ctx context.Context, args arguments) (string, error) {
	replay, _ := args.flag("replay")
	if replay && r.replayed {
		return "", errors.New("the script was replayed already, and that is real each time. Go on from here")
	}
	var did string
	var err error
	if replay || (r.input.OnlyRead && !r.replayed && string(r.source) == r.input.Source) {
		did, err = r.replay(ctx)
	} else {
		did, err = r.openFailedPage(ctx)
	}
	if err != nil {
		return "", err
	}
	if err := r.startRecording(ctx); err != nil {
		return "", err
	}
	r.resumed = true
	page, err := r.api.Call(ctx, "browser_snapshot", map[string]any{"max_chars": 6000})
	if err != nil {
		return paragraphs(did, err.Error()), nil // Such as a dialog, which is then the thing to see.
	}
	return paragraphs(did, page.Text), nil
}

func (r *repairer) replay(ctx context.Context) (string, error) {
	if _, err := r.input.Review(r.source); err != nil {
		return "", fmt.Errorf("the script was not run, as %w", err)
	}
	// The call that opens a session says whose it is, and this one is the model's.
	if _, err := r.api.Call(ctx, "browser_navigate", map[string]any{"url": "about:blank"}); err != nil {
		return "", err
	}
	r.replayed = true
	_, err := r.trial(ctx, map[string]any{"in_session": r.run.Session})
	if err == nil {
		return "The script ran to its end, and so has done its job. If you haven't changed it, it needs no repair: finish with success false, and say so.", nil
	}
	if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Script == nil {
		return "", err
	}
	return fmt.Sprintf("The script was replayed until line %d failed.", r.line), nil
}

func (r *repairer) openFailedPage(ctx context.Context) (string, error) {
	if !strings.HasPrefix(r.input.URL, "http") || strings.Contains(r.input.URL, secret.Hidden) {
		return "", errors.New("the failed run left no address to open. Use browser_navigate, or pass replay true, which does the earlier lines again for real")
	}
	if _, err := r.api.Call(ctx, "browser_navigate", map[string]any{"url": r.input.URL}); err != nil {
		return "", err
	}
	return "This is the address where it failed. The earlier lines were not replayed, as they may send or change something. " +
		"Only if this is not the page of the failing step, pass replay true: that does them again for real.", nil
}

// startRecording leaves the steps so far out of the next recording.
func (r *repairer) startRecording(ctx context.Context) error {
	reply, err := r.api.Call(asServer(ctx), "browser_steps", map[string]any{"session": r.run.Session})
	if err == nil {
		r.nextStep = int(gjson.GetBytes(reply.JSON, "steps.@reverse.0.number").Int()) + 1
	}
	return err
}

// lines are the failing one, unless the model names others.
func (r *repairer) lines(args arguments) (at repair.Lines, err error) {
	err = errors.Join(args.decode("first_line", &at.First, "a number"), args.decode("last_line", &at.Last, "a number"))
	at.First = cmp.Or(at.First, r.line)
	at.Last = cmp.Or(at.Last, at.First)
	return at, err
}

func (r *repairer) edit(ctx context.Context, args arguments) (string, error) {
	at, err := r.lines(args)
	if err != nil {
		return "", err
	}
	part, err := r.source.Part(at)
	if err != nil {
		return "", err
	}
	code, hasCode := args["code"].(string)
	if ref := args.text("ref"); ref != "" && code == "" {
		code, err = r.retargeted(ctx, part, ref)
	} else if !hasCode {
		err = errors.New("give ref, or code")
	}
	if err != nil {
		return "", err
	}
	return r.replace(ctx, at, code, nil)
}

func (r *repairer) retargeted(ctx context.Context, part repair.Source, ref string) (string, error) {
	reply, err := r.api.Call(ctx, "browser_inspect", map[string]any{"ref": ref})
	if err != nil {
		return "", err
	}
	selector := gjson.GetBytes(reply.JSON, "selector").Str
	if selector == "" {
		return "", errors.New("no selector finds just that element. Give code instead")
	}
	for name, value := range r.input.Values {
		if text, _ := value.(string); len(text) > 2 && strings.Contains(selector, `"`+text+`"`) {
			return "", fmt.Errorf("that element goes by the value of %s, which changes. Do the step, and call script_record", name)
		}
	}
	return part.Retargeted(selector)
}

func (r *repairer) record(ctx context.Context, args arguments) (string, error) {
	if args["last_line"] == nil {
		return "", errors.New("give last_line: the last line whose work you have just done")
	}
	at, err := r.lines(args)
	if err != nil {
		return "", err
	}
	recorded, err := record(ctx, r.api, r.run, args, map[string]any{"from_step": r.nextStep, "parameters": r.recordable(), "partial": true})
	if err != nil {
		return "", err
	}
	code, err := r.source.Splice(at, recorded.Fragment, r.input.Effects)
	if err != nil {
		return "", err
	}
	changed, err := r.replace(ctx, at, code, recorded.Elements)
	if err != nil {
		return "", err
	}
	return paragraphs(append(recorded.warnings, changed)...), r.startRecording(ctx)
}

// recordable are the parameters whose values a recording can recognise.
func (r *repairer) recordable() map[string]any {
	values, seen := map[string]any{}, map[string]bool{"": true}
	for _, name := range slices.Sorted(maps.Keys(r.input.Values)) {
		switch value := r.input.Values[name]; value.(type) {
		case string, json.Number, bool:
			if text := strings.TrimSpace(fmt.Sprint(value)); !seen[text] && !slices.Contains(r.passwords.Names, name) {
				values[name], seen[text] = value, true
			}
		}
	}
	return values
}

// replace drops the stored elements of the lines that go: one may be what the step failed on.
func (r *repairer) replace(ctx context.Context, at repair.Lines, code string, elements []likeness.Element) (string, error) {
	if strings.Count(code, secret.Hidden) > 0 || r.run.holdsPassword(r.stream, code) {
		return "", errors.New("the code holds a password, or " + secret.Hidden + " in the place of one. Use its parameter")
	}
	source, rest := r.source.Replace(at, code), string(r.source.Replace(at, ""))
	if err := checkScript(ctx, r.api, string(source), nil); err != nil {
		return "", fmt.Errorf("nothing was changed, as %w", err)
	}
	kept := slices.DeleteFunc(slices.Clone(r.elements), func(e likeness.Element) bool { return likeness.WrittenIn(rest, e.Selector) == "" })
	r.source, r.elements, r.line, r.run.Script.Verification = source, withElements(kept, elements), at.First, nil
	return "The script is now as follows. Call script_test.\n" + source.Numbered(), nil
}
