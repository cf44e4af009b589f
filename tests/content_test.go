package tests

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

const catalogue = `<nav><a href=/menu>Menu</a></nav><main><h1>Stores</h1><p>We have <a href="/all?x=1">two stores</a> in the north.</p><p hidden>Unseen</p>
	<div class=store><h2>Leeds</h2><ul class=hours><li>Mon<li>Tue</ul><a href=leeds>More</a></div>
	<div class=store><h2>York</h2><ul class=hours></ul></div>
	<select id=sort style="color:rgb(1, 2, 3)"><option value=n>Name<option value=d>Distance</select>
	<iframe title=Map srcdoc="<p>Framed words</p>"></iframe></main>`

func TestContent(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	v.open(catalogue)

	v.Call("browser_markdown", nil).Has("[two stores]("+v.site.URL+"/all?x=1)", "## Leeds", "Framed words").Lacks("Unseen", "Menu")
	v.Call("browser_markdown", harness.Args{"full": true}).Has("Menu")
	v.Call("browser_get_text", nil).Has("We have two stores in the north.\nLeeds").Lacks("Unseen")
	v.Call("browser_get_html", at("h1")).Has("<h1>Stores</h1>")
	v.Call("browser_get_attribute", at("text=two stores", "name", "href")).Has("/all?x=1")
	v.Call("browser_get_attribute", at("h1", "name", "href")).Has("no such attribute")
	v.Call("browser_count", at("main p")).Has("Matches: 2. Visible: 1.")
	v.Call("browser_links", harness.Args{"contains": "STORES"}).Has("[two stores](e", "/all?x=1").Lacks("Menu")
	v.Call("browser_links", harness.Args{"limit": 1}).Has("1 of 3")
	v.Call("browser_interactive_elements", at(".store")).Has("[More](e").Lacks("Menu")
	v.Call("browser_search", harness.Args{"query": "have two stores"}).Has("# Stores\nc", "[two stores](e")
	v.Call("browser_search", harness.Args{"query": "^## (York|Hull)", "regex": true}).Has("York")
	v.Fails("browser_search", harness.Args{"query": "(", "regex": true}, "invalid_argument", "missing closing")
	v.Call("browser_frames", nil).Has(`frame "Case"`, "about:srcdoc")
	v.Call("browser_frames", harness.Args{"limit": 1}).Has("1 of 2").Lacks("about:srcdoc")
	v.Call("browser_inspect", at("select", "styles", []string{"color"})).Has("selector: #sort", "color: rgb(1, 2, 3)", `option "Distance" = "d"`)

	v.Call("browser_extract", harness.Args{"each": ".store", "fields": harness.Args{"name": "h2", "hours[]": ".hours li", "page": "a@href"}}).
		Has(`[{"hours":["Mon","Tue"],"name":"Leeds","page":"`+v.site.URL, `{"hours":[],"name":"York","page":null}]`)
	v.Call("browser_extract", harness.Args{"fields": harness.Args{"title": "h1", "names[]": "h2"}}).Has(`{"names":["Leeds","York"],"title":"Stores"}`)
	v.Fails("browser_extract", harness.Args{"each": ".none", "fields": harness.Args{"a": "h2[["}}, "invalid_argument", "h2[[")
}

func TestALongAttributeIsReadInParts(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	page := v.site.Page(`<p id=a title="` + strings.Repeat("x", 12_000) + `end"><p id=b title=""><p id=c>
		<script>c.title = "y".repeat(600000)</script>`)
	v.Call("browser_navigate", harness.Args{"url": page})

	cursor := v.Call("browser_get_attribute", at("#a", "name", "title")).Has("3 more characters").Lacks("end").Field("cursor")
	if rest := v.Call("browser_get_attribute", at("#a", "name", "title", "cursor", cursor)); rest.Field("value") != "end" || rest.Field("cursor") != nil {
		t.Errorf("the rest is %.200s", rest.JSON)
	}
	v.Call("script_trial", trial(`await browser.goto("`+page+`");
		return [(await browser.attribute("#c", "title")).length, await browser.attribute("#b", "title"), await browser.attribute("#b", "lang")]`)).
		Has(`[600000,"",null]`)
}

