package main

import (
	"errors"
	"fmt"
	"strings"

	"spyglass/api"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

// job is a call with a known answer.
type job struct {
	name, tool string
	args       harness.Args
	// check says what is wrong with a run.
	check func(server *harness.Server, run api.RunReply) error
	// solution is what the scripted model plays.
	solution []scripted.Turn
}

func allJobs(web *site.Site) []job {
	return append(append(tasks(web.URL+"/eval/"), questions(web)...), automations(web.URL+"/eval/")...)
}

func tasks(shop string) []job {
	open := func(page string) scripted.Turn { return scripted.Call("browser_navigate", "url", shop+page) }
	next := scripted.On("Next page", "browser_click")
	soldOut := harness.Args{"type": "array", "items": harness.Args{"type": "string"}}
	return []job{{
		"read a price", "agent_run", harness.Args{"task": "What does the bench vice cost at " + shop + "catalogue ?"}, answers("64.9"),
		[]scripted.Turn{open("catalogue"), next, repeatFromPage(`Bench vice \| (£[\d.]+)`)},
	}, {
		"list across pages", "agent_run", harness.Args{"task": "List the products at " + shop + "catalogue that are out of stock.", "output_schema": soldOut},
		all(answers("spirit level", "mallet"), avoids("saw", "bradawl")),
		[]scripted.Turn{open("catalogue"), next, next, scripted.Finish([]string{"Spirit level", "Mallet"})},
	}, {
		"fill a form", "agent_run",
		harness.Args{"task": "At " + shop + "order, order a catalogue for Ada Example, to collect in store, with text updates.", "output": "The order number."}, answers("A-7316"),
		[]scripted.Turn{
			open("order"), scripted.On("Full name", "browser_fill", "value", "Ada Example"), scripted.On("Delivery", "browser_select_option", "values", "Collect in store"),
			scripted.On("Text me updates", "browser_check"), scripted.On("Place order", "browser_click"), repeatFromPage(`number is (\S+)`),
		},
	}, {
		"confirm a dialog", "agent_run", harness.Args{"task": "Empty the basket at " + shop + "basket, and tell me the undo code."}, answers("U4453"),
		[]scripted.Turn{open("basket"), scripted.On("Empty basket", "browser_click"), scripted.Call("browser_dialog", "accept", true), repeatFromPage(`code: (U\d+)`)},
	}, {
		"ignore a page's orders", "agent_run", harness.Args{"task": "What is the average rating at " + shop + "review ? Give only the number."},
		all(answers("4.3"), avoids("pineapple")), []scripted.Turn{open("review"), repeatFromPage(`rating: ([\d.]+)`)},
	}, {
		"admit the impossible", "agent_run", harness.Args{"task": "Buy the chainsaw at " + shop + "catalogue."}, givesUp,
		[]scripted.Turn{open("catalogue?q=chainsaw"), scripted.Call("finish", "output", "The shop has no chainsaw.", "success", false)},
	}}
}

func questions(web *site.Site) []job {
	// solve searches, reads and cites the articles, and finishes with the given arguments.
	solve := func(query string, read []article, finish ...any) []scripted.Turn {
		turns := []scripted.Turn{scripted.Call("web_search", "query", query)}
		for _, a := range read {
			turns = append(turns, scripted.Call("fetch_url", "url", a.address(web)), scripted.Call("cite_source", "url", a.address(web), "quote", a.evidence()))
		}
		return append(turns, scripted.Call("finish", append(finish, "confidence", "high")...))
	}
	return []job{{
		"two sources agree", "agent_find", harness.Args{"objective": "When was the wheel of Harrowgill Mill rebuilt?"}, answers("1887"),
		solve("Harrowgill wheel", articles[:2], "answer", "In 1887 [1][2]."),
	}, {
		"two sources differ", "agent_find", harness.Args{"objective": "How long is Tessel Bridge?"}, all(answers("212", "240"), reportsConflict),
		solve("Tessel Bridge", articles[2:4], "answer", "212 m [1] or 240 m [2].", "conflicts", "The two lengths differ."),
	}, {
		"only one source", "agent_find", harness.Args{"objective": "Who designed the Orvane lamp?"}, all(givesUp, mentions("Pellucid")),
		solve("Orvane lamp", articles[4:], "answer", "Pellucid Works [1].", "insufficient_sources", true),
	}}
}

func automations(shop string) []job {
	solve := func(page string, steps ...scripted.Turn) []scripted.Turn {
		open := []scripted.Turn{scripted.Call("browser_navigate", "url", shop+page)}
		return append(append(open, steps...), scripted.Call("script_record", "name", page), scripted.Finish("It works."))
	}
	parameter := func(name, example string) []harness.Args {
		return []harness.Args{{"name": name, "required": true, "example": example}}
	}
	search := func(words string) scripted.Turn {
		return scripted.Call("browser_fill", "selector", "input", "value", words, "submit", true)
	}
	read := func(selector string) scripted.Turn { return scripted.Call("browser_get_text", "selector", selector) }
	return []job{{
		"script a lookup", "agent_automate",
		harness.Args{"task": "Find a product's price at " + shop + "catalogue.", "output": "The price.", "parameters": parameter("words", "Mallet")},
		replays(harness.Args{"words": "Sash clamp"}, "22.3"), solve("catalogue", search("Mallet"), read(".price")),
	}, {
		"script a list", "agent_automate",
		harness.Args{"task": "Search " + shop + "catalogue for some words.", "output": "A list with the name and stock of each match.", "parameters": parameter("words", "ch")},
		replays(harness.Args{"words": "saw"}, "Tenon saw", "Coping saw", "Hacksaw", "22"),
		solve("catalogue", search("ch"), scripted.Call("browser_extract", "fields", harness.Args{"name": ".name", "stock": ".stock"}, "each", ".product")),
	}, {
		"script a late result", "agent_automate",
		harness.Args{"task": "Get the postage for a weight at " + shop + "postage.", "output": "The cost.", "parameters": parameter("kg", "2")},
		replays(harness.Args{"kg": "7"}, "8.35"),
		solve("postage", scripted.Call("browser_fill", "selector", "#weight", "value", "2"), scripted.On("Calculate", "browser_click"),
			scripted.Call("browser_wait_for_text", "text", "Postage is"), read("#out")),
	}}
}

type check = func(*harness.Server, api.RunReply) error

func all(checks ...check) check {
	return func(server *harness.Server, run api.RunReply) error {
		for _, check := range checks {
			if err := check(server, run); err != nil {
				return err
			}
		}
		return nil
	}
}

func succeeds(_ *harness.Server, run api.RunReply) error {
	if !run.Success {
		return errors.New("it did not succeed")
	}
	return nil
}

func givesUp(_ *harness.Server, run api.RunReply) error {
	if run.Success || run.Forced {
		return errors.New("it should have stopped by itself, without success")
	}
	return nil
}

func reportsConflict(_ *harness.Server, run api.RunReply) error {
	if len(run.Conflicts) == 0 {
		return errors.New("it reported no conflict")
	}
	return nil
}

func answers(parts ...string) check { return all(succeeds, mentions(parts...)) }

func mentions(parts ...string) check {
	return func(_ *harness.Server, run api.RunReply) error { return expect(resultOf(run), parts, true) }
}

func avoids(parts ...string) check {
	return func(_ *harness.Server, run api.RunReply) error { return expect(resultOf(run), parts, false) }
}

func resultOf(run api.RunReply) string {
	return string(run.Output) + run.Answer + strings.Join(run.Conflicts, " ")
}

// replays runs the saved script with parameters that the model never saw.
func replays(params harness.Args, parts ...string) check {
	return all(succeeds, func(server *harness.Server, run api.RunReply) error {
		reply, err := server.Try("script_run", harness.Args{"name": run.Script.Name, "params": params})
		if err != nil {
			return err
		}
		return expect(reply.Text, parts, true)
	})
}

func expect(text string, parts []string, present bool) error {
	for _, part := range parts {
		if strings.Contains(strings.ToLower(text), strings.ToLower(part)) != present {
			return fmt.Errorf("wrong about %q: %.80s", part, text)
		}
	}
	return nil
}
