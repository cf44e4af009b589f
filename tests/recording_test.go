package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// studio is a session to record in, on a site that keeps what its pages tell it.
type studio struct {
	*harness.Server
	t       *testing.T
	site    *site.Site
	session string

	mu    sync.Mutex
	heard []string
}

const tell = `<script>const tell = what => { const r = new XMLHttpRequest(); r.open('GET', '/heard?' + new URLSearchParams({what}), false); r.send() }</script>`

func inStudio(t *testing.T, server *harness.Server, name string, run func(*studio)) {
	t.Run(name, func(t *testing.T) {
		s := &studio{Server: server.For(t), t: t, site: site.Start(t), session: strings.ToLower(regexp.MustCompile(`\W+`).ReplaceAllString(name, "-"))}
		s.site.HandleFunc("/heard", func(_ http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.heard = append(s.heard, r.FormValue("what"))
		})
		defer s.do("close")
		run(s)
	})
}

func pairs(list []any) harness.Args {
	args := harness.Args{}
	for i := 0; i < len(list); i += 2 {
		args[fmt.Sprint(list[i])] = list[i+1]
	}
	return args
}

func (s *studio) in(list ...any) harness.Args { return pairs(append(list, "session", s.session)) }

func (s *studio) do(tool string, list ...any) harness.Reply {
	s.t.Helper()
	return s.Call("browser_"+tool, s.in(list...))
}

func (s *studio) open(body string) harness.Reply {
	s.t.Helper()
	return s.do("navigate", "url", s.site.Page(tell+body))
}

func (s *studio) record(list ...any) harness.Reply {
	s.t.Helper()
	return s.Call("script_record", s.in(append(list, "name", s.session)...))
}

func (s *studio) takeHeard() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	heard := strings.Join(s.heard, "; ")
	s.heard = nil
	return heard
}

// replays runs the script, and checks all that the site then hears.
func (s *studio) replays(want string, params ...any) harness.Reply {
	s.t.Helper()
	s.takeHeard()
	reply := s.Call("script_run", harness.Args{"name": s.session, "params": pairs(params)})
	if heard := s.takeHeard(); heard != want {
		s.t.Fatalf("the site heard %q, and not %q, from:\n%s", heard, want, s.Call("script_get", harness.Args{"name": s.session}).Text)
	}
	return reply
}

// stops runs a script that must fail before the site hears anything.
func (s *studio) stops(why string, params ...any) {
	s.t.Helper()
	s.takeHeard()
	s.Fails("script_run", harness.Args{"name": s.session, "params": pairs(params)}, "script_failed", why)
	if heard := s.takeHeard(); heard != "" {
		s.t.Fatalf("the site heard %q", heard)
	}
}

func startStudio(t *testing.T, more harness.Settings) *harness.Server {
	more["ALLOW_PRIVATE_NETWORK"], more["ACTION_TIMEOUT_MS"] = "true", "1500"
	return harness.Start(t, more)
}

func ticketRows(titles ...string) string {
	rows := ""
	for _, title := range titles {
		rows += `<tr><td>` + title + `<td>2<td><button class=x7f3k2 onclick="tell('closed ' + this.closest('tr').cells[0].textContent)">Close</button>`
	}
	return "<table>" + rows + "</table>"
}

