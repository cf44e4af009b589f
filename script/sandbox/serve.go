package sandbox

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"spyglass/internal/child"
)

var (
	//go:embed url.js
	urlJS string
	//go:embed browser.js
	browserJS string
	//go:embed methods.js
	methodsJS string
	//go:embed run.js
	runJS string
)

// One function around them all keeps their names from the script, which
// would otherwise be unable to declare the same ones.
func prelude() string { return "(() => {\n" + urlJS + browserJS + methodsJS + runJS + "})()" }

func serve(parent *child.Conn) error {
	var setup Setup
	if err := parent.Receive(&setup); err != nil {
		return err
	}
	engine, err := newEngine(setup)
	if err != nil {
		return err
	}
	engine.expose("host", func(request string) (string, error) { return host(parent, request) })
	if failure := engine.eval("prelude.js", prelude()); failure != nil {
		return errors.New(failure.Message)
	}

	var job Job
	if err := parent.Receive(&job); err != nil {
		return err
	}
	if failure := check(engine, job.Source); failure != nil {
		return parent.Send(Message{Failure: failure})
	}
	if job.CheckOnly {
		return parent.Send(Message{Output: json.RawMessage("null")})
	}
	if failure := run(engine, job); failure != nil {
		return parent.Send(Message{Failure: failure})
	}
	return nil
}

func check(engine *engine, source string) *Failure {
	if failure := engine.compile(FileName, source); failure != nil {
		return failure
	}
	// Declaring run again is a syntax error only if the script has declared it.
	if engine.compile(FileName, source+"\n;let run") == nil {
		return &Failure{Message: "the source declares no run. Write it as: async function run(params) { … }"}
	}
	return nil
}

// run relies on eval returning only when no promise job is left. With no
// timers, a script that hasn't finished by then never will.
func run(engine *engine, job Job) *Failure {
	params, err := json.Marshal(job.Params)
	if err != nil {
		return &Failure{Message: err.Error()}
	}
	quoted, _ := json.Marshal(string(params)) // A string always encodes.
	if failure := engine.eval(FileName, job.Source); failure != nil {
		return failure
	}
	if failure := engine.eval("start.js", fmt.Sprintf("spyglass$.start(run, %s)", quoted)); failure != nil {
		return failure
	}
	return engine.eval("finish.js", "spyglass$.finish()")
}

// host is the one way out of the engine. A request is a verb, a space and JSON.
func host(parent *child.Conn, request string) (string, error) {
	verb, body, _ := strings.Cut(request, " ")
	if verb == "url" {
		return parseURL(body)
	}
	if err := parent.Send(json.RawMessage(body)); err != nil || verb == "tell" {
		return "null", err
	}
	var answer json.RawMessage
	err := parent.Receive(&answer)
	return string(answer), err
}
