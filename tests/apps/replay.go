//go:build linux

package apps

import (
	"maps"
	"os"
	"path/filepath"
	"strings"

	"spyglass/tests/harness"
)

// Replay says how a job that was recorded is run again, on another copy of its application.
type Replay struct {
	// Params are other values for the script's parameters.
	Params Params
	// Expected are the job's other values that follow from those, which only its check needs.
	Expected Params
	// File is what to upload.
	File func(in Params) (name, content string)
	// Answer finds what the job was asked for in the page's text, which the script returns.
	Answer func(text string, in Params) string
}

func parameterName(key string) string { return strings.ReplaceAll(key, " ", "_") }

// SaveLogin signs in to a site, and saves that under the application's name.
func (a App) SaveLogin(t harness.T, server *harness.Server, site *Site) {
	t.Helper()
	if a.SignIn != nil {
		p := NewPlayer(t, server, site)
		a.SignIn(p)
		server.Call("login_save", harness.Args{"session": p.session, "name": a.Name})
	}
}

func (a App) login(job Job) any {
	if a.SignIn == nil || job.SignedOut {
		return nil
	}
	return a.Name
}

// Record saves what a player has just done as a script, and returns its source.
func (a App) Record(server *harness.Server, p *Player, job Job) string {
	parameters := harness.Args{"site": p.URL}
	for key := range job.Replay.Params {
		parameters[parameterName(key)] = job.Params[key]
	}
	if job.Replay.File != nil {
		parameters["upload"] = p.uploaded
	}
	if job.Replay.Answer != nil {
		server.Call("browser_get_text", harness.Args{"session": p.session})
	}
	if a.login(job) != nil {
		server.Call("login_save", harness.Args{"session": p.session, "name": a.Name})
	}
	return server.Call("script_record", harness.Args{"session": p.session, "name": job.Name, "parameters": parameters, "login": a.login(job)}).Text
}

// Rerun runs a job's script as it was recorded, with other values, and asks the application what came of it. The error is the run's own.
func (a App) Rerun(t harness.T, server *harness.Server, site *Site, job Job) (text string, err error) {
	t.Helper()
	in, params := Params{}, harness.Args{"site": site.URL}
	for _, values := range []Params{job.Params, job.Replay.Params, job.Replay.Expected} {
		maps.Copy(in, values)
	}
	for key, value := range job.Replay.Params {
		params[parameterName(key)] = value
	}
	if job.SignedOut {
		params["password"] = Password
	}
	if job.Replay.File != nil {
		name, content := job.Replay.File(in)
		path := filepath.Join(server.DataDir, "files", name)
		must(t, os.WriteFile(path, []byte(content), 0o600))
		params["upload"] = path
	}
	outcome := Outcome{Site: site, Downloads: t.TempDir()}
	if job.Check(outcome, in) == nil {
		t.Fatalf("the check passes before the script is run")
	}
	var result struct {
		Output string
		Files  []struct{ Path string }
	}
	reply, err := server.Try("script_run", harness.Args{"name": job.Name, "params": params, "login": a.login(job)})
	if err != nil {
		return "", err
	}
	if reply.Decode(&result); len(result.Files) > 0 {
		outcome.Downloads = filepath.Dir(result.Files[0].Path)
	}
	if job.Replay.Answer != nil {
		outcome.Answer = job.Replay.Answer(result.Output, in)
	}
	job.Verify(t, outcome, in)
	return reply.Text, nil
}

func fileWithContent(in Params) (name, content string) { return in["file"], in["content"] }