func TestBatch(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	step := func(tool string, arguments harness.Args) harness.Args {
		return harness.Args{"tool": tool, "arguments": arguments}
	}
	steps := func(all ...harness.Args) harness.Args { return harness.Args{"steps": all} }
	open := step("browser_navigate", harness.Args{"url": v.site.URL + "/task/confirm-dialog"})

	v.Fails("browser_batch", steps(open, step("browser_click", harness.Args{"colour": "red"})), "invalid_argument", "Nothing was run", "Step 2")
	v.Fails("browser_batch", steps(open, step("browser_tab_close", harness.Args{"tab": "t1"})), "invalid_argument", "confirm=true")
	v.Fails("browser_batch", steps(step("browser_snapshot", harness.Args{"session": "other"})), "invalid_argument", "batch's session")
	v.Call("browser_tab_list", nil).Has("No tab is open")

	v.Call("browser_batch", steps(open, step("click", at("text=Empty basket")), step("browser_dialog", harness.Args{"accept": true}))).Has("3. Accepted", "Removed 3 items")
	v.Fails("browser_batch", steps(step("browser_reload", harness.Args{}), step("browser_click", at("#none", "timeout_ms", 50)), step("browser_back", harness.Args{})),
		"not_found", "1. ", "Step 2 of 3")
}

func TestABatchsReplyIsBounded(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	v.open("<h1>Title</h1>" + strings.Repeat("<p>Some words to fill a line.", 1000))
	read, count := harness.Args{"tool": "get_text"}, harness.Args{"tool": "count", "arguments": at("h1")}
	steps := append(slices.Repeat([]harness.Args{read}, 10), count)

	for maxChars, arguments := range map[int]harness.Args{31_000: {"steps": steps}, 3000: {"steps": steps, "max_chars": 2000}} {
		reply := v.Call("browser_batch", arguments).Has("10. Title", "Cut to fit", "11. Matches: 1. Visible: 1.")
		var whole struct{ Results []struct{ Content string } }
		if reply.Decode(&whole); len(reply.Text) > maxChars || len(whole.Results[9].Content) < 11_000 {
			t.Errorf("the text has %d bytes, and a result %d", len(reply.Text), len(whole.Results[9].Content))
		}
	}
	v.Call("browser_batch", harness.Args{"steps": steps[8:]}).Lacks("Cut to fit")

	large := harness.Args{"tool": "evaluate", "arguments": harness.Args{"expression": `"x".repeat(6e6)`}}
	v.Fails("browser_batch", harness.Args{"steps": []harness.Args{large, large, large, count}}, "too_large", "Step 3 of 4", "16 MB")
}

func TestABatchTakesOnlyTheToolsOnOffer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"TOOLSETS": "forms,tabs,debug"})
	batch := func(tool string) harness.Args { return harness.Args{"steps": []harness.Args{{"tool": tool}}} }
	for tool, client := range map[string]*harness.MCP{
		"get_cookies":      server.MCP(harness.Revision2025, ""),
		"console_messages": server.MCP(harness.Revision2026, "?toolsets=forms,tabs"),
		"network_requests": harness.Stdio(t, server.Settings, "--toolsets", "forms,tabs"),
	} {
		harness.Contains(t, client.Call("browser_batch", batch("tab_list")), "No tab is open")
		refusal, _ := client.Try("browser_batch", batch(tool))
		harness.Contains(t, refusal, "forbidden", "Nothing was run", "SPYGLASS_TOOLSETS")
		choices, _ := client.Try("browser_batch", batch("fly"))
		harness.Contains(t, choices, "browser_tab_list")
		harness.Lacks(t, choices, tool)
	}
	server.Call("browser_batch", batch("downloads")).Has("Nothing was downloaded")
}

