package agent

import (
	"cmp"
	"context"
	"math"
	"strings"

	"spyglass/agent/llm"
	"spyglass/openapi"
)

// kitTool is a tool as a small model is offered it. Such a model fills in every argument that it sees, and is lost among forty tools.
type kitTool struct {
	// short is the name that it is offered by, if not its own. Names that all start alike pool their odds, and finish is never chosen.
	name, short, description string
	required, optional       []string
	// quotes gives it the one argument text, which becomes a selector.
	quotes bool
}

var (
	finishWell = kitTool{name: "finish", description: "Give the answer, as soon as the page shows it. success is false if the task can't be done.", required: []string{"output", "success"}}
	openPage   = kitTool{name: "browser_navigate", short: "open", description: "Open a URL.", required: []string{"url"}}
	clickOn    = kitTool{name: "browser_click", short: "click", description: "Click a link, button, checkbox or option.", required: []string{"ref"}}
	fillIn     = kitTool{name: "browser_fill", short: "fill", description: "Put a value in a field.", required: []string{"ref", "value"}}
	answerBox  = kitTool{name: "browser_dialog", short: "dialog", description: "Answer an open dialog.", required: []string{"accept"}, optional: []string{"text"}}
	goBack     = kitTool{name: "browser_back", short: "back", description: "Go back one page."}
	readOn     = kitTool{name: "browser_snapshot", short: "snapshot", description: "Read on in a page that was cut.", required: []string{"cursor"}}
	showMenu   = kitTool{name: "browser_snapshot", short: "menu", description: "Show the site's menu, only if no link on the page can help."}
	lookAt     = kitTool{name: "browser_screenshot", short: "screenshot", description: "See the page, when its looks matter."}
	fetchPage  = kitTool{name: "fetch_url", description: "Read a page.", required: []string{"url"}}
	citePage   = kitTool{name: "cite_source", description: "Cite a page that you read, with the sentence from it that answers the question.", required: []string{"url", "quote"}}
	// A small model can't write a selector, so it quotes the element.
	readResult = kitTool{name: "browser_get_text", short: "read", description: "Mark the result, which the script will return. text is its words on the page.", quotes: true}
	seeFailure = kitTool{name: "script_resume", short: "resume", description: "See the page of the failing line."}
	pointAt    = kitTool{name: "script_edit", short: "point", description: "Make the failing line use this element.", required: []string{"ref"}}
	testRepair = kitTool{name: "script_test", short: "test", description: "Run the changed script."}
	searchWeb  = kitTool{name: "web_search", description: "Search the web.", required: []string{"query"}}
)

// narrow returns the tool with just the kit's arguments. Left free, a small model makes a ref of a field's name.
func (k kitTool) narrow(whole llm.Tool) (llm.Tool, error) {
	schema, err := openapi.NarrowSchema(whole.Parameters, k.required, k.optional, map[string]string{"ref": `^e[0-9]+$`})
	if k.quotes {
		schema = []byte(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`)
	}
	return llm.Tool{Name: cmp.Or(k.short, k.name), Description: k.description, Parameters: schema}, err
}

// widen returns the arguments of the whole tool.
func (k kitTool) widen(args arguments) arguments {
	if k.quotes {
		words, _, _ := strings.Cut(args.text("text"), ">>") // That would chain a second selector.
		return arguments{"selector": "text=" + strings.Trim(words, `"'| `)}
	}
	return args
}

// pack limits what is offered to a kit, and to a tool that asks for the rest.
func (b *toolbox) pack(kit []kitTool) error {
	whole := b.offer(math.MaxInt)
	b.packed = map[string]kitTool{}
	for _, tool := range kit {
		definition, offered := find(whole, func(t llm.Tool) bool { return t.Name == tool.name })
		if !offered {
			continue
		}
		narrowed, err := tool.narrow(definition)
		if err != nil {
			return err
		}
		b.kit, b.packed[narrowed.Name] = append(b.kit, narrowed), tool
	}
	more := ownTool{
		name: "more_tools", description: "Only if no tool here can do it: get tools for keys, tabs, dragging, scrolling and notes.", schema: `{"type":"object","properties":{}}`,
		use: func(context.Context, arguments) (string, error) {
			b.kit = nil
			return "You now have all the tools.", nil
		},
	}
	b.kit, b.more = append(b.kit, more.definition()), &more
	return nil
}

func namesOf(tools []llm.Tool) string {
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, ", ")
}
