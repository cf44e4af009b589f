package llm

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

const attempts = 4

// Client asks one model for its turns. It is safe for concurrent use.
type Client struct {
	model  *Model
	stream *activity.Stream
	// listed is the endpoint's first model, for settings that name none.
	listed       atomic.Pointer[string]
	firstBackoff time.Duration
}

// New returns a client that publishes its requests and replies on stream.
func New(model *Model, stream *activity.Stream) *Client {
	return &Client{model: model, stream: stream, firstBackoff: 500 * time.Millisecond}
}

// Model describes the model. Its ID is empty while the endpoint has yet to name it.
func (c *Client) Model() Model {
	model := *c.model
	if listed := c.listed.Load(); listed != nil {
		model.ID = *listed
	}
	return model
}

// Complete returns the model's next turn. It retries temporary failures: 429, 5xx and
// a broken connection. A prompt that is too long gives an [*OverflowError].
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	if c.Model().ID == "" {
		if err := c.Check(ctx); err != nil {
			return Reply{}, err
		}
	}
	for attempt := 1; ; attempt++ {
		reply, err := c.attempt(ctx, request)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		wait, retry := pause(err, c.firstBackoff<<(attempt-1))
		err = c.model.explain(err)
		if !retry || attempt == attempts {
			return Reply{}, err
		}
		c.publish(request, activity.Event{Level: slog.LevelWarn, Message: fmt.Sprintf("%v Trying again in %v.", err, wait)})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, context.Cause(ctx)
		}
	}
}

func (c *Client) attempt(ctx context.Context, request Request) (Reply, error) {
	exchange := &exchange{model: c.model, fields: c.fields(request)}
	// The model's name goes in with the other fields: given it, go-openai refuses some requests unsent.
	chat := openai.ChatCompletionRequest{Messages: request.Messages}
	for _, tool := range request.Tools {
		chat.Tools = append(chat.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	// The messages stay out of the log: only after a call is it known what in them is a password.
	c.publish(request, activity.Event{Level: slog.LevelDebug, Message: "model request", Fields: map[string]any{
		"model": c.Model().ID, "endpoint": c.model.Endpoint(), "messages": len(request.Messages), "tools": len(request.Tools), "max_tokens": request.MaxTokens,
	}})

	started := time.Now()
	events, err := c.openAI(exchange).CreateChatCompletionStream(ctx, chat)
	if err != nil {
		return Reply{}, err
	}
	defer events.Close()
	parts := assembly{thinking: request.Thinking}
	for {
		event, err := events.RecvRaw()
		if err != nil {
			break
		}
		if len(event) == 0 {
			continue
		}
		if err := parts.add(event); err != nil {
			return Reply{}, err
		}
	}
	// Only this tells a stream that was cut off from one that ended.
	if parts.finishReason == "" || parts.finishReason == "error" {
		return Reply{}, midStream(string(exchange.tail))
	}

	reply := parts.reply(request.Tools)
	called := []string{}
	for _, call := range reply.Calls {
		called = append(called, call.Name)
	}
	c.publish(request, activity.Event{Level: slog.LevelDebug, Kind: activity.ModelReplied, Message: "model reply", Fields: map[string]any{
		"prompt_tokens": reply.Usage.PromptTokens, "completion_tokens": reply.Usage.CompletionTokens,
		"duration_ms": time.Since(started).Milliseconds(), "finish_reason": parts.finishReason, "calls": called,
	}})
	return reply, nil
}

func (c *Client) fields(request Request) map[string]any {
	fields := map[string]any{"model": c.Model().ID, "stream": c.model.streaming}
	if c.model.streaming {
		fields["stream_options"] = openai.StreamOptions{IncludeUsage: true}
	}
	if c.model.maxTokensField != leaveOut {
		fields[c.model.maxTokensField] = request.MaxTokens
	}
	maps.Copy(fields, c.model.options)
	return fields
}

func (c *Client) openAI(exchange *exchange) *openai.Client {
	base := *c.model.base
	base.RawQuery = ""
	config := openai.DefaultConfig(c.model.key)
	config.BaseURL = base.String()
	config.HTTPClient = exchange
	// Keep-alive comments count as empty messages, and a slow reply has many.
	config.EmptyMessagesLimit = math.MaxUint
	return openai.NewClientWithConfig(config)
}

func (c *Client) publish(request Request, event activity.Event) {
	event.Component, event.Run = activity.AgentLLM, request.Run
	c.stream.Publish(event)
}

// Check asks the endpoint for its models, which shows that it answers and takes
// the key. When the settings name no model, the first one listed becomes it.
func (c *Client) Check(ctx context.Context) error {
	list, err := c.openAI(&exchange{model: c.model}).ListModels(ctx)
	if err != nil {
		return c.model.explain(err)
	}
	if c.model.ID != "" {
		return nil
	}
	for _, model := range list.Models {
		// LM Studio and Ollama list their embedding models among the others.
		if !strings.Contains(strings.ToLower(model.ID), "embed") {
			c.listed.Store(&model.ID)
			return nil
		}
	}
	return fault.New(fault.Unavailable, "The endpoint %s lists no chat model. Load one there, or name one in SPYGLASS_AGENT_LLM_MODEL.", c.model.Endpoint())
}

// Ping asks the model to call a tool, and fails unless it does.
func (c *Client) Ping(ctx context.Context) error {
	reply, err := c.Complete(ctx, Request{
		Messages:  []Message{User(`Call the tool ping, with the word "pong".`)},
		Tools:     []Tool{{Name: "ping", Description: "Sends a word.", Parameters: []byte(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`)}},
		MaxTokens: min(c.model.MaxOutputTokens, c.model.ContextTokens/4),
	})
	if err != nil {
		return err
	}
	if len(reply.Calls) == 0 || reply.Calls[0].Name != "ping" {
		return fault.New(fault.Unavailable, "The model %s answered, but did not call the tool that it was asked to. Choose a model that can call tools, or turn on tool calling in its server.", c.Model().ID)
	}
	return nil
}
