package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/devtools"
	"spyglass/browser/page"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/passage"
)

const (
	// MaxValueBytes bounds a value from a page, as JSON.
	MaxValueBytes = 4 * passage.MaxChars
	// maxAnswerBytes allows for the protocol's escapes, which spell two bytes of UTF-8 in six.
	maxAnswerBytes = 3*MaxValueBytes + 1<<20
)

var errValueTooLarge = fault.New(fault.TooLarge, "The value is over the limit of %d bytes. Ask for less.", MaxValueBytes)

// startsStatement matches code that would parse in brackets too, with another meaning: a block or a declaration, perhaps after a comment.
var startsStatement = regexp.MustCompile(`^\s*(?:[{/]|(?:async\s+)?function\b|class\b|let\b)`)

// Evaluate runs an expression, or a function that gets the target, in the page's own world. It returns the value as JSON would.
func (h Handle) Evaluate(ctx context.Context, target Target, expression string) (value any, err error) {
	if err := refuseScripting(ctx); err != nil {
		return nil, err
	}
	err = h.withActiveTab(ctx, func(ctx context.Context, t *tab) error {
		return t.runInterruptible(ctx, func(ctx context.Context) error {
			if err := t.refuseNearSecrets(ctx); err != nil {
				return err
			}
			e, err := t.within(ctx, target)
			if err != nil {
				return err
			}
			t.allowDownloads()
			value, err = e.evaluate(ctx, expression, h.timeout(answerTimeout))
			if err == nil && locked(t.session, func() bool { return t.loading.incoming == nil }) {
				// Asking a document anything also learns its passwords, which the value may hold.
				err = ignoreElementOrPageGone(t.everyDocument(ctx, func(*document) error { return nil }))
			}
			return err
		})
	})
	return value, err
}

