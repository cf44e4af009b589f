package llm

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/sashabaranov/go-openai"
)

const (
	effortField   = "reasoning_effort"
	templateField = "chat_template_kwargs"
)

// An amendment changes requests in the way that a server's refusal asks for. None overrules a value that the user set.
type amendment struct {
	// does is for the log.
	does string
	// askedFor matches the refusal.
	askedFor *regexp.Regexp
	apply    func(m *Model, body object) (changed bool)
}

// refuses matches a refusal that calls a field unknown, before or after its name.
func refuses(field string) *regexp.Regexp {
	const unknown = `(unsupported|not supported|unknown|unrecognized|unexpected|extra.(forbidden|inputs)|not (permitted|allowed))`
	return regexp.MustCompile(`(?is)` + unknown + `.{0,120}\b` + field + `\b|\b` + field + `\b.{0,120}` + unknown)
}

var wantsNoEffort = regexp.MustCompile(`(?i)set reasoning_effort to \W{0,2}none`)

var amendments = []*amendment{
	renameLimit("max_tokens", "max_completion_tokens"),
	renameLimit("max_completion_tokens", "max_tokens"),
	{`sends reasoning_effort "none"`, wantsNoEffort, func(_ *Model, body object) bool {
		if body[effortField] != nil {
			return false
		}
		body[effortField] = "none"
		return true
	}},
	dropField(effortField, regexp.MustCompile(`(?i)reasoning.?effort|invalid (think|reasoning) value`)),
	dropField(templateField, refuses(templateField)),
	dropField(formatField, regexp.MustCompile(`(?i)response.?format|json.?schema|grammar`)),
	dropField("stream_options", refuses("stream_options")),
	// A model doesn't reason at every turn, and Kimi takes an empty string for none.
	{"gives every past reply a reasoning_content", regexp.MustCompile(`(?i)reasoning_content.{0,60}(passed back|missing)|missing.{0,20}reasoning_content`),
		inReplies(func(message object) bool {
			if message[inReasoningContent] != nil {
				return false
			}
			message[inReasoningContent] = " "
			return true
		})},
	{"puts a reply between a result and its screenshot", regexp.MustCompile(`(?i)role .?user.? after role .?tool`), func(_ *Model, body object) (changed bool) {
		messages, _ := body["messages"].([]object)
		for i := 1; i < len(messages); i++ {
			if messages[i-1]["role"] == openai.ChatMessageRoleTool && messages[i]["role"] == openai.ChatMessageRoleUser {
				messages, changed = slices.Insert(messages, i, Assistant("Show me.", nil, Echo{}).wire()), true
			}
		}
		body["messages"] = messages
		return changed
	}},
	dropEcho(inReasoningContent),
	dropEcho(inReasoning),
	dropEcho(inDetails),
	{"leaves out past thinking parts", refuses("thinking"), inReplies(func(message object) bool {
		parts, inParts := message["content"].([]object)
		if inParts {
			message["content"], _ = parts[len(parts)-1]["text"].(string)
		}
		return inParts
	})},
}

func renameLimit(from, to string) *amendment {
	return &amendment{"sends " + to + " for " + from, refuses(from), func(m *Model, body object) bool {
		if m.maxTokensField != from || m.insistsOn(from) || body[from] == nil {
			return false
		}
		body[to] = body[from]
		delete(body, from)
		return true
	}}
}

func dropField(field string, askedFor *regexp.Regexp) *amendment {
	return &amendment{"leaves out " + field, askedFor, func(m *Model, body object) bool {
		return !m.insistsOn(field) && remove(body, field)
	}}
}

func dropEcho(field string) *amendment {
	return &amendment{"leaves out past " + field, refuses(field), inReplies(func(message object) bool { return remove(message, field) })}
}

func remove(fields object, name string) (had bool) {
	_, had = fields[name]
	delete(fields, name)
	return had
}

// inReplies applies a change to each of the model's past replies.
func inReplies(change func(message object) bool) func(*Model, object) bool {
	return func(_ *Model, body object) (changed bool) {
		messages, _ := body["messages"].([]object)
		for _, message := range messages {
			if message["role"] == openai.ChatMessageRoleAssistant && change(message) {
				changed = true
			}
		}
		return changed
	}
}

// amend changes the body as a refusal asks, in a way that was not tried yet. It returns that way, or nil.
func (m *Model) amend(body object, r *refusal, tried []*amendment) *amendment {
	if r.status != http.StatusBadRequest && r.status != http.StatusUnprocessableEntity || r.overflowed() {
		return nil
	}
	for _, a := range amendments {
		if !slices.Contains(tried, a) && a.askedFor.MatchString(r.body) && a.apply(m, body) {
			return a
		}
	}
	return nil
}
