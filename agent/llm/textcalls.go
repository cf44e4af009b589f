package llm

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A wrapping is a way in which models mark a call that their server failed to parse.
type wrapping struct {
	open, close string
	// certain is set when the marks are used for nothing but calls.
	certain bool
}

var wrappings = []wrapping{
	{"<tool_call>", "</tool_call>", true},
	{"[TOOL_REQUEST]", "[END_TOOL_REQUEST]", true},
	{"```json", "```", false},
	{"```", "```", false},
}

var (
	writtenName  = regexp.MustCompile(`"name"\s*:\s*"([\w.-]+)"`)
	xmlFunction  = regexp.MustCompile(`^<function=([\w.-]+)>`)
	xmlParameter = regexp.MustCompile(`(?s)<parameter=([\w.-]+)>\n?(.*?)\n?</parameter>`)
)

// callsInText finds the calls that a model wrote as text, and returns the text without them.
func callsInText(text string, tools []Tool) (rest string, calls []Call) {
	if calls = jsonCalls([]byte(text), tools); len(calls) > 0 {
		return "", calls
	}
	for _, w := range wrappings {
		if rest, calls = w.unwrap(text, tools); len(calls) > 0 {
			return rest, calls
		}
	}
	return text, nil
}

func (w wrapping) unwrap(text string, tools []Tool) (string, []Call) {
	var rest strings.Builder
	var calls []Call
	for len(calls) < maxCalls {
		before, after, found := strings.Cut(text, w.open)
		if !found {
			break
		}
		rest.WriteString(before)
		// The closing mark is often the server's stop word, and so is missing.
		var inside string
		inside, text, _ = strings.Cut(after, w.close)
		written := jsonCalls([]byte(inside), tools)
		if len(written) == 0 && w.certain {
			written = []Call{looseCall(strings.TrimSpace(inside))}
		}
		if len(written) == 0 {
			rest.WriteString(w.open + inside + w.close)
		}
		calls = append(calls, written...)
	}
	return rest.String() + text, calls
}

type writtenCall struct {
	Name       string          `json:"name"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Parameters json.RawMessage `json:"parameters"`
	Function   *writtenCall    `json:"function"`
}

// jsonCalls reads a call or a list of calls. JSON that merely has a name in it is not a call.
func jsonCalls(text []byte, tools []Tool) []Call {
	list := make([]writtenCall, 1)
	if json.Unmarshal(text, &list[0]) != nil && json.Unmarshal(text, &list) != nil {
		return nil
	}
	var calls []Call
	for _, written := range list[:min(len(list), maxCalls)] {
		if written.Function != nil {
			written = *written.Function
		}
		name := cmp.Or(written.Name, written.Tool)
		offered := slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == name })
		if name == "" || !offered && written.Arguments == nil {
			return nil
		}
		calls = append(calls, Call{Name: name, Arguments: cmp.Or(argumentText(written.Arguments), argumentText(written.Parameters))})
	}
	return calls
}

// looseCall reads Qwen's XML form. Anything else becomes a call with broken
// arguments, so that the model hears of it.
func looseCall(text string) Call {
	if function := xmlFunction.FindStringSubmatch(text); function != nil && strings.HasSuffix(text, "</function>") {
		arguments := map[string]string{}
		for _, parameter := range xmlParameter.FindAllStringSubmatch(text, -1) {
			arguments[parameter[1]] = parameter[2]
		}
		encoded, _ := json.Marshal(arguments)
		return Call{Name: function[1], Arguments: string(encoded)}
	}
	call := Call{Arguments: text}
	if name := writtenName.FindStringSubmatch(text); name != nil {
		call.Name = name[1]
	}
	return call
}
