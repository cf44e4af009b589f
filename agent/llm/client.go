package llm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"spyglass/internal/activity"
)

// garbledAdvice follows the last message once the server has failed to parse a call: asked the same, a model writes the same.
const garbledAdvice = "\n\nYour tool call could not be parsed. Make it again, with the required arguments first, in the order that the tool lists them."

// Client asks one model for its turns. It is safe for concurrent use.
type Client struct {
	model  *Model
	stream *activity.Stream
	// listed is the endpoint's first model, for settings that name none.
	listed       atomic.Pointer[string]
	firstBackoff time.Duration
	// learned are the amendments with which the server last took a request.
	learned atomic.Pointer[[]*amendment]
	// parsesCalls is set once the server has returned a call as one, and leavesCalls once it has left one in the text.
	parsesCalls, leavesCalls atomic.Bool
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

// Named is [Client.Model], having asked the endpoint for the name if need be. A failure is left for [Client.Complete] to report.
func (c *Client) Named(ctx context.Context) Model {
	if c.Model().ID == "" {
		ctx, cancel := context.WithTimeout(ctx, describeTimeout)
		defer cancel()
		_ = c.list(ctx)
	}
	return c.Model()
}

// Complete returns the model's next turn. It changes a field that the server refuses, waits for a busy server
// until ctx's deadline, and retries other temporary failures. A prompt that is too long gives an [*OverflowError].
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	wasPrompted := c.prompts(request)
	first, err := c.insist(ctx, request)
	if err != nil || wasPrompted || !c.prompts(request) {
		return first, err
	}
	// A model that nothing stops after a call goes on to make up its result, so that reply is dropped.
	c.publish(request, activity.Event{Level: slog.LevelInfo, Message: "The model's endpoint does not parse its calls, so Spyglass lists the tools in the prompt."})
	reply, err := c.insist(ctx, request)
	reply.Dropped = first.Usage
	return reply, err
}

// insist makes attempts until there is a reply, or no hope of one.
func (c *Client) insist(ctx context.Context, request Request) (Reply, error) {
	var amended []*amendment
	if learned := c.learned.Load(); learned != nil {
		amended = slices.Clone(*learned)
	}
	known, retries := len(amended), c.newRetries(ctx)
	for {
		reply, err := c.attempt(ctx, request, amended)
		if err == nil {
			if len(amended) > known {
				c.learned.Store(&amended)
			}
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, context.Cause(ctx)
		}
		if errors.Is(err, errNoChatModel) {
			return Reply{}, c.model.explain(err)
		}
		if r, refused := errors.AsType[*refusal](err); refused {
			if a := c.model.amend(c.body(request, amended), r, amended); a != nil {
				amended = append(amended, a)
				c.publish(request, activity.Event{Level: slog.LevelInfo, Message: "The model's endpoint refused a request, so Spyglass " + a.does + "."})
				continue
			}
			if last := len(request.Messages) - 1; r.garbled() && !strings.HasSuffix(request.Messages[last].Content, garbledAdvice) {
				request.Messages = slices.Clone(request.Messages)
				request.Messages[last].Content += garbledAdvice
			}
		}
		wait, final := retries.next(err)
		if final != nil {
			return Reply{}, final
		}
		c.publish(request, activity.Event{Level: slog.LevelWarn, Message: fmt.Sprintf("%v Trying again in %v.", c.model.explain(err), wait)})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, context.Cause(ctx)
		}
	}
}

func (c *Client) attempt(ctx context.Context, request Request, amended []*amendment) (Reply, error) {
	if c.Model().ID == "" {
		if err := c.list(ctx); err != nil {
			return Reply{}, err
		}
	}
	exchange := &exchange{model: c.model, body: c.body(request, amended)}
	// The messages stay out of the log: only after a call is it known what in them is a password.
	c.publish(request, activity.Event{Level: slog.LevelDebug, Message: "model request", Fields: map[string]any{
		"model": c.Model().ID, "endpoint": c.model.Endpoint(), "messages": len(request.Messages), "tools": len(request.Tools), "max_tokens": request.MaxTokens,
	}})

	started := time.Now()
	events, err := c.openAI(exchange).CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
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
	if reply.Echo.written != "" {
		c.leavesCalls.Store(true)
	} else if len(reply.Calls) > 0 {
		c.parsesCalls.Store(true)
	}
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

func (c *Client) body(request Request, amended []*amendment) object {
	body := c.fields(request)
	maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
	if c.prompts(request) {
		body["messages"], body[formatField] = prompt(request), callFormat(request)
	} else {
		body["messages"] = wireAll(request.Messages)
		var tools []object
		for _, tool := range request.Tools {
			if !request.leavesOut(tool) {
				tools = append(tools, object{"type": openai.ToolTypeFunction, "function": tool})
			}
		}
		if tools != nil {
			body["tools"] = tools
		}
	}
	for _, a := range amended {
		a.apply(c.model, body)
	}
	return body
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
