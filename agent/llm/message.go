package llm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sashabaranov/go-openai"
)

type object = map[string]any

// Message is one message of a conversation.
type Message struct {
	Role, Content string

	calls []Call
	echo  Echo
	// callID names the call that a result answers.
	callID string
	jpeg   []byte
}

// System returns the message that instructs the model.
func System(text string) Message {
	return Message{Role: openai.ChatMessageRoleSystem, Content: text}
}

// User returns a message to the model.
func User(text string) Message {
	return Message{Role: openai.ChatMessageRoleUser, Content: text}
}

// Picture returns a message that shows the model a JPEG. Few servers take one in a call's result.
func Picture(jpeg []byte) Message {
	return Message{Role: openai.ChatMessageRoleUser, jpeg: jpeg}
}

// Assistant returns a reply as later requests repeat it. Some servers refuse one with neither text nor calls.
func Assistant(text string, calls []Call, echo Echo) Message {
	message := Message{Role: openai.ChatMessageRoleAssistant, Content: text, echo: echo}
	for _, call := range calls {
		// Servers parse past arguments for their chat template, and refuse broken ones.
		if _, err := call.Object(); err != nil {
			call.Arguments = noArguments
		}
		message.calls = append(message.calls, call)
	}
	return message
}

// Result returns the message that answers a call.
func Result(call Call, text string) Message {
	return Message{Role: openai.ChatMessageRoleTool, callID: call.ID, Content: text}
}

// wireAll returns a conversation as it is sent. Calls that came as text go back as text, and their results as the user's.
func wireAll(conversation []Message) []object {
	messages, asText := []object{}, false
	for _, m := range conversation {
		if !m.follows() {
			asText = m.echo.written != ""
		}
		if asText {
			messages = m.appendAsText(messages)
		} else {
			messages = append(messages, m.wire())
		}
	}
	return messages
}

// follows reports whether the message belongs to the calls before it.
func (m Message) follows() bool { return m.callID != "" || m.jpeg != nil }

// appendAsText adds a message that has no calls and answers none. Some chat templates refuse two of the user's in a row.
func (m Message) appendAsText(messages []object) []object {
	plain := Message{Role: m.Role, Content: cmp.Or(m.echo.written, m.Content), echo: m.echo, jpeg: m.jpeg}
	if m.follows() {
		plain.Role = openai.ChatMessageRoleUser
		if last := len(messages) - 1; messages[last]["role"] == plain.Role {
			plain.Content = strings.TrimSpace(fmt.Sprint(messages[last]["content"], "\n\n", plain.Content))
			messages = messages[:last]
		}
	}
	return append(messages, plain.wire())
}

// wire returns the message as it is sent. go-openai's type has no room for signatures, and drops an empty content.
func (m Message) wire() object {
	fields := object{"role": m.Role, "content": m.Content}
	if m.callID != "" {
		fields["tool_call_id"] = m.callID
	}
	if m.jpeg != nil {
		fields["content"] = []object{
			{"type": "text", "text": cmp.Or(m.Content, "The screenshot:")},
			{"type": "image_url", "image_url": object{"url": "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(m.jpeg)}},
		}
	}
	var calls []object
	for _, call := range m.calls {
		sent := object{"id": call.ID, "type": openai.ToolTypeFunction, "function": object{"name": call.Name, "arguments": call.Arguments}}
		if call.signature != "" {
			sent["extra_content"] = json.RawMessage(call.signature)
		}
		calls = append(calls, sent)
	}
	if calls != nil {
		fields["tool_calls"] = calls
	}
	m.echo.addTo(fields, m.Content)
	return fields
}
