package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

const noArguments = "{}"

// toolName is what OpenAI takes as a name. Models put their template's marks around it.
var toolName = regexp.MustCompile(`[\w-]{1,64}`)

// Call is the model's request to run a tool. Its ID is unique in its reply.
type Call struct {
	ID   string
	Name string
	// Arguments is what the model wrote, which may not be JSON.
	Arguments string

	// signature is the JSON of the call's extra_content, which Gemini demands back.
	signature string
}

// Object parses the arguments. Numbers keep their digits, as [json.Number].
func (c Call) Object() (map[string]any, error) {
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(c.Arguments), &raw); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(c.Arguments))
	decoder.UseNumber()
	var object map[string]any
	if decoder.Decode(&object) != nil || object == nil {
		return nil, errors.New("they are not an object")
	}
	return object, nil
}

// argumentText takes arguments that came as a JSON string, as OpenAI sends them, or as an object.
func argumentText(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	return string(raw)
}

// fillGaps gives each call what an endpoint demands when the call is sent back to it.
func fillGaps(calls []Call) []Call {
	// Mistral's chat template takes ids of exactly this length.
	const idLength = 9
	taken := map[string]bool{"": true}
	for i := range calls {
		call := &calls[i]
		if taken[call.ID] {
			call.ID = rand.Text()[:idLength]
		}
		taken[call.ID] = true
		call.Name = cmp.Or(toolName.FindString(strings.TrimPrefix(call.Name, "functions.")), "unnamed")
		if call.Arguments = strings.TrimSpace(call.Arguments); call.Arguments == "" || call.Arguments == "null" {
			call.Arguments = noArguments
		}
	}
	return calls
}
