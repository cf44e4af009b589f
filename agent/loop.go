package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"spyglass/agent/llm"
	"spyglass/internal/activity"
	"spyglass/internal/replystyle"
	"spyglass/openapi"
)

const (
	// The share of the prompt, in percent, that each of its parts may take.
	toolsShare  = 25
	notesShare  = 22
	recallShare = 15

	// maxIdleTurns is how many replies in a row may call no tool.
	maxIdleTurns = 4
	maxShrinks   = 8
	stepsWarning = 3
)

var errOutOfTime = errors.New("out of time")

// loop gives the model its turns until the goal is met or a budget is spent.
type loop struct {
	model   *llm.Client
	api     Operations
	stream  *activity.Stream
	journal *journal
	request Request
	run     *Run
	goal    goal

	window       *window
	conversation conversation
	toolbox      toolbox
	calls        callHistory
	idleTurns    int
	latestText   string
	// small is set for a small model, and reviewed once it has been shown the page again.
	small, reviewed, finished bool
	steering                  steering
}

// work returns nil if the run came to an answer, good or bad.
func (l *loop) work(ctx context.Context, runtime time.Duration) (err error) {
	caller := openapi.Caller{Kind: openapi.ByRun, Name: l.run.ID, Session: l.run.Session}
	if l.run.Kind == Automation {
		caller.Replies = replystyle.WithSelectors
	}
	ctx = openapi.WithCaller(ctx, caller)
	defer l.closeSession(ctx)
	if ctx, err = l.signIn(ctx); err != nil {
		return err
	}
	defer func() { l.endLogin(ctx, err) }()

	tools, err := l.api.Tools(ctx)
	if err != nil {
		return err
	}
	model := l.model.Named(ctx)
	// Only a model that sees can take in a reply that isn't text.
	tools = slices.DeleteFunc(tools, func(tool openapi.Tool) bool {
		return !tool.Delegable || tool.Binary && (!model.Vision || !takesScreenshots(tool))
	})
	if l.toolbox, err = newToolbox(tools, append(l.goal.tools(), l.noteTool()), l.goal.essentials()); err != nil {
		return err
	}
	if l.small = model.IsSmall() && l.goal.kit() != nil; l.small {
		if err := l.toolbox.pack(l.goal.kit()); err != nil {
			return err
		}
		l.steerStart()
	}
	l.window = newWindow(model)
	l.journal.system = systemPrompt(l.run, l.small)
	l.conversation = conversation{system: l.journal.system, brief: paragraphs(l.goal.brief(), l.loginBrief(ctx), "Today is "+time.Now().Format("2 January 2006")+".")}

	spent, err := l.freeTurns(ctx, runtime)
	if err != nil || l.finished {
		return err
	}
	return l.lastTurn(ctx, spent, min(max(runtime/5, 20*time.Second), 3*time.Minute))
}

// freeTurns runs steps until the model finishes, or returns the reason why it may take no more.
func (l *loop) freeTurns(ctx context.Context, runtime time.Duration) (spent string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, runtime, errOutOfTime)
	defer cancel()
	for !l.finished {
		switch left := l.stepsLeft(); {
		case l.idleTurns == maxIdleTurns && !l.calls.any:
			return "", fmt.Errorf("the model called no tool in %d replies, so it probably can't call tools. Try it with spyglass doctor --ping. It said: %s",
				maxIdleTurns, line(l.latestText, 300))
		case l.idleTurns == maxIdleTurns:
			return "stopped calling tools", nil
		case l.small && l.calls.repeats >= maxRepeats:
			return "kept repeating a call", nil
		case left <= 0:
			return "ran out of steps", nil
		case left == stepsWarning && l.run.Steps > 0:
			l.conversation.remark(fmt.Sprintf("You have %d steps left.", left))
		}
		if err := l.step(ctx); !l.finished && errors.Is(context.Cause(ctx), errOutOfTime) {
			return "ran out of time", nil
		} else if errors.As(err, new(*llm.BusyError)) && l.run.Steps > 0 {
			return "ran out of time", nil // The last turn has time of its own, in which the work so far may be saved.
		} else if err != nil {
			return "", err
		}
	}
	return "", nil
}

// stepsLeft doesn't charge for the review.
func (l *loop) stepsLeft() int {
	if l.reviewed {
		return l.run.MaxSteps - l.run.Steps + 1
	}
	return l.run.MaxSteps - l.run.Steps
}

func (l *loop) lastTurn(ctx context.Context, spent string, grace time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, grace, errOutOfTime)
	defer cancel()
	l.run.Forced, l.latestText = true, ""
	l.warn("The run " + spent + ", and was told to finish.")
	l.toolbox, l.steering = toolbox{own: l.toolbox.own[:1], kit: l.toolbox.kit}, steering{}
	l.conversation.remark("You " + spent + ". Call finish now, with what you have. Claim no success that you did not see.")
	switch err := l.step(ctx); {
	case l.finished:
		if _, isOwnWord := l.goal.(claimant); isOwnWord && l.small && l.run.Success {
			// Told to finish, it claims success whatever happened.
			l.run.Success = false
			l.warn("The model then claimed success, which is not taken from a small model that had to be stopped. Check its output and its steps.")
		}
		return nil
	case err != nil && !errors.Is(err, errOutOfTime):
		return err
	}
	return fmt.Errorf("it %s, and the model did not call finish in its last turn. Allow more with max_steps or SPYGLASS_AGENT_MAX_RUNTIME_MS, or ask for less.%s",
		spent, labelled(" It said:", line(l.latestText, 1000)))
}

