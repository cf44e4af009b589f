package llm

import (
	"encoding/json"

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
}

// System returns the message that instructs the model.
func System(text string) Message {
	return Message{Role: openai.ChatMessageRoleSystem, Content: text}
}

// User returns a message to the model.
func User(text string) Message {
	return Message{Role: openai.ChatMessageRoleUser, Content: text}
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

// wire returns the message as it is sent. go-openai's type has no room for signatures, and drops an empty content.
func (m Message) wire() object {
	fields := object{"role": m.Role, "content": m.Content}
	if m.callID != "" {
		fields["tool_call_id"] = m.callID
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
