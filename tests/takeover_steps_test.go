package tests

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// byHand is a job that a person does on a page.
type byHand struct {
	// page is a task's name, or markup.
	name, page string
	play       func(h *hand)
	// steps are as hand.steps gives them, with * for any number. outcome is what the page then says.
	steps, outcome string
	// script are texts that the recording has. params are those that it needs.
	script []string
	params harness.Args
	// hidden is set when the hand's eyes can't reach the outcome.
	hidden bool
}

const codeBoxes = `<div id=code><input maxlength=1 size=1><input maxlength=1 size=1><input maxlength=1 size=1><input maxlength=1 size=1><input maxlength=1 size=1><input maxlength=1 size=1></div>
	<script>code.oninput = e => { e.target.value && e.target.nextSibling?.focus(); const all = [...code.children].map(box => box.value).join(''); if (all.length == 6) say(all == '481516' ? 'Code accepted' : 'Wrong') }</script>`

var clicksByHand = []byHand{
	{
		name: "the button, not its icon", page: `<button onclick="say('Starred'); this.remove()"><svg width=20 height=20><circle cx=10 cy=10 r=9 /></svg><span>Star</span></button>`,
		play: func(h *hand) { h.clicksAt(900, 600); h.clicks("circle") }, steps: "click", outcome: "Starred", script: []string{`role=button[name="Star"`, "expect"},
	},
	{
		name: "a row, and an icon in it",
		page: `<table><tr style="cursor:pointer" onclick="say(out.textContent + ' opened ' + cells[0].textContent)"><td><b>Nails</b><td>12<td><i id=n style="display:block;width:12px;height:12px;background:red"></i></table>
			<script>document.onclick = e => e.target == n && say(out.textContent + ' and binned')</script>`,
		play: func(h *hand) { h.clicks("b", "i") }, steps: "click; click", outcome: "opened Nails opened Nails and binned", script: []string{"tr:has"},
	},
	{page: "clickable-div", play: func(h *hand) { h.clicks(`"Cordless drill"`) }, steps: "click", outcome: "Chosen: product 2"},
	{page: "rerendered-list", play: func(h *hand) { h.clicks(`"Remove nails"`, `"Remove hinges"`) }, steps: "click; click", outcome: "Left: screws, bolts."},
	{
		name: "double, right and modified",
		page: `<p id=p ondblclick="say('twice')" oncontextmenu="say(out.textContent + ' right'); return false" onclick="event.shiftKey && say(out.textContent + ' shift')">Plan</p>`,
		play: func(h *hand) {
			x, y := h.pointsAt("#p")
			h.clicksAt(x, y)
			h.clicksAt(x, y, "count", 2)
			h.clicksAt(x, y, "button", "right")
			h.clicksAt(x, y, "modifiers", []string{"Shift"})
		},
		steps: `click count=2; click button=right; click modifiers=["Shift"]`, outcome: "twice right shift",
	},
	{page: "styled-checkbox", play: func(h *hand) { h.clicks(`"Gift wrap"`) }, steps: "check checked=true", outcome: "Wrapping is on"},
	{
		name: "boxes and buttons by keys",
		page: `<form action=/received><label><input type=checkbox name=a value=kept checked>Keep</label><input type=checkbox name=b value=rush aria-label=Rush>
			<input type=radio name=c value=small aria-label=Small checked><input type=radio name=c value=large aria-label=Large><button>Send</button></form>`,
		play:  func(h *hand) { h.clicks(`"Keep"`); h.presses("Tab", "Space", "Tab", "ArrowDown", "Tab", "Enter") },
		steps: "check checked=false; check checked=true; check checked=true; click", outcome: "Received rush / large", script: []string{"/received"},
	},
	{
		name: "a canvas", page: `<canvas width=300 height=100 style="display:block" onmousedown="say(out.textContent + ' from ' + Math.round(event.offsetX / 10))" onmouseup="say(out.textContent + ' to ' + Math.round(event.offsetX / 10))"></canvas>`,
		play:  func(h *hand) { h.clicksIn("canvas", 40.5, 30.5); h.drags("canvas", 80, 0) },
		steps: "click x=40 y=30; drag path=*", outcome: "from 4 to 4 from 15 to 23",
	},
	{page: "drag-to-sort", play: func(h *hand) { h.drags(`"Wood glue"`, 0, -100) }, steps: "drag", outcome: "First: Wood glue", script: []string{"Masking tape"}},
	{page: "nouislider-range", play: func(h *hand) { h.clicks(".noUi-handle-upper"); h.presses("ArrowLeft", "ArrowLeft") }, steps: "click; press_key key=ArrowLeft; press_key key=ArrowLeft", outcome: "From 20 to 140"},
	{
		page: "hover-menu", play: func(h *hand) { h.pointsAt("h1"); h.pointsAt(`"Account"`); h.clicks(`"Saved lists"`) },
		steps: "hover; click", outcome: "Received lists",
	},
	{
		name: "a menu that a script opens",
		page: `<a href=# onmouseenter="setTimeout(() => menu.hidden = false, 100)">Tools</a><div id=menu hidden style="position:absolute"><button onclick="say('Exported')">Export</button></div>`,
		play: func(h *hand) { h.pointsAt(`"Tools"`); h.clicks(`"Export"`) }, steps: "hover; click", outcome: "Exported",
	},
	{
		page: "bootstrap-modal",
		play: func(h *hand) {
			h.clicks(`"Addresses"`, `"Actions"`, `"Rename"`, ".modal input")
			h.presses("Control+a")
			h.types("Workshop")
			h.clicks(`"Save changes"`)
		},
		steps: "click; click; click; fill value=Workshop; click", outcome: "Renamed to Workshop",
	},
	{page: "custom-select", play: func(h *hand) { h.clicks(".select2-selection", `"Brushed steel"`) }, steps: "click; click", outcome: "Finish set to steel"},
	{
		page: "confirm-dialog", play: func(h *hand) { h.clicks(`"Empty basket"`); h.send(harness.Args{"type": "accept"}) },
		steps: "click; dialog accept=true", outcome: "Removed 3 items",
	},
	{
		name: "a prompt", page: `<button onclick="say(prompt('Your PIN') == 'zq7391' ? 'Unlocked' : 'Wrong')">Unlock</button>`,
		play:  func(h *hand) { h.clicks(`"Unlock"`); h.send(harness.Args{"type": "accept", "text": "zq7391"}) },
		steps: "click; dialog accept=true text=*", outcome: "Unlocked", params: harness.Args{"answer": "zq7391"},
	},
	{page: "new-tab", play: func(h *hand) { h.clicks(`"Open the manual"`) }, steps: "click", outcome: "Received manual"},
	{
		name: "a download", page: `<a href="/echo?text=hello" download=note.txt onclick="say('Fetched')">Note</a>`,
		play: func(h *hand) {
			h.clicks(`"Note"`)
			harness.Eventually(h.t, "the download", func() bool {
				return strings.Contains(h.do("browser_steps", harness.Args{"format": "script"}).Text, ".download(")
			})
		},
		steps: "click", outcome: "Fetched",
	},
	{
		name: "a virtual list", page: "tabulator-grid",
		play: func(h *hand) {
			h.scrolls(".tabulator-tableholder", 5000)
			h.sees(`.tabulator-table:not([style*="padding-top: 0"])`)
			h.clicksIn(".tabulator-tableholder", 600, 100)
			h.presses("Control+a")
			h.types("Loft")
			h.presses("Enter")
		},
		steps: "scroll direction=down pixels=*; click; fill submit=true value=Loft", outcome: "moved to Loft",
	},
	{
		page: "cross-site-frame",
		play: func(h *hand) {
			h.scrolls("h1", 3000)
			harness.Eventually(h.t, "the frame in view", func() bool { return h.sees("iframe").Y < 700 })
			harness.Eventually(h.t, "the field's focus", func() bool { h.clicksIn("iframe", 60, 50); return strings.HasSuffix(h.steps(), "click") })
			h.types("6001 2345")
			h.presses("Tab", "Enter")
		},
		steps: "fill value=*; click", outcome: "Paid with", params: harness.Args{"gift_card_number": "6001 2345"}, script: []string{"iframe"}, hidden: true,
	},
	{
		page:  "shadow-closed",
		play:  func(h *hand) { h.clicksIn("voucher-box", 20, 8); h.types("SPRING"); h.presses("Tab", "Space") },
		steps: "fill value=SPRING; click", outcome: "SPRING applied", hidden: true,
	},
	{
		page: "shoelace-form",
		play: func(h *hand) {
			h.sees("form:not(:has(:not(:defined)))")
			h.clicks("input.input__control")
			h.types("Garden shed")
			h.clicks(".select__combobox", `"Cedar shingles"`)
			h.sees(".form-control:has(.select__listbox[hidden])") // The list fades out over the switch.
			h.clicks(".switch__control", "button.button")
		},
		steps: "fill value=Garden shed; click; click; check checked=true; click", outcome: "Estimate for Garden shed / cedar / on",
	},
}