func TestAParameterStandsWhereItsValueWasUsed(t *testing.T) {
	t.Parallel()
	server := startStudio(t, harness.Settings{})
	const hostile = `"a" 'b' ${c} ` + "`d`" + ` \ >> e) {{f}}`
	inStudio(t, server, "a row", func(s *studio) {
		s.open(ticketRows("Broken hinge", "Order 12", "Order 1 again", strings.ReplaceAll(hostile, ">", "&gt;")))
		s.do("click", "selector", "button >> nth=0")
		s.record("parameters", harness.Args{"title": "Broken hinge"}).Lacks("x7f3k2", "nth=")
		s.replays("closed Order 12", "title", "Order 12")
		s.replays("closed "+hostile, "title", hostile)
		s.stops("not_found", "title", "Order 1")
	})
	inStudio(t, server, "the only row", func(s *studio) {
		s.open(ticketRows("Broken hinge"))
		s.do("click", "selector", "button")
		s.record("parameters", harness.Args{"title": "Broken hinge"})
		s.stops("not_found", "title", "Loose tile")
	})
	inStudio(t, server, "a short value that a row has by chance", func(s *studio) {
		s.open(`<table><tr><td>Nails<td>2<td><input onchange="tell('nails ' + value)"><tr><td>Glue<td>5<td><input onchange="tell('glue ' + value)"></table>`)
		s.do("fill", "selector", "input >> nth=0", "value", "2", "submit", true)
		s.record("parameters", harness.Args{"count": 2}).Has("count: number")
		s.replays("nails 5", "count", 5)
	})
	inStudio(t, server, "typed, chosen and in an address", func(s *studio) {
		page := s.site.Page(tell + `<label>Title <input></label><select aria-label=Size><option>Small<option>Large</select>
			<button onclick="tell([new URLSearchParams(location.search).get('q'), ...[...document.querySelectorAll('input,select')].map(f => f.value)].join('|'))">Title</button>`)
		s.do("navigate", "url", page+"?q=oak+shelf")
		s.do("fill_form", "fields", []harness.Args{{"selector": "input", "value": "Re: Title"}, {"selector": "select", "value": "Large"}})
		s.do("click", "selector", "button")
		s.record("parameters", harness.Args{"query": "oak shelf", "default": "Re: Title", "size": "Large"})
		s.replays("a&b=c #d|"+hostile+"|Small", "query", "a&b=c #d", "default", hostile, "size", "Small")
	})
}

func TestACardIsPickedByItsTitleBesideTextThatIsNotShown(t *testing.T) {
	t.Parallel()
	inStudio(t, startStudio(t, harness.Settings{}), "cards", func(s *studio) {
		card := `<div class=card onclick="tell(firstChild.textContent)"><b>%s</b><div>opened <x-when>2026-01-05</x-when> by Ann</div></div>`
		s.open(fmt.Sprintf(card+card, "Fence", "Gate") + `<script>for (const el of document.querySelectorAll('x-when')) el.attachShadow({ mode: 'open' }).innerHTML = 'now'</script>`)
		s.do("click", "selector", ".card >> nth=0")
		s.record("parameters", harness.Args{"card": "Fence"})
		s.replays("Gate", "card", "Gate")
	})
}

func TestAValueThatMayNotBeAParametersIsNotGuessedAt(t *testing.T) {
	t.Parallel()
	server := startStudio(t, harness.Settings{})
	refused := func(s *studio, parameters harness.Args, why string) {
		s.Fails("script_record", s.in("name", s.session, "parameters", parameters), "invalid_argument", why)
	}
	inStudio(t, server, "an id that is typed later", func(s *studio) {
		s.do("navigate", "url", s.site.Page(tell+`<input aria-label=Order onchange="tell(location.search + value)">`)+"?id=1042&access_token=tok_9f8e7d6c5b4a")
		s.do("fill", "selector", "input", "value", "1042", "submit", true)
		s.record("parameters", harness.Args{"order": "1042"}).Lacks("tok_9f")
		s.replays("?id=1043&access_token=t1043", "order", "1043", "access_token", "t")
	})
	inStudio(t, server, "another spelling", func(s *studio) {
		s.open(`<input aria-label=Search>` + ticketRows("Broken hinge", "Loose tile"))
		s.do("fill", "selector", "input", "value", "broken hinge")
		s.do("click", "selector", "button >> nth=0")
		refused(s, harness.Args{"title": "broken hinge"}, `Step 3 (browser_click) can't be replayed: it has "Broken hinge"`)
		s.record("parameters", harness.Args{"query": "broken hinge", "title": "Broken hinge"})
		s.replays("closed Loose tile", "query", "tile", "title", "Loose tile")
	})
	inStudio(t, server, "one value in two fields", func(s *studio) {
		s.open(`<input id=a aria-label=Amount><input id=d aria-label=Days><input type=checkbox id=n aria-label=Newsletter><input type=checkbox id=p aria-label=Private>
			<select id=s aria-label=Status><option>Archive<option>Open</select><button onclick="tell([a.value, d.value, n.checked, p.checked, s.value])">Open ticket</button>`)
		s.do("fill_form", "fields", []harness.Args{{"selector": "#a", "value": "30"}, {"selector": "#d", "value": "30"}, {"selector": "#s", "value": "Open"}})
		s.do("check", "selector", "#n")
		s.do("check", "selector", "#p")
		s.do("click", "selector", "button")
		refused(s, harness.Args{"sum": 30}, "went into several fields")
		s.record("parameters", harness.Args{"amount": 30, "newsletter": true, "status": "Open"})
		s.replays("45,30,false,true,Archive", "amount", 45, "newsletter", false, "status", "Archive")
	})
	inStudio(t, server, "a password that signs nobody in", func(s *studio) {
		s.open(`<script>document.cookie = 'sid=1'</script><h1>New user</h1><a href=/out>Sign out</a><input type=password aria-label="First password">
			<button onclick="tell('made'); history.pushState(0, '', '/users')">Create</button>`)
		s.Call("login_save", s.in("name", "admin"))
		s.do("fill", "selector", "input", "value", "s3cr3t-x9y")
		s.do("click", "selector", "button")
		s.record("login", "admin")
		s.replays("made", "first_password", "an0th3r-1")
	})
}

