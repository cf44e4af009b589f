package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"spyglass/internal/fault"
)

// describeTimeout is how long a model's server may take to list its models.
const describeTimeout = 5 * time.Second

// Describe checks that the model's server answers and takes the key, and says in one line which model it is. It spends no tokens.
func (c *Client) Describe(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	err := c.list(ctx)
	// Some servers have no list, and Anthropic's wants its key in another header.
	if _, refused := errors.AsType[*refusal](err); refused && c.model.ID != "" {
		err = c.knock(ctx)
	}
	if err != nil {
		err = c.model.explain(err)
	}
	return c.report(err)
}

func (c *Client) report(err error) (string, error) {
	model := c.Model()
	name := fmt.Sprintf("model %s, from %s", cmp.Or(model.ID, "(unnamed)"), model.Source)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Sprintf("%s, with a context of %d tokens; %s answers", name, model.ContextTokens, model.Endpoint()), nil
}

// list asks the endpoint for its models. When the settings name no model, the first one listed becomes it.
func (c *Client) list(ctx context.Context) error {
	list, err := c.openAI(&exchange{model: c.model}).ListModels(ctx)
	if err != nil || c.model.ID != "" {
		return err
	}
	for _, model := range list.Models {
		// LM Studio and Ollama list their embedding models among the others.
		if !strings.Contains(strings.ToLower(model.ID), "embed") {
			c.listed.Store(&model.ID)
			return nil
		}
	}
	return errNoChatModel
}

// knock sends a chat with no messages. A server that calls it invalid is there, and took the key.
func (c *Client) knock(ctx context.Context) error {
	empty := &exchange{model: c.model, body: object{"model": c.model.ID, "messages": []object{}}}
	events, err := c.openAI(empty).CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
	if err == nil {
		return events.Close()
	}
	if r, refused := errors.AsType[*refusal](err); refused && !r.badKey() && (r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity) {
		return nil
	}
	return err
}

// Ping has the model call a tool and then sends it the result, as many servers refuse only a second turn.
// It returns the line that [Client.Describe] does.
func (c *Client) Ping(ctx context.Context) (string, error) { return c.report(c.ping(ctx)) }

func (c *Client) ping(ctx context.Context) error {
	request := Request{
		Messages:  []Message{User(`Call the tool ping, with the word "pong". Then say what it replied.`)},
		Tools:     []Tool{{Name: "ping", Description: "Sends a word.", Parameters: []byte(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`)}},
		MaxTokens: min(c.model.MaxOutputTokens, c.model.ContextTokens/4),
	}
	reply, err := c.Complete(ctx, request)
	if err != nil {
		return err
	}
	if len(reply.Calls) == 0 || reply.Calls[0].Name != "ping" {
		return fault.New(fault.Unavailable, "The model %s answered, but did not call the tool that it was asked to. Choose a model that can call tools, or turn on tool calling in its server.", c.Model().ID)
	}
	request.Messages = append(request.Messages, Assistant(reply.Text, reply.Calls, reply.Echo))
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, Result(call, "Received."))
	}
	if _, err := c.Complete(ctx, request); err != nil {
		return fmt.Errorf("it called the tool, but the turn with the result failed: %w", err)
	}
	return nil
}