func (l *loop) step(ctx context.Context) error {
	step := Step{N: l.run.Steps + 1, StartedAt: time.Now(), Calls: []Call{}}
	reply, err := l.ask(ctx, step.N)
	if err != nil {
		return err
	}
	step.Reasoning, step.Said, l.latestText = reply.Reasoning, reply.Text, reply.Text
	step.Usage.Add(reply.Usage)

	latest := &turn{said: fmt.Sprintf("%.1000s", reply.Text), echo: reply.Echo, results: l.callAll(ctx, reply)}
	l.conversation.turns = append(l.conversation.turns, latest)
	for _, r := range latest.results {
		step.Calls = append(step.Calls, Call{Tool: r.tool, Arguments: []byte(r.call.Arguments), Result: r.text, Failed: r.failed})
		if own, _ := l.toolbox.ownTool(r.tool); own.mayType || l.stream.MayType(r.tool) {
			l.run.typed += r.call.Arguments
		}
	}
	switch {
	case reply.Truncated:
		latest.remark = "Your reply was cut off at its length limit. Think less, and call one tool."
	case len(reply.Calls) == 0:
		l.idleTurns++
		latest.remark = "You called no tool, and nobody reads your text. Call a tool. If you are done, call finish."
	default:
		l.idleTurns = 0
	}
	if l.small {
		l.steer(latest)
	}
	step.DurationMS = time.Since(step.StartedAt).Milliseconds()
	return l.journal.add(ctx, step)
}

// ask gets the model's turn, with a smaller request if the server's window turns out smaller than the settings say.
func (l *loop) ask(ctx context.Context, step int) (llm.Reply, error) {
	thoughts := l.journal.thoughts(step)
	defer thoughts.close()
	for range maxShrinks {
		tools := l.toolbox.offer(l.window.share(toolsShare))
		room := func() int { return l.window.capacity(l.conversation.unseen()) - toolsSize(tools...) }
		if !l.conversation.trim(room, l.recall) {
			break
		}
		size := l.conversation.size() + toolsSize(tools...)
		request := llm.Request{
			Messages: l.conversation.messages(), Tools: tools, MaxTokens: l.window.output(), Run: l.run.ID, Thinking: thoughts.add,
		}
		if l.small {
			request.HeldTo = l.steering.allowed(tools, l.request.Schema)
		}
		if l.run.Forced {
			request.Only = "finish"
		}
		reply, err := l.model.Complete(ctx, request)
		l.run.Model = l.model.Model().ID
		l.run.Usage.Add(reply.Usage)
		l.run.Usage.Add(reply.Dropped)

		const remedy = "Give the model a larger context length in its server (for Ollama, OLLAMA_CONTEXT_LENGTH), or set SPYGLASS_AGENT_CONTEXT_TOKENS to its real one."
		switch overflow, overflowed := errors.AsType[*llm.OverflowError](err); {
		case overflowed:
			l.window.overflowed(size, overflow.Window)
			l.warn(fmt.Sprintf("The run went on in a window of %d tokens, as %v. %s", l.window.tokens, err, remedy))
		case err == nil && l.window.learn(size, l.conversation.uncertain(), reply.Usage.PromptTokens):
			// That reply is dropped: the model may have written it without seeing its job.
			l.warn(fmt.Sprintf("The model's server cut the prompt to %d tokens, so the run went on in a context window of %d. %s",
				reply.Usage.PromptTokens, l.window.tokens, remedy))
		default:
			return reply, err
		}
	}
	return llm.Reply{}, fmt.Errorf("the job and its tools don't fit in a context window of %d tokens. Shorten the job, or give the model a larger window and raise SPYGLASS_AGENT_CONTEXT_TOKENS",
		l.window.tokens)
}

func (l *loop) warn(message string) {
	l.run.Warnings = append(l.run.Warnings, message)
	l.stream.Publish(activity.Event{Level: slog.LevelWarn, Component: activity.Agent, Run: l.run.ID, Message: message})
}

func (l *loop) noteTool() ownTool {
	return ownTool{
		name: "note", description: "Keep a fact for later. Pages leave your view, and notes stay.",
		schema: `{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`,
		use: func(_ context.Context, args arguments) (string, error) {
			text := args.text("text")
			if text == "" {
				return "", errors.New("note needs text")
			}
			if !slices.Contains(l.run.Notes, text) {
				l.run.Notes = append(l.run.Notes, text)
			}
			if len(l.notesInView()) < len(l.run.Notes) {
				return "Noted. Your notes are full: the oldest still reach the caller, but leave your view. Finish soon.", nil
			}
			return "Noted.", nil
		},
	}
}

func (l *loop) notesInView() []string {
	room := l.window.share(notesShare)
	for i, note := range slices.Backward(l.run.Notes) {
		if room -= len(note) + len("\n- "); room < 0 {
			return l.run.Notes[i+1:]
		}
	}
	return l.run.Notes
}

func (l *loop) recall() string {
	notes := strings.Join(append([]string{""}, l.notesInView()...), "\n- ")
	return paragraphs("Your earliest steps have left your view. Don't repeat them.",
		labelled("Your notes:", notes), fmt.Sprintf("%.*s", l.window.share(recallShare), l.goal.recall()))
}

// closeSession drops the run's browser, however the run ended. The API logs a failure, and an unclosed session expires.
func (l *loop) closeSession(ctx context.Context) {
	const closeTimeout = 10 * time.Second
	if !l.calls.browsed {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	_, _ = l.api.Call(ctx, "browser_close", nil)
}