func TestARecordingIsTheJobAndNothingElse(t *testing.T) {
	t.Parallel()
	server := startStudio(t, harness.Settings{})
	inStudio(t, server, "failures, looks and pauses", func(s *studio) {
		s.open(`<form onsubmit="tell(n.value); out.textContent = 'Saved ' + n.value; return false"><input id=n aria-label=Name required><button>Save</button></form><p id=out role=status></p><h2>Total</h2>`)
		s.Fails("browser_click", s.in("selector", "#missing", "timeout_ms", 1), "not_found")
		s.do("click", "selector", "button").Has("was not sent")
		s.do("get_text", "selector", "h2")
		s.do("fill", "selector", "#n", "value", "Ada")
		s.do("snapshot")
		s.do("wait", "seconds", 0.01)
		s.do("click", "selector", "button")
		s.do("get_text", "selector", "#out")
		s.do("count", "selector", "input")
		s.do("steps").Has("2. click (failed: not_found)", `5. fill role=textbox[name="Name"s] {"value":"Ada"}`)
		s.takeHeard()
		source, _ := s.record("parameters", harness.Args{"name": "Ada"}).Field("source").(string)
		if lines := strings.Count(source, "browser."); lines != 5 || s.takeHeard() != "" {
			t.Fatalf("recording acted, or made %d calls:\n%s", lines, source)
		}
		s.replays("Grace", "name", "Grace").Has(`["Saved Grace",1]`)
	})
	inStudio(t, server, "a step that no longer has its effect", func(s *studio) {
		s.open(`<input id=n aria-label=Name><button onclick="if (n.value != 'refused') out.textContent = 'Ticket ' + n.value + ' created'">Add</button><p id=out role=status></p>`)
		s.do("fill", "selector", "#n", "value", "Hinge")
		s.do("click", "selector", "button")
		s.record("parameters", harness.Args{"name": "Hinge"})
		s.replays("", "name", "Tile")
		s.stops("does not show", "name", "refused")
	})
	inStudio(t, server, "a form that stays where it was refused", func(s *studio) {
		s.site.HandleFunc("/items/", func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && r.FormValue("name") != "taken" {
				http.Redirect(w, r, "/items/", http.StatusSeeOther)
			}
			fmt.Fprint(w, `<!doctype html><form method=post><input name=name aria-label=Name><button>Add</button></form>`)
		})
		s.do("navigate", "url", s.site.URL+"/items/add/")
		s.do("fill", "selector", "input", "value", "Hinge", "submit", true, "timeout_ms", 3000)
		s.record("parameters", harness.Args{"name": "Hinge"})
		s.replays("", "name", "Tile")
		s.stops("What was expected did not come", "name", "taken")
	})
	inStudio(t, server, "a box that is ticked already, and a reworded message", func(s *studio) {
		page := s.site.Page(tell + `<input type=checkbox id=b aria-label=Staff><button onclick="tell(b.checked); out.textContent = again ? 'Your changes were stored.' : 'User saved'">Save</button>
			<p id=out role=status></p><script>const again = b.checked = location.search == '?user=cyd'</script>`)
		s.do("navigate", "url", page+"?user=ann")
		s.do("click", "selector", "#b")
		s.do("click", "selector", "button")
		s.record("parameters", harness.Args{"user": "ann"})
		s.replays("true", "user", "cyd").Has(`where "User saved" was expected`)
	})
	inStudio(t, server, "a list that narrows after a pause", func(s *studio) {
		s.open(`<input type=search aria-label=Filter oninput="clearTimeout(window.t); t = setTimeout(() => [...stock.children].forEach(li => li.hidden = !li.textContent.includes(value)), 400)">
			<ul id=stock><li>oak shelf<li>oak desk<li>pine bed</ul>`)
		s.do("fill", "selector", "input", "value", "oak")
		s.do("extract", "fields", harness.Args{"name": "."}, "each", "li")
		s.record("parameters", harness.Args{"wood": "oak"})
		s.replays("", "wood", "pine").Has(`[{"name":"pine bed"}]`)
	})
	inStudio(t, server, "tabs, frames and dialogs", func(s *studio) {
		inner := func(name string) string {
			return fmt.Sprintf(`<iframe title=%s src="%s"></iframe>`, name, s.site.Page(tell+`<button onclick="tell('`+name+` ' + prompt('Why?'))">Send</button>`))
		}
		s.open(`<p>Earlier work`)
		s.do("tab_new", "url", s.site.Page(tell+`<a target=_blank href="`+s.site.Page(inner("left")+inner("right"))+`">Details</a><button onclick="tell('back')">Finish</button>`))
		s.do("click", "selector", "a")
		s.do("click", "selector", "iframe[title=right] >> button")
		s.do("dialog", "accept", true, "text", "It leaks")
		s.do("tab_close", "tab", "t3")
		s.do("tab_switch", "tab", "t2")
		s.do("click", "selector", "button")
		s.record("from_step", 3, "parameters", harness.Args{"reason": "It leaks"})
		s.replays("right It sags; back", "reason", "It sags")
	})
	inStudio(t, server, "a download", func(s *studio) {
		s.open(`<a download=report.csv href="data:text/csv,a,b">Export</a>`)
		s.do("click", "selector", "a")
		s.record("verify", true).Has("browser.download(", "Its test passed")
		var result struct{ Files []struct{ Path string } }
		s.replays("").Decode(&result)
		if content, err := os.ReadFile(result.Files[0].Path); string(content) != "a,b" {
			t.Fatalf("got %q, %v", content, err)
		}
	})
}

