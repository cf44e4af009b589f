package llm

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func describe(calls []Call) string {
	var lines []string
	for _, call := range calls {
		lines = append(lines, call.Name+call.Arguments)
	}
	return strings.Join(lines, " ")
}

var callPieces = map[string][]string{
	`a{"x":1} b{"y":2}`: {
		// Interleaved, by index.
		`{"index":0,"id":"1","function":{"name":"a"}},{"index":1,"id":"2","function":{"name":"b"}},{"index":0,"function":{"arguments":"{\"x\":1}"}},{"index":1,"function":{"arguments":"{\"y\":2}"}}`,
		// Both with index 0.
		`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\":1}"}},{"index":0,"id":"2","function":{"name":"b"}},{"index":0,"function":{"arguments":"{\"y\":2}"}}`,
		// No ids, no indexes, arguments as objects.
		`{"function":{"name":"a","arguments":{"x":1}}},{"function":{"name":"b","arguments":{"y":2}}}`,
	},
	`a{"x":1} a{"x":2}`: {
		`{"index":0,"function":{"name":"a","arguments":"{\"x\":1}"}},{"index":0,"function":{"name":"a","arguments":"{\"x\":2}"}}`,
		`{"id":"1","function":{"name":"a","arguments":"{\"x\":1}"}},{"id":"1","function":{"name":"a","arguments":"{\"x\":2}"}}`,
	},
	`a{"x":1}`: {
		// The name in every piece; a new id in every piece.
		`{"id":"1","function":{"name":"a","arguments":"{\"x\""}},{"id":"1","function":{"name":"a","arguments":":1}"}},{"id":"1","function":{"name":"a","arguments":""}}`,
		`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\""}},{"index":0,"id":"2","function":{"arguments":":1}"}}`,
	},
	`a{}`: {`{"function":{"name":"a"}}`, `{"function":{"name":"functions.a<|channel|>","arguments":null}}`},
}

func eventOf(pieces string) string { return `{"choices":[{"delta":{"tool_calls":[` + pieces + `]}}]}` }

func TestPiecesMakeEachCallOnce(t *testing.T) {
	for want, cases := range callPieces {
		for _, pieces := range cases {
			var parts assembly
			if err := parts.add([]byte(eventOf(pieces))); err != nil {
				t.Fatal(err)
			}
			if got := describe(parts.reply(nil).Calls); got != want {
				t.Errorf("%s\ngot %s, want %s", pieces, got, want)
			}
		}
	}
}

const noteCall = `{"name": "note", "arguments": {"text":"a"}}`

var contents = []struct{ content, reasoning, text, calls string }{
	{content: "So.\n<tool_call>\n" + noteCall + "\n</tool_call>", text: "So.", calls: `note{"text":"a"}`},
	{content: "<tool_call>" + noteCall + "</tool_call><tool_call>" + noteCall, calls: `note{"text":"a"} note{"text":"a"}`},
	{content: "So.\n```json\n" + noteCall + "\n```", text: "So.", calls: `note{"text":"a"}`},
	{content: "```\n[" + noteCall + "]\n```", calls: `note{"text":"a"}`},
	{content: "[TOOL_REQUEST]" + noteCall + "[END_TOOL_REQUEST]", calls: `note{"text":"a"}`},
	{content: `{"name": "note", "parameters": "{\"text\":\"a\"}"}`, calls: `note{"text":"a"}`},
	{content: "<tool_call>\n<function=note>\n<parameter=text>\na\n</parameter>\n</function>\n</tool_call>", calls: `note{"text":"a"}`},
	{content: `<tool_call>{"name": "note", oops</tool_call>`, calls: `note{"name": "note", oops`},
	{content: "```json\n{\"name\": \"Hammer\"}\n```", text: "```json\n{\"name\": \"Hammer\"}\n```"},
	{content: "<think>Maybe <tool_call>" + noteCall + "</tool_call></think>No.", reasoning: "Maybe <tool_call>" + noteCall + "</tool_call>", text: "No."},
	{content: "<think>a < b</think><tool_call>" + noteCall + "</tool_call>", reasoning: "a < b", calls: `note{"text":"a"}`},
	{content: "<think>Never closed " + noteCall, reasoning: "Never closed " + noteCall},
	{content: "Opened by the template.</think>Yes.", reasoning: "Opened by the template.", text: "Yes."},
}

// receive feeds content in pieces of a size, and returns the reasoning that was shown meanwhile.
func receive(t *testing.T, content string, size int) (reply Reply, shown string) {
	t.Helper()
	parts := assembly{thinking: func(piece string) { shown += piece }}
	for piece := range slices.Chunk([]rune(content), size) {
		quoted, _ := json.Marshal(string(piece))
		if err := parts.add([]byte(`{"choices":[{"delta":{"content":` + string(quoted) + `}}]}`)); err != nil {
			t.Fatal(err)
		}
	}
	return parts.reply(testTools), shown
}

func TestContentIsSortedIntoReasoningTextAndCalls(t *testing.T) {
	for _, c := range contents {
		reply, shown := receive(t, c.content, 3)
		if reply.Reasoning != c.reasoning || reply.Text != c.text || describe(reply.Calls) != c.calls {
			t.Errorf("%q: got %+v", c.content, reply)
		}
		if strings.HasPrefix(c.content, thinkOpen) && shown != c.reasoning {
			t.Errorf("%q: showed %q", c.content, shown)
		}
	}
}

// checkSendable fails for calls that an endpoint would refuse to be sent back.
func checkSendable(t *testing.T, calls []Call) {
	t.Helper()
	taken := map[string]bool{"": true}
	for _, call := range Assistant("", calls, Echo{}).calls {
		if taken[call.ID] || toolName.FindString(call.Name) != call.Name || !json.Valid([]byte(call.Arguments)) {
			t.Errorf("can't be sent back: %+v", call)
		}
		taken[call.ID] = true
	}
}

func FuzzStream(f *testing.F) {
	for _, cases := range callPieces {
		for _, pieces := range cases {
			f.Add(eventOf(pieces) + "\n" + `{"choices":[{"delta":{"reasoning":"r"},"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}`)
		}
	}
	f.Fuzz(func(t *testing.T, stream string) {
		var parts assembly
		for event := range strings.Lines(stream) {
			if parts.add([]byte(event)) != nil {
				return
			}
		}
		checkSendable(t, parts.reply(testTools).Calls)
	})
}

func FuzzCallsInText(f *testing.F) {
	for _, c := range contents {
		f.Add(c.content, uint8(2))
	}
	f.Fuzz(func(t *testing.T, content string, size uint8) {
		if !utf8.ValidString(content) {
			return
		}
		reply, shown := receive(t, content, int(size)+1)
		checkSendable(t, reply.Calls)
		if _, atOnce := receive(t, content, len(content)+1); shown != atOnce {
			t.Errorf("showed %q in pieces, and %q at once", shown, atOnce)
		}
		if thought, _ := receive(t, thinkOpen+content, 7); len(thought.Calls) > 0 && !strings.Contains(content, thinkClose) {
			t.Errorf("ran a call from inside the reasoning: %+v", thought.Calls)
		}
	})
}