var typingByHand = []byHand{
	{
		name: "corrections, a paste and a choice by keys", page: "form",
		play: func(h *hand) {
			h.clicks(`[name=name]`)
			h.presses("Control+a")
			h.types("Zo Exx")
			h.presses("Backspace", "Tab")
			h.pastes("zoe@example.com")
			h.presses("Shift+Tab", "End")
			h.types("ample")
			h.presses("Home", "ArrowRight", "ArrowRight")
			h.pastes("ë")
			h.presses("Tab", "Tab", "End")
			h.clicks(`"Place order"`)
		},
		steps:   `fill value=Zoë Example; fill value=zoe@example.com; select_option values=["Collect in store"]; click`,
		outcome: "Received Zoë Example / zoe@example.com / store",
	},
	{
		name: "a label, and Enter", page: `<form action=/received><label for=q>Part</label> <input id=q name=part value=old></form>`,
		play:  func(h *hand) { h.clicks(`"Part"`); h.presses("Control+a"); h.types("hinge"); h.presses("Enter") },
		steps: "fill submit=true value=hinge", outcome: "Received hinge", script: []string{"/received"},
	},
	{
		name: "still typing", page: `<textarea aria-label=Note oninput="say('Draft ' + value.replace('\n', '+'))"></textarea>`,
		play: func(h *hand) {
			h.clicks("textarea")
			h.types("one")
			h.do("browser_get_text", nil)
			h.presses("Enter")
			h.types("two")
		},
		steps: `fill value=one\ntwo`, outcome: "Draft one+two",
	},
	{
		name: "a chat", page: `<textarea aria-label=Message onkeydown="if (event.key == 'Enter') { say(out.textContent + ' sent ' + value); value = ''; return false }"></textarea>`,
		play: func(h *hand) {
			h.clicks("textarea")
			h.types("hi")
			h.presses("Enter")
			h.types("bye")
			h.presses("Enter")
		},
		steps: "fill submit=true value=hi; fill submit=true value=bye", outcome: "sent hi sent bye",
	},
	{page: "autocomplete", play: func(h *hand) { h.clicks("#town"); h.types("lee"); h.clicks(`"Leeds"`) }, steps: "type text=lee; click", outcome: "Store chosen: LEEDS"},
	{
		page: "tom-select-remote",
		play: func(h *hand) {
			h.clicks("#timbers-ts-control")
			h.types("wal")
			h.sees(`"English walnut"`)
			h.presses("ArrowDown", "Enter", "Escape")
			h.clicks(`"Save timbers"`)
		},
		steps: "type text=wal; click; press_key key=Escape; click", outcome: "Saved: oak + english-walnut", script: []string{"English walnut"},
	},
	{
		page: "react-form",
		play: func(h *hand) {
			h.clicksIn("[type=number]", 30, 8)
			h.presses("ArrowUp", "Tab")
			h.types("03092027")
			h.clicks(`"Reserve"`)
		},
		steps: "fill value=2; fill value=2027-03-09; click", outcome: "2 reserved for 2027-03-09",
	},
	{page: "slider", play: func(h *hand) { h.clicks("[type=range]"); h.presses("ArrowLeft", "ArrowLeft", "ArrowLeft") }, steps: "fill value=70", outcome: "Showing up to 70"},
	{
		name: "a select's own list", page: `<select aria-label=Size onchange="say('Size ' + value)"><option>Small<option>Medium<option>Large</select>`,
		play:  func(h *hand) { h.clicks("select"); h.send(harness.Args{"type": "choose", "text": "2"}) },
		steps: `select_option values=["Large"]`, outcome: "Size Large",
	},
	{
		name: "a select's keys", page: `<select aria-label=Size onchange="say('Size ' + value)"><option>Small<option>Medium<option>Large</select>`,
		play:  func(h *hand) { h.clicks("select"); h.presses("ArrowDown", "ArrowDown", "Enter") },
		steps: `select_option values=["Large"]`, outcome: "Size Large",
	},
	{
		page: "imask-fields",
		play: func(h *hand) {
			h.clicks("#phone")
			h.types("2025550143")
			h.presses("Tab")
			h.types("12500.5")
			h.presses("Tab")
			h.types("0929")
			h.clicks(`"Send details"`)
		},
		steps: "fill value=*; fill value=*; fill value=09/29; click", outcome: "Sent (202) 555-0143, 12500.5, 09/29",
	},
	{
		page: "codemirror-editor",
		play: func(h *hand) {
			h.clicks(".CodeMirror")
			h.presses("Control+a")
			h.types("total * 0.9")
			h.clicks(`"Save rule"`)
		},
		steps: "fill value=total * 0.9; click", outcome: "Saved [total * 0.9]",
	},
	{
		page: "tinymce-frame",
		play: func(h *hand) {
			h.clicks("body#tinymce")
			h.presses("Control+a", "Backspace")
			h.types("Happy building")
			h.presses("Control+a")
			h.clicks("[aria-label=Bold]", `"Save message"`)
		},
		steps: "fill value=Happy building; press_key key=ControlOrMeta+a; click; click", outcome: "Bold words: Happy building.",
	},
	{
		name: "formatting as it is typed", page: `<div contenteditable aria-label=Note oninput="say(querySelector('b') ? 'Bold ' + querySelector('b').textContent.trim() : '')"></div>`,
		play:  func(h *hand) { h.clicks("[contenteditable]"); h.types("so"); h.presses("Control+b"); h.types("good") },
		steps: "fill value=so; press_key key=Control+b; type text=good", outcome: "Bold good",
	},
	{
		name: "code boxes", page: codeBoxes, play: func(h *hand) { h.clicks("#code :first-child"); h.types("481516") },
		steps: "fill value=*", outcome: "Code accepted", params: harness.Args{"code": "481516"},
	},
	{
		name:  "a password that is shown halfway",
		page:  `<input id=p type=password aria-label=Password oninput="say(value == 'zqhunter' ? 'Right' : 'Wrong')"><button onclick="p.type = 'text'">Show</button>`,
		play:  func(h *hand) { h.clicks("#p"); h.types("zqh"); h.clicks(`"Show"`, "#p"); h.types("unter") },
		steps: "fill value=(hidden); click; fill value=(hidden)", outcome: "Right", params: harness.Args{"password": "zqhunter"},
	},
	{
		name: "a card in a nameless field", page: `<input aria-label=Reference oninput="say(value.length + ' digits')">`,
		play:  func(h *hand) { h.clicks("main input"); h.types("4242424242424242") },
		steps: "fill value=*", outcome: "16 digits", params: harness.Args{"reference": "4242424242424242"},
	},
	{
		name: "shortcuts", page: `<script>onkeydown = e => { if (/^(k|e|Escape)$/.test(e.key)) e.preventDefault(), say(out.textContent + ' ' + (e.ctrlKey ? '^' : '') + e.key) }</script>`,
		play:  func(h *hand) { h.presses("Control+k", "ArrowDown", "e", "Escape") },
		steps: "press_key key=Control+k; press_key key=e; press_key key=Escape", outcome: "^k e Escape",
	},
	{
		name: "a page that forges input, and looks for the recording",
		page: `<input id=a aria-label=Name><input id=b type=checkbox aria-label=Agree><button id=c>Other</button><button onclick="forge()">Go</button><script>function forge() {
			b.click(); c.click(); a.focus(); document.execCommand('insertText', false, 'forged')
			for (const type of ['pointerdown', 'keydown', 'beforeinput', 'input']) a.dispatchEvent(new KeyboardEvent(type, {key: 'Enter', bubbles: true}))
			say('Sees ' + typeof personDid + ' ' + typeof listenToPerson) }</script>`,
		play: func(h *hand) { h.clicks(`"Go"`) }, steps: "click", outcome: "Sees undefined undefined",
	},
}

