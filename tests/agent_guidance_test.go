package tests

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

func TestASuccessIsCheckedAgainstThePageOnce(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{Reviews: true}, nil)
	open := scripted.Call("browser_navigate", "url", r.site.Page(orderForm))

	run := r.play("Order a saw", harness.Args{"max_steps": 4}, open, scripted.On("Item", "browser_fill", "value", "saw"),
		scripted.Finish("Ordered."), scripted.On("Order", "browser_click"), scripted.Finish("Now it is ordered."))
	mustSucceed(t, run)
	harness.Contains(t, r.told("Order a saw", 4), `= "saw"`, "</data>\n\nNot finished yet", "the task: Order a saw")
	harness.Contains(t, string(run.Output), "Now it is")

	run = r.play("Order a plane", nil, open, scripted.Finish("Order 918273."), scripted.Call("finish", "output", "It was not.", "success", false))
	harness.Contains(t, r.told("Order a plane", 3), "918273, which no page has shown")
	if run.Success || run.Steps != 3 {
		t.Errorf("a claim that was taken back: %s", run.Text)
	}
	task := "Order at " + r.site.URL
	run = r.play(task, nil, scripted.Finish("Ordered."), scripted.Finish("Really."), scripted.Call("finish", "output", "No.", "success", false))
	if harness.Contains(t, r.told(task, 3), "you have opened no page"); run.Success {
		t.Errorf("a claim with nothing done: %s", run.Text)
	}
	if run = r.play("Order nothing", nil, open, scripted.Call("finish", "output", "No.", "success", false)); run.Steps != 2 {
		t.Errorf("a failure was reviewed: %s", run.Text)
	}
	twice := scripted.Finish("Ordered.")
	twice.Calls = append(twice.Calls, twice.Calls...)
	if run = r.play("Order twice", nil, open, twice, scripted.Call("finish", "output", "No.", "success", false)); run.Success {
		t.Errorf("a second claim in one reply passed the review: %s", run.Text)
	}
}

func TestAModelThatRepeatsItselfIsTold(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	open := scripted.Call("browser_navigate", "url", r.site.Page(`<button onclick="textContent = +textContent + 1">0</button>`))
	count := scripted.Call("browser_click", "selector", "button")
	mustSucceed(t, r.play("Count", nil, open, open, count, count, scripted.Finish("2")))
	harness.Contains(t, r.told("Count", 3), "this same call 2 times")
	harness.Lacks(t, r.told("Count", 5), "this same call")
}

func TestASmallModelGetsFewToolsAndIsSteered(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_LLM_MODEL": "qwen3:4b"})
	page := r.site.Page(orderForm)
	open := scripted.Call("browser_navigate", "url", page)

	task := "Order a saw at " + page + "."
	mustSucceed(t, r.play(task, nil, open, scripted.On("Item", "fill", "value", "saw"), scripted.Call("more_tools"),
		scripted.Call("browser_press_key", "key", "Enter"), scripted.Finish("Ordered.")))
	requests := r.model.Requests(task)
	if first, later := requests[0].ToolNames(), requests[3].ToolNames(); len(first) > 9 || slices.Contains(first, "web_search") || !slices.Contains(later, "browser_press_key") {
		t.Errorf("offered %v, and then %v", first, later)
	}
	harness.Contains(t, requests[1].Last(), "</data>\n\nTask: Order a saw at this site.")
	harness.Contains(t, requests[4].Last(), "/received?item=saw")
	if !strings.HasPrefix(requests[2].Text(), requests[1].Text()) {
		t.Errorf("the start of the prompt changed:\n%s\n%s", requests[1].Text(), requests[2].Text())
	}

	run := r.play("Go round", nil, open, open, open, scripted.Finish("Done."))
	harness.Contains(t, run.Text, "kept repeating a call", "then claimed success")
	if offered := r.model.Requests("Go round")[3].ToolNames(); run.Success || !slices.Equal(offered, []string{"finish"}) {
		t.Errorf("the last turn offered %v: %s", offered, run.Text)
	}
}

func TestASmallModelSeesASitesMenuOnlyWhenItAsks(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_LLM_SMALL": "true"})
	page := r.site.Page(`<nav><a href=/1>Offers</a> <a href=/2>Help</a></nav><h1>Saws</h1><p>Three of nine.<nav><a href=/3>Next</a> <a href=/4>Last</a></nav><p>` + strings.Repeat("<a href=/5>Terms</a> ", 6))
	mustSucceed(t, r.play("List", nil, scripted.Call("open", "url", page), scripted.Call("menu"), scripted.Finish("Listed.")))
	harness.Contains(t, r.told("List", 2), "Next")
	harness.Lacks(t, r.told("List", 2), "Offers", "Terms")
	harness.Contains(t, r.told("List", 3), "Offers")
}

func writtenCall(tool string, arguments harness.Args) string {
	text, _ := json.Marshal(harness.Args{"name": tool, "arguments": arguments})
	return string(text)
}