func TestDebugging(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)

	v.run("evaluate", func(v visitor) {
		v.open(`<h1>Title</h1><script>var own = 41</script>`)
		for expression, wanted := range map[string]any{
			"own + 1": 42.0, "await Promise.resolve('late')": "late", "fetch('/echo?text=hi').then(r => r.text())": "hi", "() => own": 41.0,
			"const a = 2; a * 2": 4.0, "undefined": nil, "0/0": "NaN", "document.querySelector('h1')": "<h1>Title</h1>",
		} {
			v.expect(expression, wanted)
		}
		v.Call("browser_evaluate", harness.Args{"expression": "const a = {n: new Set([1])}; a.self = a"}).Has(`{"n":[1],"self":"(circular)"}`)
		v.Call("browser_evaluate", at("h1", "expression", "el => el.textContent + own")).Has(`"Title41"`)
		v.Fails("browser_evaluate", harness.Args{"expression": "missing()"}, "evaluation_failed", "missing is not defined")
		v.Fails("browser_evaluate", harness.Args{"expression": "while (true) {}", "timeout_ms": 300}, "timeout", "was stopped")
		v.Fails("browser_evaluate", harness.Args{"expression": "new Promise(() => {})", "timeout_ms": 300}, "timeout", "was stopped")
		v.expect("own", 41.0)
	})

	v.run("the console is bounded, and has uncaught errors", func(v visitor) {
		v.open(`<script>for (let i = 0; i < 700; i++) console.log('line', i); console.warn('careful')</script><script>throw new Error('boom')</script>`)
		v.Call("browser_console_messages", harness.Args{"limit": 500}).Has("line 699", "warning: careful", "Uncaught Error: boom").Lacks("line 100 ")
		errors := v.Call("browser_console_messages", harness.Args{"level": "error"}).Lacks("careful")
		if count := strings.Count(errors.Text, "boom"); count != 1 {
			v.t.Fatalf("the error is listed %d times", count)
		}
	})

	v.run("requests", func(v visitor) {
		v.site.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"stock":14}`) })
		v.open(`<script>fetch('/api', {method: 'POST', headers: {Authorization: 'Bearer abc123'}, body: 'item=saw&password=letmein'}).then(r => r.text())</script>`)
		var list struct{ Requests []struct{ ID int } }
		v.Call("browser_network_requests", harness.Args{"contains": "/api"}).Has("fetch POST", " 200").Decode(&list)
		v.Call("browser_network_requests", harness.Args{"id": list.Requests[0].ID}).Has("item=saw", `{"stock":14}`).Lacks("abc123", "letmein")
		v.Fails("browser_network_requests", harness.Args{"id": 99999}, "not_found")
	})

	v.run("pictures", func(v visitor) {
		size := func(args harness.Args) image.Point {
			config, _, err := image.DecodeConfig(bytes.NewReader(v.Call("browser_screenshot", args).Data))
			if err != nil {
				v.t.Fatal(err)
			}
			return image.Pt(config.Width, config.Height)
		}
		v.open(`<body style="margin:0;height:3000px"><button style="position:absolute;top:2000px;width:120px;height:40px">Far</button><a href=/>Near</a>`)
		v.Call("browser_set_viewport", harness.Args{"width": 500, "height": 400})
		plain, marked := v.Call("browser_screenshot", nil).Data, v.Call("browser_screenshot", harness.Args{"show_refs": true}).Data
		if window, whole, part := size(harness.Args{"format": "jpeg"}), size(harness.Args{"full_page": true}), size(at("button")); window != image.Pt(500, 400) ||
			whole.Y != 3000 || part != image.Pt(120, 40) || bytes.Equal(plain, marked) {
			v.t.Fatalf("window %v, page %v, element %v, refs drawn %t", window, whole, part, !bytes.Equal(plain, marked))
		}
		saved := v.Call("browser_pdf", harness.Args{"path": "page.pdf"})
		harness.Contains(v.t, v.HTTP(http.MethodGet, saved.Field("url").(string), "").Body, "%PDF-")
	})
}