func TestAPersonsInputBecomesStepsThatReplay(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil).in("by-hand")
	for _, job := range slices.Concat(clicksByHand, typingByHand) {
		v.run(cmp.Or(job.name, job.page), job.playAndReplay)
	}
}

func (h *hand) opens(page string) {
	h.t.Helper()
	if task, err := os.ReadFile(filepath.Join(site.Dir(), "tasks", page+".html")); err == nil {
		page = string(task)
	}
	h.goTo(h.site.Page(site.Shop("By hand", page) + h.eyes))
}

func (job byHand) playAndReplay(v visitor) {
	defer v.do("browser_close", nil)
	h := newHand(v)
	h.opens(job.page)
	job.play(h)
	switch {
	case job.hidden:
		v.do("browser_wait_for_text", harness.Args{"text": job.outcome})
	case strings.HasPrefix(job.outcome, "Received"):
		harness.Eventually(v.t, "the next page", func() bool { return strings.Contains(string(v.Call("browser_session_list", nil).JSON), "/received") })
	default:
		h.sees("~" + job.outcome)
	}
	v.do("browser_get_text", nil)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(job.steps), `\*`, "[^;]*") + "$"
	if steps := h.steps(); !regexp.MustCompile(pattern).MatchString(steps) {
		v.t.Errorf("the steps are\n%s\nand not\n%s", steps, job.steps)
	}
	source, _ := v.do("script_record", harness.Args{"name": "by-hand", "overwrite": true}).Field("source").(string)
	v.t.Log("\n" + source)
	harness.Contains(v.t, source, job.script...)
	for _, secret := range job.params {
		harness.Lacks(v.t, source+h.steps(), secret.(string)[:6])
	}
	v.Call("script_run", harness.Args{"name": "by-hand", "params": job.params}).Has(job.outcome)
}

