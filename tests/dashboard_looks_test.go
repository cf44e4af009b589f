package tests

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

var screenshots = flag.String("screenshots", "", "Save a picture of each of the dashboard's panes in this `folder`.")

// inspects checks what is on show with axe-core, in both themes, and that nothing sticks out of the window.
func (p person) inspects(name string) {
	p.t.Helper()
	for _, theme := range []string{"light", "dark"} {
		faults := p.evaluates(`(async () => {
			document.documentElement.dataset.theme = '` + theme + `'
			const found = (await axe.run({ resultTypes: ['violations'] })).violations.filter(fault => /serious|critical/.test(fault.impact))
			const wide = [document.documentElement, ...document.querySelectorAll('#content, #pane, #stage')].filter(el => el.scrollWidth > el.clientWidth + 1)
			return [...found.map(({ id, nodes }) => id + ': ' + nodes[0].html + nodes[0].failureSummary), ...wide.map(el => 'too wide: ' + el.id)].join('\n')
		})()`)
		if faults != "" {
			p.t.Errorf("%s, %s: %s", name, theme, faults)
		}
		if *screenshots != "" {
			path := filepath.Join(*screenshots, strings.NewReplacer("/", "-", "?", "-").Replace(name)+"-"+theme+".png")
			if err := os.WriteFile(path, []byte(p.browser().HTTP("GET", "/v1/sessions/default/screenshot", "").Body), 0o600); err != nil {
				p.t.Fatal(err)
			}
		}
	}
}

func (p person) loadsAxe() {
	p.t.Helper()
	source, err := os.ReadFile("node_modules/axe-core/axe.min.js")
	if err != nil {
		p.t.Fatalf("%v. Run make test-needs.", err)
	}
	p.evaluates("(() => {" + string(source) + "\n})()")
}

func (p person) inspectsPanes(state string, panes ...string) {
	p.t.Helper()
	for _, width := range []int{1280, 360} {
		p.browser().Call("browser_set_viewport", harness.Args{"width": width, "height": 760})
		for _, pane := range panes {
			p.evaluates(`new Promise(shown => { document.addEventListener('shown', function wait() {
				if (location.hash == ` + quoted("#"+pane) + `) shown(document.removeEventListener('shown', wait)) }); location.hash = ` + quoted(pane) + ` })`)
			p.inspects(fmt.Sprint(width, "-", state, "-", pane))
		}
	}
}

func TestEveryPaneIsAccessibleEmptyAndBusy(t *testing.T) {
	t.Parallel()
	const long = "a-name-that-goes-on-and-on-and-on-until-no-column-could-hold-it"
	folder := t.TempDir()
	r := deskRig{startAgents(t, scripted.Options{}, harness.Settings{"ACTION_TIMEOUT_MS": "1000", "SCRIPTS_DIR": folder}), startHelpDesk(t), long, folder}
	p := inChromium(t)
	p.open(r.URL + "/ui/sign-in?refused")
	p.loadsAxe()
	p.inspects("sign-in")
	p.visits(r.Server).loadsAxe()
	lists := []string{"console", "network", "agents", "scripts", "batches", "schedules", "logins", "files", "logs", "clients", "record", "live", "activity"}
	p.inspectsPanes("empty", append(lists, "new-run", "new-script", "new-schedule", "scripts/none")...)

	r.save("/new", "")
	r.save("/new", "\n  log('opened');")
	r.Call("script_run", r.args("Good"))
	r.desk.change(titleField + `<button id=go>Send</button>`)
	r.Call("script_run", r.args("Healed"))
	batch := r.Call("script_batch_start", harness.Args{"name": long, "params": []harness.Args{{"title": "Only once"}, {"title": "Only once"}, {"title": strings.Repeat(long, 3)}}, "concurrency": 1}).Field("batch_id")
	r.Call("script_batch_get", harness.Args{"batch_id": batch, "wait_seconds": 100})
	r.Call("schedule_save", harness.Args{"name": long, "script": long, "cron": "30 6 * * 1-5", "params": harness.Args{"title": "Only once"}})
	r.Call("schedule_run", harness.Args{"name": long})
	run := r.play("Read the desk at "+r.desk.URL+"/about, and say who runs it.", nil, scripted.Call("browser_click", "ref", "e1"),
		scripted.Call("browser_navigate", "url", r.desk.URL+"/about"), scripted.Finish("It doesn't say."))
	r.Call("browser_navigate", harness.Args{"session": "desk", "url": r.desk.URL + "/enter"})
	r.Call("browser_fill", harness.Args{"session": "desk", "selector": "[name=user]", "value": "ann"})
	r.Call("browser_fill", harness.Args{"session": "desk", "selector": "[type=password]", "value": handPassword, "submit": true})
	r.Call("login_save", harness.Args{"session": "desk", "name": "desk"})
	r.Call("browser_navigate", harness.Args{"session": "desk", "url": r.desk.URL + "/new"})
	r.Call("browser_fill", harness.Args{"session": "desk", "selector": "[name=title]", "value": "Broken hinge"})
	r.Call("browser_evaluate", harness.Args{"session": "desk", "expression": "console.error('No stock'), console.log('cart', { items: 2 }), fetch('/" + long + "').then(() => 0)"})
	askForPerson(r.Server, harness.Args{"session": "desk", "reason": "Please check the ticket, and send it."})
	p.browser().Call("browser_set_viewport", harness.Args{"width": 1280, "height": 760})
	p.clicks(`"Step in"`)
	p.inspectsPanes("busy", append(lists, "agents/"+run.ID, "new-run?kind=automation", "scripts/"+long, "scripts/"+long+"/edit", "scripts/"+long+"/versions/1",
		fmt.Sprint("batches/", batch), "schedules/"+long, "schedules/"+long+"/edit")...)
}
