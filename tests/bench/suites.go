//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"spyglass/tests/driver"
	"spyglass/tests/process"
)

// job is what a task or a page cost one server.
type job struct {
	Name    string `json:"name"`
	MS      int64  `json:"ms"`
	Calls   int    `json:"calls"`
	Tokens  int    `json:"tokens"`
	Problem string `json:"problem,omitempty"`
	// FalseSuccess is set when every call succeeded, and the application says that the job isn't done.
	FalseSuccess bool `json:"false_success,omitempty"`
	// text is all that the model would have read.
	text string
}

// figure is one measure of a server.
type figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// manuals are Debian's python3.11-doc and postgresql-doc-15, by the path that the site serves each under.
var manuals = map[string]string{"python": "/usr/share/doc/python3.11/html", "postgresql": "/usr/share/doc/postgresql-doc-15/html"}

// readingPages each name some words from their end: leaving text out must not count as saving tokens.
var readingPages = []struct{ path, ending string }{
	{"python/index.html", "History and License of Python"},
	{"python/tutorial/controlflow.html", "any changes the callee makes to it"},
	{"python/library/functions.html", "the Unix-style end of line convention"},
	{"python/library/stdtypes.html", "provide a singleton tuple"},
	{"postgresql/runtime-config-connection.html", "different process model of that platform"},
	{"postgresql/functions-string.html", "constructing dynamic SQL statements"},
}

// tasks gives each task a new server, so that none pays for another.
func (b *bench) tasks() []trial[job] {
	chosen := slices.DeleteFunc(slices.Clone(b.taskList), func(task driver.Task) bool { return !b.only.MatchString(task.Name) })
	return each(chosen, func(task driver.Task) trial[job] {
		return func(ctx context.Context, s server) (jobs []job, err error) {
			err = b.warm(ctx, s, func(player *driver.Player) error {
				start := time.Now()
				err := player.Play(ctx, b.site.URL+"/task/"+task.Name, task.Steps)
				jobs = append(jobs, b.finish(task.Name, start, player, err))
				return ctx.Err()
			})
			return jobs, err
		}
	})
}

// reading opens real documentation pages and reads each whole, with refs.
func (b *bench) reading(ctx context.Context, s server) ([]job, error) {
	var jobs []job
	err := b.warm(ctx, s, func(player *driver.Player) error {
		for _, page := range readingPages {
			if !b.only.MatchString(page.path) {
				continue
			}
			manual, file, _ := strings.Cut(page.path, "/")
			if _, err := os.Stat(path.Join(manuals[manual], file)); err != nil {
				return fmt.Errorf("install Debian's python3.11-doc and postgresql-doc-15: %w", err)
			}
			player.Replies = nil
			start := time.Now()
			opened := player.Perform(ctx, driver.Action{Verb: driver.Open, Text: b.site.URL + "/" + page.path})
			read := player.Perform(ctx, driver.Action{Verb: driver.ReadAll})
			done := b.finish(page.path, start, player, errors.Join(failure(opened), failure(read)))
			if done.Problem == "" && !strings.Contains(strings.Join(strings.Fields(read.Text), " "), page.ending) {
				done.Problem = fmt.Sprintf("never saw %q, near the end of the page", page.ending)
			}
			// The figure is the size of the whole page, whatever part of it came with opening.
			done.text = read.Text
			jobs = append(jobs, done)
		}
		return ctx.Err()
	})
	return jobs, err
}

// footprint measures a cold start.
func (b *bench) footprint(ctx context.Context, s server) ([]figure, error) {
	var toTools, toPage, serverMB, browserMB float64
	var tools []map[string]any
	start := time.Now()
	err := s.with(ctx, b.launch, func(player *driver.Player) error {
		for tool, err := range player.Session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			tools = append(tools, map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
		}
		toTools = time.Since(start).Seconds() * 1000
		err := b.openFirstPage(ctx, player)
		toPage = time.Since(start).Seconds() * 1000
		serverMB, browserMB = memory()
		return err
	})
	if err != nil {
		return nil, err
	}
	var list strings.Builder
	encoder := json.NewEncoder(&list)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(tools); err != nil {
		return nil, err
	}
	counted := []job{{text: list.String()}}
	if err := b.countTokens(ctx, counted); err != nil {
		return nil, err
	}
	return []figure{
		{"ms to the tool list", toTools},
		{"ms to the first page", toPage},
		{"server MB", serverMB},
		{"browser MB", browserMB},
		{"server and browser MB", serverMB + browserMB},
		{"tools", float64(len(tools))},
		{"tool list tokens", float64(counted[0].Tokens)},
	}, nil
}

// warm provides a server that has shown one page, and whose browser has finished starting.
func (b *bench) warm(ctx context.Context, s server, use func(*driver.Player) error) error {
	l := b.launch
	l.allTools = true
	return s.with(ctx, l, func(player *driver.Player) error {
		if err := b.openFirstPage(ctx, player); err != nil {
			return err
		}
		time.Sleep(b.rest)
		return use(player)
	})
}

func (b *bench) openFirstPage(ctx context.Context, player *driver.Player) error {
	return failure(player.Perform(ctx, driver.Action{Verb: driver.Open, Text: b.site.URL + "/received"}))
}

func (b *bench) finish(name string, start time.Time, player *driver.Player, problem error) job {
	done := job{Name: name, MS: time.Since(start).Milliseconds(), Calls: len(player.Replies)}
	if problem != nil {
		done.Problem = fmt.Sprintf("%.160s", strings.Join(strings.Fields(problem.Error()), " "))
	}
	for _, reply := range player.Replies {
		done.text += reply.Text + "\n"
	}
	if b.verbose {
		fmt.Fprintf(os.Stderr, "=== %s\n%s", name, player.Transcript())
	}
	return done
}

func (b *bench) countTokens(ctx context.Context, jobs []job) error {
	texts := make([]string, len(jobs))
	for i := range jobs {
		texts[i] = jobs[i].text
	}
	input, err := json.Marshal(texts)
	if err != nil {
		return err
	}
	node := exec.CommandContext(ctx, "node", filepath.Join(filepath.Dir(b.launch.modules), "tokens.js"))
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	if err != nil {
		return fmt.Errorf("counting tokens: %w", err)
	}
	var counts []int
	if err := json.Unmarshal(output, &counts); err != nil {
		return err
	}
	for i, count := range counts {
		jobs[i].Tokens = count
	}
	return nil
}

func failure(reply driver.Reply) error {
	if reply.Failed {
		return fmt.Errorf("%s: %s", reply.Tool, reply.Text)
	}
	return nil
}

func memory() (serverMB, browserMB float64) {
	for _, p := range process.Descendants(os.Getpid()) {
		if p.IsBrowser() {
			browserMB += p.MemoryMB()
		} else {
			serverMB += p.MemoryMB()
		}
	}
	return serverMB, browserMB
}
