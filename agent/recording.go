package agent

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"spyglass/internal/likeness"
	"spyglass/internal/repair"
)

// recording is what a run's own steps would make.
type recording struct {
	Source     string             `json:"source"`
	Parameters []ScriptParameter  `json:"parameters"`
	Elements   []likeness.Element `json:"elements"`
	Fragment   repair.Fragment    `json:"fragment"`
	warnings   []string
}

// record stores nothing. It adds the model's choice of steps to script_record's other arguments.
func record(ctx context.Context, api Operations, run *Run, args arguments, others map[string]any) (recorded recording, err error) {
	all := map[string]any{"session": run.Session, "name": "draft", "preview": true}
	maps.Copy(all, others)
	for _, name := range []string{"from_step", "skip_steps"} {
		if args[name] != nil {
			all[name] = args[name]
		}
	}
	reply, err := api.Call(asServer(ctx), "script_record", all)
	if err != nil {
		return recorded, err
	}
	var preview struct {
		Draft    recording
		Warnings []string
	}
	err = json.Unmarshal(reply.JSON, &preview)
	preview.Draft.warnings = preview.Warnings
	return preview.Draft, err
}

// stepsTool gives the model the numbers that skip_steps takes.
func stepsTool(api Operations, run *Run) ownTool {
	return ownTool{
		name: "browser_steps", description: "List your steps, by number.", schema: `{"type":"object","properties":{}}`, fromWeb: true,
		use: func(ctx context.Context, _ arguments) (string, error) {
			reply, err := api.Call(asServer(ctx), "browser_steps", map[string]any{"session": run.Session})
			if err != nil {
				return "", err
			}
			return reply.Text, nil
		},
	}
}

// withElements adds the looks that a list lacks.
func withElements(elements, more []likeness.Element) []likeness.Element {
	elements = append([]likeness.Element{}, elements...)
	for _, e := range more {
		if !slices.ContainsFunc(elements, func(other likeness.Element) bool { return reflect.DeepEqual(e, other) }) {
			elements = append(elements, e)
		}
	}
	return elements
}

// withoutPasswords leaves out the looks that quote one.
func withoutPasswords(elements []likeness.Element, hide func(string) string) []likeness.Element {
	return slices.DeleteFunc(slices.Clone(elements), func(e likeness.Element) bool {
		quotes := false
		e.Look.WithTexts(func(text string) string {
			quotes = quotes || hide(text) != text
			return text
		})
		return quotes
	})
}