func TestInputThatCannotBeReplayedLeavesNoGap(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil).in("by-hand")
	for _, job := range []byHand{
		{
			name: "a page that hides its clicks", page: `<button>Pay</button><script>addEventListener('pointerdown', e => e.stopImmediatePropagation(), true)</script>`,
			play: func(h *hand) { h.clicks(`"Pay"`) }, outcome: "kept the person's input from being seen",
		},
		{
			name: "a password outside any field", page: `<script>onkeydown = e => e.preventDefault()</script>`,
			play: func(h *hand) { h.types("zqhunter") }, outcome: "outside any field",
		},
		{
			name: "while a call acts", page: `<button onclick="next.hidden = false">Open</button><button id=next hidden>Next</button>`,
			play: func(h *hand) {
				var call sync.WaitGroup
				defer call.Wait()
				call.Go(func() { _, _ = h.Try("browser_click", h.with(at("#next", "timeout_ms", 60000))) })
				harness.Eventually(h.t, "the call", func() bool { return strings.Contains(h.Call("browser_session_list", nil).Text, "browser_click") })
				h.clicks(`"Open"`)
			},
			outcome: "while a program did",
		},
		{
			name: "the wheel over a map", page: `<canvas onwheel="say('Zoomed'); return false"></canvas>`,
			play: func(h *hand) { h.scrolls("canvas", 100); h.sees(`"Zoomed"`) }, outcome: "wheel",
		},
	} {
		v.run(job.name, func(v visitor) {
			defer v.do("browser_close", nil)
			h := newHand(v)
			h.opens(job.page)
			job.play(h)
			if steps := h.steps(); steps != "input" {
				v.t.Errorf("the steps are %s", steps)
			}
			v.fails("script_record", harness.Args{"name": "gap"}, "invalid_argument", "Step 2", job.outcome)
		})
	}
}