func TestARecordedPasswordIsInNoFile(t *testing.T) {
	t.Parallel()
	const typed, kept = "correct-horse-battery", "Tr0ub4dor&3x"
	secrets := filepath.Join(t.TempDir(), "secrets.json")
	content, _ := json.Marshal(harness.Args{"shop": harness.Args{"value": kept, "domains": []string{"127.0.0.1"}}})
	if err := os.WriteFile(secrets, content, 0o600); err != nil {
		t.Fatal(err)
	}
	server := startStudio(t, harness.Settings{"SECRETS_FILE": secrets})
	const form = `<input id=u aria-label=User><input id=p type=password aria-label=Password oninput="echo.textContent = 'You typed ' + value"><p id=echo></p>
		<button onclick="fetch('/heard', {method: 'POST', body: new URLSearchParams({what: u.value + ' ' + p.value.length})})">Sign in</button>`
	signIn := func(s *studio, user, password string) {
		s.open(form)
		s.do("fill_form", "fields", []harness.Args{{"selector": "#u", "value": user}, {"selector": "#p", "value": password}})
		s.do("click", "selector", "button")
	}
	inStudio(t, server, "as a parameter", func(s *studio) {
		signIn(s, "ada", typed)
		s.do("steps").Lacks(typed)
		s.do("steps", "format", "playwright").Has("process.env.PASSWORD").Lacks(typed)
		s.record("verify", true).Has("(password: string)").Lacks(typed)
		s.replays("ada 9", "password", "an0th3r-1")
	})
	inStudio(t, server, "the same as the user", func(s *studio) {
		signIn(s, "admin", "admin")
		s.record()
		s.replays("admin 9", "password", "an0th3r-1")
	})
	inStudio(t, server, "as a secret", func(s *studio) {
		signIn(s, "ada", kept)
		s.record().Has("{{secret:shop}}")
		s.replays("ada 12")
	})
	_ = filepath.WalkDir(server.DataDir, func(path string, _ os.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), typed) || strings.Contains(string(content), "Tr0ub4dor") {
			t.Errorf("%s has a password", path)
		}
		return nil
	})
}

func TestABadRecordingIsRefusedAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	inStudio(t, startStudio(t, harness.Settings{}), "job", func(s *studio) {
		s.Fails("script_record", s.in("name", "job"), "not_found", "not open")
		s.open(`<input aria-label=Name><button onclick="tell('once')">Send</button>`)
		s.do("fill", "selector", "input", "value", "Ada")
		s.do("click", "selector", "button")
		s.record()
		s.do("set_cookie", "url", s.site.URL, "name", "a", "value", "b")
		s.takeHeard()
		s.Fails("script_record", s.in("name", "job", "verify", true, "skip_steps", []int{4}), "conflict", `"job" exists`)
		for want, args := range map[string][]any{
			"Step 4 (browser_set_cookie) can't be replayed": {},
			`"town" was never used`:                         {"skip_steps", []int{4}, "parameters", harness.Args{"town": "Leeds"}},
			`"name" was never used`:                         {"skip_steps", []int{2, 4}, "parameters", harness.Args{"name": "Ada"}},
			`"a" and "b" have the same value`:               {"skip_steps", []int{4}, "parameters", harness.Args{"a": "Ada", "b": "Ada"}},
			"can't be a parameter's name":                   {"skip_steps", []int{4}, "parameters", harness.Args{"a }) {": "Ada"}},
			"from_step is 5":                                {"from_step", 5},
			"range of steps is empty":                       {"from_step", 3, "skip_steps", []int{3, 4}},
			"skip_steps has 9":                              {"skip_steps", []int{9}},
		} {
			s.Fails("script_record", s.in(append(args, "name", "job", "overwrite", true, "verify", true)...), "invalid_argument", want)
		}
		s.Fails("script_record", s.in("name", "job", "overwrite", true, "login", "nobody"), "not_found", "nobody")
		if s.Call("script_get", harness.Args{"name": "job"}).Has("Version: 1."); s.takeHeard() != "" {
			t.Fatal("a refused call acted")
		}
	})
}

func TestSelectorsScopeAsPlaywrightsDo(t *testing.T) {
	t.Parallel()
	inStudio(t, startStudio(t, harness.Settings{}), "scope", func(s *studio) {
		s.open(`<ul><li>Oak <b>shelf</b> <button>Buy</button><li class=sale>Oak<button>Buy</button><button>Don't buy</button><li><x-tag></x-tag><button>Buy</button></ul>
			<script>document.querySelector('x-tag').attachShadow({mode: 'open'}).innerHTML = '<i>Pine</i>'</script><iframe srcdoc="<button>Buy</button>"></iframe>`)
		for selector, want := range map[string]float64{
			`li:has-text("oak")`: 2, `li:has-text("OAK  shelf") button`: 1, `li:text-is("Oak") >> role=button`: 3, `li:has(> :text-is("shelf"))`: 1,
			`li:has-text("Pine") > button`: 1, `li:not(:has-text("Oak"))`: 1, `li:has-text("shelf") + li.sale`: 1, `b:has-text("x"), li:has-text("Pine")`: 1,
			`.sale >> role=button[name="buy"]`: 2, `.sale >> role=button[name="buy"s]`: 0, `li >> nth=1 >> button >> nth=-1 >> text=Don't`: 1, `iframe >> button`: 1,
		} {
			if got := s.do("count", "selector", selector).Field("count"); got != want {
				t.Errorf("%s matches %v, and not %v", selector, got, want)
			}
		}
		s.Fails("browser_count", s.in("selector", `nothing >> a:bogus`), "invalid_argument", "not a valid selector")
	})
}