func TestASmallModelWhoseServerParsesNoCallsIsHeldToTheirForm(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_LLM_MODEL": "SmolLM3-3B"})
	page := r.site.Page(`<p>The saw costs 17. <button>Buy</button>`)
	task, open := "Find the price at "+page, writtenCall("open", harness.Args{"url": page})
	madeUp := fmt.Sprintf("<tool_call>%s</tool_call> It costs 5. <tool_call>%s</tool_call>", open, writtenCall("finish", harness.Args{"output": "5", "success": true}))

	run := r.play(task, nil, scripted.Turn{Text: madeUp}, scripted.Turn{Text: open}, scripted.Turn{Text: writtenCall("finish", harness.Args{"output": "17", "success": true})})
	mustSucceed(t, run)
	harness.Contains(t, string(run.Output), "17")
	last := r.model.Requests(task)[2]
	harness.Contains(t, last.Text(), "- fill(ref, value): ", "<|assistant|> "+open+"\n<|user|> <data>")
	harness.Lacks(t, last.Text(), "It costs 5")
	form, _ := json.Marshal(last.Body["response_format"])
	harness.Contains(t, string(form), `{"const":"click"}`, `"enum":["e1"]`)
	harness.Lacks(t, string(form), `"open"`, `"dialog"`, `"fill"`)
	if tool := runHistory(r.Server, run.ID).History[0].Calls[0].Tool; tool != "browser_navigate" {
		t.Errorf("the step is kept as %s", tool)
	}
	if last.Tools != nil {
		t.Errorf("the tools were sent twice")
	}

	task = "List the prices at " + page
	mustSucceed(t, r.play(task, harness.Args{"output_schema": harness.Args{"type": "array", "items": harness.Args{"type": "number"}}},
		scripted.Turn{Text: open}, scripted.Turn{Text: writtenCall("finish", harness.Args{"output": []int{17}, "success": true})}))
	form, _ = json.Marshal(r.model.Requests(task)[1].Body["response_format"])
	harness.Contains(t, string(form), `"output":{"items":{"type":"number"},"type":"array"}`)
}

func TestAModelWithVisionSeesItsLatestScreenshot(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_LLM_VISION": "true"})
	look := scripted.Call("browser_screenshot")
	page := r.site.Page(`<body style="background: #00f"><button style="all: unset; color: #00f" onclick="document.body.style.background = '#0f0'">Paint</button>`)
	run := r.play("Look", nil, scripted.Call("browser_navigate", "url", page), look, scripted.On("Paint", "browser_click"), look, scripted.Finish("Green."))
	mustSucceed(t, run)

	var pictures []string
	last := r.model.Requests("Look")[4]
	for _, message := range last.Messages {
		pictures = append(pictures, message.Pictures...)
	}
	if len(pictures) != 1 {
		t.Fatalf("%d pictures are in view", len(pictures))
	}
	harness.Contains(t, last.Text(), "That screenshot has left your view")
	data, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(pictures[0], "data:image/jpeg;base64,"))
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if _, green, blue, _ := picture.At(400, 400).RGBA(); green < blue {
		t.Errorf("it is not the latest screenshot")
	}
	// The page has no red of its own, so any is a ref's label.
	labelled := false
	for i := range 100 * 50 {
		red, _, _, _ := picture.At(i%100, i/100).RGBA()
		labelled = labelled || red > 0xc000
	}
	if !labelled {
		t.Errorf("no ref is drawn")
	}
}

func TestAScreenshotCountsAgainstTheWindow(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_LLM_VISION": "true", "AGENT_CONTEXT_TOKENS": "2048"})
	mustSucceed(t, r.play("Look", nil, scripted.Call("browser_navigate", "url", r.site.Page("Hello")), scripted.Call("browser_screenshot"), scripted.Finish("Seen.")))
	harness.Contains(t, r.told("Look", 3), "does not fit in your context")
}

func TestSteeringLeavesEveryRightCallOpen(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"AGENT_LLM_SMALL": "true"})
	call := func(tool string, arguments harness.Args) scripted.Turn {
		return scripted.Turn{Text: "<tool_call>" + writtenCall(tool, arguments) + "</tool_call>"}
	}
	open := func(url string) scripted.Turn { return call("open", harness.Args{"url": url}) }
	click := func(ref string) scripted.Turn { return call("click", harness.Args{"ref": ref}) }
	finish := call("finish", harness.Args{"output": "Done.", "success": true})
	form := func(task string, turn int) string {
		text, _ := json.Marshal(r.model.Requests(task)[turn].Body["response_format"])
		return string(text)
	}

	page := r.site.Page(`<input aria-label=Name><button onclick="history.pushState(0, '', '?large')">Large</button><button>Add</button>`)
	task := `Order at "` + page + `".`
	mustSucceed(t, r.play(task, nil, open(r.site.URL+"/mistyped"), open(page), click("e2"), click("e3"), click("e3"), finish))
	harness.Contains(t, form(task, 1), `{"const":"open"}`)
	harness.Contains(t, form(task, 3), `"enum":["e1","e2","e3"]`, `{"const":"fill"}`)
	harness.Contains(t, form(task, 5), `"enum":["e1","e2"]`)

	turns := []scripted.Turn{open(page)}
	for range 4 {
		turns = append(turns, open(r.site.Page("An item.")), call("back", nil))
	}
	mustSucceed(t, r.play("Add up the items", nil, append(turns, finish)...))

	optional := harness.Args{"output_schema": harness.Args{"type": []string{"number", "null"}}}
	mustSucceed(t, r.play("Find a price", optional, open(page), call("finish", harness.Args{"output": "null", "success": true})))
	harness.Lacks(t, form("Find a price", 1), `"number"`)
}