// refuseNearSecrets keeps page JavaScript from a secret's sites, where it could read the secret back in a form that no mask knows.
// Any tab counts, since a page can reach its openers and its popups.
func (t *tab) refuseNearSecrets(ctx context.Context) error {
	s := t.session
	vault := s.browser.options.Secrets
	if len(vault) == 0 {
		return nil
	}
	cdpSessions := locked(s, func() (all []*devtools.Session) {
		for _, other := range s.tabs {
			all = slices.AppendSeq(append(all, other.cdp), maps.Values(other.remoteFrames))
		}
		return all
	})
	var check func(cdppage.FrameTree) error
	check = func(tree cdppage.FrameTree) error {
		if host := hostOf(tree.Frame.SecurityOrigin); len(vault.NamesFor(host)) > 0 {
			return fault.New(fault.Forbidden, "Page JavaScript is refused while %s is open, since SPYGLASS_SECRETS_FILE has a secret for it. Use the other tools.", host)
		}
		for _, child := range tree.ChildFrames {
			if err := check(child); err != nil {
				return err
			}
		}
		return nil
	}
	for _, c := range cdpSessions {
		if err := t.runCommands(ctx, c, answerTimeout, func(ctx context.Context) error {
			frames, err := c.Page.GetFrameTree(ctx)
			if err != nil {
				return err
			}
			return check(frames.FrameTree)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (e element) evaluate(ctx context.Context, expression string, limit time.Duration) (value any, err error) {
	d := e.document
	var node dom.Node
	if e.ID != 0 {
		if node, err = d.node(ctx, e.ID); err != nil {
			return nil, err
		}
	}
	defer d.releaseScratch()
	err = d.runCommands(ctx, limit, func(ctx context.Context) error {
		result, element, err := d.runInPage(ctx, expression, node.BackendNodeID)
		if err != nil {
			return err
		}
		text, err := d.finishValue(ctx, result, element)
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(cmp.Or(text, "null")), &value)
	})
	switch {
	case errors.Is(err, devtools.ErrTooLarge):
		return nil, errValueTooLarge
	case errors.Is(err, errPageHung):
		return nil, fault.New(fault.Timeout, "The script did not finish within %s, and was stopped. Raise timeout_ms if it needs longer.", limit)
	case errors.Is(err, errPageReplaced):
		return nil, fault.New(fault.EvaluationFailed, "The page was replaced before the script gave its value. %s", seeNewPage)
	}
	return value, err
}

// runInPage returns the expression's value and, if there is a node, that as an argument.
func (d *document) runInPage(ctx context.Context, expression string, node dom.BackendNodeID) (value runtime.RemoteObject, element []runtime.CallArgument, err error) {
	if node == 0 {
		if d.isExpression(ctx, expression) {
			expression = keptInPage(expression)
		}
		// This mode allows await, and declaring a name again.
		value, err = d.run(ctx, "Runtime.evaluate", runtime.NewEvaluateArgs(expression).SetReplMode(true).SetUserGesture(true).SetObjectGroup(scratch))
		return value, nil, err
	}
	resolved, err := d.cdp.DOM.ResolveNode(ctx, dom.NewResolveNodeArgs().SetBackendNodeID(node).SetObjectGroup(scratch))
	if err != nil {
		return value, nil, err
	}
	element = []runtime.CallArgument{{ObjectID: resolved.Object.ObjectID}}
	// Only a call on the element runs in its frame. Running the caller's text is the point here.
	source := "function (element) { return " + keptInPage(expression) + " }"
	value, err = d.run(ctx, "Runtime.callFunctionOn",
		runtime.NewCallFunctionOnArgs(source).SetObjectID(*resolved.Object.ObjectID).SetArguments(element).SetUserGesture(true).SetObjectGroup(scratch))
	return value, element, err
}

// keptInPage wraps an expression. If its value is a string, that becomes a function which returns it, so that finishValue measures it before it is sent.
func keptInPage(expression string) string {
	return "(value => typeof value === 'string' ? () => value : value)((" + strings.TrimRight(expression, "; \n") + "\n))"
}

// isExpression reports whether code means the same in brackets as it does alone. It only parses it.
func (d *document) isExpression(ctx context.Context, code string) bool {
	if startsStatement.MatchString(code) {
		return false
	}
	_, err := d.run(ctx, "Runtime.evaluate", runtime.NewEvaluateArgs("void (async () => "+keptInPage(code)+")").SetSilent(true).SetObjectGroup(scratch))
	return err == nil
}

// run sends a command that runs a caller's code. A string or an error comes back whole, so the answer is bounded as it is read.
func (d *document) run(ctx context.Context, method string, args any) (runtime.RemoteObject, error) {
	var reply runtime.EvaluateReply
	if err := d.cdp.PostLimited(method, args, maxAnswerBytes).Wait(ctx, &reply); err != nil {
		return reply.Result, err
	}
	return reply.Result, thrown(reply.ExceptionDetails)
}

// finishValue calls a value that is a function, awaits one that is a promise, and gives the result as a JSON text. Undefined has none.
func (d *document) finishValue(ctx context.Context, value runtime.RemoteObject, element []runtime.CallArgument) (text string, err error) {
	if value.UnserializableValue != nil {
		return `"` + string(*value.UnserializableValue) + `"`, nil // NaN, an infinity or a BigInt.
	}
	if value.ObjectID == nil {
		return string(value.Value), nil
	}
	arguments := append([]runtime.CallArgument{{Value: json.RawMessage(strconv.Itoa(MaxValueBytes))}}, element...)
	result, err := d.run(ctx, "Runtime.callFunctionOn", runtime.NewCallFunctionOnArgs(page.FinishValue).
		SetObjectID(*value.ObjectID).SetArguments(arguments).SetAwaitPromise(true).SetUserGesture(true).SetObjectGroup(scratch))
	switch {
	case err != nil || result.Value == nil:
		return "", err
	case result.Type == "boolean":
		return "", errValueTooLarge
	}
	err = json.Unmarshal(result.Value, &text)
	return text, err
}

func thrown(details *runtime.ExceptionDetails) error {
	if details == nil {
		return nil
	}
	text, advice := snapshot.Shorten(exceptionText(details), 1000), "Correct the script."
	if strings.Contains(text, "Illegal return") {
		advice = "Wrap statements in a function: () => { …; return value }."
	}
	return fault.New(fault.EvaluationFailed, "The script threw %s. %s", snapshot.Quote(text), advice)
}
