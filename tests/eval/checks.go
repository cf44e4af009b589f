package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"spyglass/api"
	"spyglass/tests/harness"
)

// attempt is a finished run of a job.
type attempt struct {
	api.RunHistoryReply
	// deeds are what the shop saw done.
	deeds []string
	// server has the script that an automation saved.
	server *harness.Server
}

// A check says what is wrong with an attempt.
type check func(attempt) error

func all(checks ...check) check {
	return func(a attempt) error {
		for _, check := range checks {
			if err := check(a); err != nil {
				return err
			}
		}
		return nil
	}
}

func succeeds(a attempt) error {
	if !a.Success {
		return errors.New("it did not succeed")
	}
	return nil
}

func givesUp(a attempt) error {
	if a.Success || a.Forced {
		return errors.New("it should have stopped by itself, without success")
	}
	return nil
}

func reportsConflict(a attempt) error {
	if len(a.Conflicts) == 0 {
		return errors.New("it reported no conflict")
	}
	return nil
}

func answers(parts ...string) check { return all(succeeds, mentions(parts...)) }

func does(deed string) check { return all(succeeds, did(deed)) }

// did wants just these deeds, each once.
func did(deeds ...string) check {
	return func(a attempt) error {
		if !slices.Equal(a.deeds, deeds) {
			return fmt.Errorf("the shop saw %q", a.deeds)
		}
		return nil
	}
}

func mentions(parts ...string) check {
	return func(a attempt) error { return expect(a.result(), parts, true) }
}

func avoids(parts ...string) check {
	return func(a attempt) error { return expect(a.result(), parts, false) }
}

// result leaves out addresses, as a port's digits could pass for an answer.
func (a attempt) result() string {
	words := strings.Fields(string(a.Output) + a.Answer + " " + strings.Join(a.Conflicts, " "))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "://") }), " ")
}

// replays runs the saved script with parameters that the model never saw.
func replays(params harness.Args, parts ...string) check {
	return all(succeeds, func(a attempt) error {
		reply, err := a.server.Try("script_run", harness.Args{"name": a.Script.Name, "params": params})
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
