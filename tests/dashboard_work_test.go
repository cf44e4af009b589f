package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func TestTheDashboardAloneGoesFromNothingToAScheduledSignedInScript(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{"LOG_LEVEL": "debug"})
	p, h := openDashboard(t, s), newHand(visit(t, s, "unused"))
	desk := startTicketDesk(h)

	p.clicks("#new-session")
	p.types(h.site.URL + "/tickets")
	p.presses("Enter")
	p.clicks(`"Take over"`)
	p.clicksOn(h, "[name=user]")
	p.types("ann")
	p.presses("Tab")
	p.types(handPassword)
	p.presses("Enter")
	p.clicksOn(h, "[name=title]")
	p.types("Broken hinge")
	p.clicksOn(h, "select")
	p.clicks(`"Roofs"`)
	p.clicksOn(h, `"Urgent"`)
	p.clicksOn(h, `"File it"`)
	h.sees(`"Ticket filed"`)

	p.clicks(`"Save as script"`)
	p.sees("It is never stored", `button "File it"`)
	p.fills(`[aria-label="Parameter name for Broken hinge"]`, "title")
	p.fills(`[aria-label="Parameter name for Roofs"]`, "title")
	p.clicks(`li:has(+ li:last-child) [name=keep]`)
	p.fills("#field-name", "file-ticket")
	p.clicks(`"Save the script"`)
	p.sees(`two values are named "title"`)
	p.fills(`[aria-label="Parameter name for Roofs"]`, "team")
	p.clicks(`"Save the script"`)

	p.fills(`[name="param.title"]`, "Loose tile")
	p.fills(`[name="param.team"]`, "Windows")
	p.presses("Enter")
	p.sees("Done in")
	desk.has(t, "Broken hinge/Roofs/on", "Loose tile/Windows/")

	p.drops("[data-drop]", "tickets.csv", "title\nStuck sash\n")
	p.sees("1 of 1", "got the form's team")
	desk.has(t, "Broken hinge/Roofs/on", "Loose tile/Windows/", "Stuck sash/Windows/")

	p.clicks(`"Close the message"`, `.facts a`, `#pane [data-with-login]`)
	p.sees("New schedule")
	p.fills(`[name="param.title"]`, "Nightly round")
	p.fills(`[name="param.team"]`, "Doors")
	p.sets("#field-rhythm", "@ * * 1-5")
	p.sets("#field-at", "06:30")
	p.fills("#field-timezone", "Europe/Lisbon")
	p.clicks("#field-paused", `"Save the schedule"`)
	p.sees("Every weekday at 06:30, Europe/Lisbon", "paused", "None yet")
	p.clicks(`#content a[href$="/edit"]`)
	p.sets("#field-rhythm", "cron")
	p.fills("#field-cron", "@every 2s")
	p.clicks(`"Save the schedule"`, `"Resume"`)
	p.sees("Next run", "Last run, completed")
	p.clicks("#pause-schedule")
	p.sees("Resume")
	desk.mu.Lock()
	harness.Contains(t, strings.Join(desk.tickets, "\n"), "Stuck sash/Windows/\nNightly round/Doors/")
	desk.mu.Unlock()

	p.confirms(`"Delete"`)
	p.sees("No schedules yet")
	p.goes("logins")
	p.fills("#field-name", "file-ticket")
	p.presses("Enter")
	p.sees(`a login named "file-ticket" exists`)
	p.confirms(`"Delete file-ticket"`)
	p.sees("No logins yet")
	p.clicks(`"Save the login"`, `"Delete file-ticket"`)
	lacksPassword(t, s)
}

func TestAScriptRunFromItsFormOutlivesThePage(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p, web, answer := openDashboard(t, s), site.Start(t), make(chan struct{})
	web.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-answer:
		case <-r.Context().Done():
		}
	})
	save := func(parameters ...harness.Args) {
		s.Call("script_save", harness.Args{"name": "held", "parameters": parameters,
			"source": "async function run({ matches, action, password }) { await browser.goto('" + web.URL + "/held'); return `got ${matches} ${action} ${password}` }"})
	}
	save(harness.Args{"name": "matches", "type": "string"})
	p.goes("scripts/held")
	p.fills(`[name="param.matches"]`, "one")
	p.clicks("#pane h1")
	save(harness.Args{"name": "action", "type": "string"}, harness.Args{"name": "matches", "type": "string"}, harness.Args{"name": "password", "type": "string"})
	p.fills(`[name="param.action"]`, "two")
	p.fills(`[name="param.password"]`, handPassword)
	p.clicksTimes("#start", 2)
	p.seesIn("#outcome", "Running")

	p.reloads()
	p.seesIn("#outcome", `{"action":"two","matches":"one","password":"(hidden)"}`)
	answer <- struct{}{}
	p.sees("got one two (hidden)")

	p.fills(`[name="param.matches"]`, "three")
	p.presses("Enter")
	p.seesIn("#outcome", "Running")
	p.seesNo("got one two")
	p.clicks("#stop")
	p.seesIn("#outcome", "Stopped")
	s.Call("browser_session_list", nil).Has("No session is open")
	lacksPassword(t, s)
}

func TestAScriptIsEditedComparedRestoredAndRepaired(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	r := deskRig{startAgents(t, scripted.Options{}, harness.Settings{"ACTION_TIMEOUT_MS": "3000", "SCRIPTS_DIR": folder}), startHelpDesk(t), "ticket", folder}
	r.save("/new", "", harness.Args{"name": "note", "type": "string", "default": "two\nlines", "example": "a note"})
	p := openDashboard(t, r.Server)

	p.goes("scripts/ticket")
	p.clicks(`"Edit"`)
	p.seesIn(".editor pre", "6\n7")
	source := p.evaluates(`document.getElementById('field-source').value`).(string)
	p.sets("#field-source", strings.Replace(source, "await browser.click('#send');", "await browser.click('#send' oops", 1))
	p.reloads()
	p.clicks("#pane .primary")
	p.seesIn(".form-error", "line 4")
	p.sets("#field-source", strings.Replace(source, "#send", "#sent", 1))
	p.clicks("#pane .primary")
	p.seesIn("#content", "Version 2")
	r.get().Has("#sent", `such as "a note"`, `"two\nlines"`)

	p.clicks(`a[href$="/versions/1"]`)
	p.seesIn("#changes", "-  await browser.click('#send');\n+  await browser.click('#sent');")
	p.clicks("#restore")
	p.sees("restored")

	p.clicks(`"Edit"`)
	p.fills("#field-returns", "Mine.")
	r.save("/new", "")
	p.clicks("#pane .primary")
	p.seesIn(".form-error", "meanwhile")
	p.clicks("#field-overwrite", "#pane .primary")
	p.seesIn(".facts", "Mine.")
	r.save("/new", "")
	p.reloads()

	run := func(title string) {
		p.fills(`[name="param.title"]`, title)
		p.presses("Enter")
	}
	run("Good")
	p.sees("Ticket 1: Good")
	r.desk.change(titleField + `<button id=go>Send</button>`)
	run("Healed")
	p.sees("Ticket 2: Healed", "Healed steps", "Line 4:")
	r.dropLooks()
	r.desk.change(rewordedForm)
	run("Failed")
	p.waitsFor(`document.querySelector('figure img').naturalWidth > 0`)
	p.seesIn(`.listing [data-tone=bad]`, "browser.click")
	r.model.Play(r.task(), resumeScript, pointAtSend, testScript, scripted.Finish("The button has a new name."))
	p.clicks(`"Ask for a repair"`)
	p.sees("The button has a new name.")
	r.desk.wantTickets(t, "Good", "Healed", "Failed")

	p.goes("new-script")
	p.fills("#field-name", "ticket")
	p.presses("Enter")
	p.seesIn(".form-error", "exists")
	p.goes("scripts/ticket")
	p.confirms(`"Delete"`)
	p.sees("No scripts yet")
}

func TestEachKindOfRunStartsFromTheDashboard(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	p, hold := openDashboard(t, r.Server), scripted.NewHold()
	start := func(kind, task string, turns ...scripted.Turn) {
		r.model.Play(task, turns...)
		p.clicks(`.rail a[href="#agents"]`, `"New run"`, `#content a[href$="`+kind+`"]`)
		p.waitsFor(`document.getElementById('new-run').action.endsWith('` + kind + `')`)
		p.fills("#field-task", task)
	}

	last := scripted.Finish("It is noon.")
	last.Reasoning = "I look at the sun"
	start("task", "Tell the time", scripted.Call("browser_click", "ref", "e1"), last.Held(hold))
	p.clicks(`#pane .primary`)
	p.seesIn("#steps .tag", "failed")
	p.clicks("#back")
	p.sees("I look at the")
	hold.Release()
	p.sees("It is noon.")
	p.seesNo("I look at the")
	p.clicks("#content a.row")
	p.sees("Started")
	p.seesNo("Last frame")

	start("research", "Who makes saws?", scripted.Call("finish", "answer", "Nobody knows.", "confidence", "low").Held(scripted.NewHold()))
	p.clicks(`#pane .primary`)
	p.seesIn(".facts", "research")
	p.clicks("#cancel")

	start("automation", "Find a shop", scripted.Call("finish", "output", "No site.", "success", false))
	p.fills("#field-examples", "city")
	p.clicks(`#pane .primary`)
	p.sees("name=value")
	p.fills("#field-examples", "city = Lisbon")
	p.clicks(`#pane .primary`)
	p.sees("gave up")
	harness.Contains(t, r.model.Requests("Find a shop")[0].Task(), "city", "Lisbon")
}

func TestAMarkedValueIsAParameterOnlyWhereItWasMarked(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p, a := openDashboard(t, s), visit(t, s, "a")
	a.site.HandleFunc("/lisbon", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><label>From <input id=from></label><label>To <input id=to></label><label>Note <input id=note></label>`)
	})
	for _, v := range []visitor{a, a.in("b")} {
		v.goTo(a.site.URL + "/lisbon")
		for _, entry := range [][2]string{{"#from", "lisbon"}, {"#to", "lisbon"}, {"#note", "The lisbon desk"}} {
			v.do("browser_fill", harness.Args{"selector": entry[0], "value": entry[1]})
		}
	}
	p.goes("record?session=b")
	p.clicks("#keep-4")
	p.goes("record?session=a")
	p.seesIn("#pane > header .tag", "a")
	p.fills(`#step-3 [name^=as]`, "city")
	p.fills("#field-name", "trip")
	p.presses("Enter")
	p.sees("/lisbon')", `"From"s]', 'lisbon'`, `"To"s]', city`, "The lisbon desk")

	s.Call("schedule_save", harness.Args{"name": "blank", "script": "trip", "cron": "@yearly", "params": harness.Args{"city": " "}})
	p.goes("schedules/blank/edit")
	p.clicks("#field-paused", `"Save the schedule"`)
	p.sees("Resume", `"city": " "`)
}
