package install_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"spyglass/internal/install"
)

var (
	local  = install.Server{Executable: "/opt/spyglass"}
	remote = install.Server{Executable: "/opt/spyglass", URL: "http://127.0.0.1:8931/", Token: "T", Toolsets: []string{"core", "web"}}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got := string(must(os.ReadFile(path))); got != want {
		t.Errorf("%s holds\n%s\nwant\n%s", filepath.Base(path), got, want)
	}
}

func wantMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	if got := must(os.Stat(path)).Mode().Perm(); got != want && runtime.GOOS != "windows" {
		t.Errorf("%s has mode %o, want %o", filepath.Base(path), got, want)
	}
}

func TestEachClientsWording(t *testing.T) {
	const (
		command = `"command":"/opt/spyglass","args":["mcp"]`
		address = `"http://127.0.0.1:8931/mcp?toolsets=core,web","headers":{"Authorization":"BearerT"}`
	)
	in := func(section, entry string) string { return `{"` + section + `":{"spyglass":{` + entry + `}}}` }
	wants := map[string][2]string{
		"lmstudio": {in("mcpServers", command+`,"timeout":180000`), in("mcpServers", `"url":`+address+`,"timeout":180000`)},
		"claude-desktop": {in("mcpServers", command), in("mcpServers",
			`"command":"/opt/spyglass","args":["mcp","--url","http://127.0.0.1:8931","--toolsets","core,web"],"env":{"SPYGLASS_AUTH_TOKEN":"T"}`)},
		"claude-code": {in("mcpServers", `"type":"stdio",`+command), in("mcpServers", `"type":"http","url":`+address)},
		"cursor":      {in("mcpServers", command), in("mcpServers", `"url":`+address)},
		"vscode":      {in("servers", `"type":"stdio",`+command), in("servers", `"type":"http","url":`+address)},
		"gemini":      {in("mcpServers", command), in("mcpServers", `"httpUrl":`+address)},
		"opencode":    {in("mcp", `"type":"local","command":["/opt/spyglass","mcp"]`), in("mcp", `"type":"remote","url":`+address)},
		"windsurf":    {in("mcpServers", command), in("mcpServers", `"serverUrl":`+address)},
		"devin":       {in("mcpServers", command), in("mcpServers", `"url":`+address+`,"transport":"http"`)},
		"codex": {
			`[mcp_servers.spyglass]command='/opt/spyglass'args=['mcp']tool_timeout_sec=180`,
			`[mcp_servers.spyglass]url='http://127.0.0.1:8931/mcp?toolsets=core,web'http_headers={Authorization='BearerT'}tool_timeout_sec=180`,
		},
	}
	for _, name := range install.Names() {
		client := must(install.Find(name))
		path := filepath.Join(t.TempDir(), "new", "config")
		for i, server := range []install.Server{local, remote} {
			sample := must(client.Sample(server))
			if got := strings.Join(strings.Fields(sample), ""); got != wants[name][i] {
				t.Errorf("%s:\n got %s\nwant %s", name, got, wants[name][i])
			}
			must(client.Add(path, server))
			wantFile(t, path, sample)
			if must(client.Add(path, server)).Changed {
				t.Errorf("%s: a second install changed the file", name)
			}
		}
		if !must(client.Remove(path)).Changed || must(client.Remove(path)).Changed {
			t.Errorf("%s: want the first uninstall to change the file, and the second not to", name)
		}
	}
}

func TestInstallAndUninstallLeaveTheRestAlone(t *testing.T) {
	const ours = "\"spyglass\": {\n\t\t\t\"command\": \"/opt/spyglass\",\n\t\t\t\"args\": [\"mcp\"]\n\t\t}"
	const table = "[mcp_servers.spyglass]\ncommand = '/opt/spyglass'\nargs = ['mcp']\ntool_timeout_sec = 180\n"
	const toml = "# Mine\nnotes = '''\n[mcp_servers.spyglass]\n'''\n\n[mcp_servers.spyglass-old] # keep\ncommand = \"x\"\n"
	for name, c := range map[string]struct{ client, before, after string }{
		"comments": {
			"cursor",
			"// Mine\n{\n\t\"mcpServers\": {\n\t\t\"other\": { \"big\": 1e400 } // keep\n\t},\n\t/* end */\n}\n",
			"// Mine\n{\n\t\"mcpServers\": {\n\t\t\"other\": { \"big\": 1e400 }, // keep\n\t\t" + ours + "\n\t},\n\t/* end */\n}\n",
		},
		"trailing comma": {
			"cursor",
			"{\n\t\"mcpServers\": {\n\t\t\"other\": {},\n\t},\n}\n",
			"{\n\t\"mcpServers\": {\n\t\t\"other\": {},\n\t\t" + ours + ",\n\t},\n}\n",
		},
		"no servers": {"cursor", "{\n\t\"mcpServers\": {}\n}\n", "{\n\t\"mcpServers\": {\n\t\t" + ours + "\n\t}\n}\n"},
		"TOML":       {"codex", toml, toml + "\n" + table},
	} {
		for ending, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(name+" "+ending, func(t *testing.T) {
				before := strings.ReplaceAll(c.before, "\n", newline)
				client, path := must(install.Find(c.client)), saved(t, before)
				change := must(client.Add(path, local))
				wantFile(t, path, strings.ReplaceAll(c.after, "\n", newline))
				wantMode(t, path, 0o644)
				wantFile(t, change.Backup, before)
				wantMode(t, change.Backup, 0o600)
				must(client.Remove(path))
				wantFile(t, path, before)
			})
		}
	}
}

func TestUninstallKeepsNeighbours(t *testing.T) {
	for _, c := range []struct{ client, before, after string }{
		{"cursor", "{\"mcpServers\": { // all\n\"spyglass\": {}, \"b\": {}}}\n", "{\"mcpServers\": { // all\n \"b\": {}}}\n"},
		{"cursor", "{\"mcpServers\": {\"a\": {} , \"spyglass\": {}}}\n", "{\"mcpServers\": {\"a\": {}}}\n"},
		{"cursor", "{\"mcpServers\": {\"spyglass\": {}, \"spyglass\": {}}}\n", "{\"mcpServers\": {}}\n"},
		{"opencode", "{\"mcp\": {\"servers\": {\"spyglass\": {}}}}\n", "{\"mcp\": {\"servers\": {}}}\n"},
		{"codex", "[mcp_servers]\nspyglass = {command = 'x'}\nb.command = 'y'\n", "[mcp_servers]\nb.command = 'y'\n"},
		{"codex", "[mcp_servers.\"spyglass\"]\nargs = [\n 'mcp',\n]\n# About b\n[b]\n[mcp_servers.spyglass.env]\nA = 'b'", "# About b\n[b]\n"},
	} {
		path := saved(t, c.before)
		must(must(install.Find(c.client)).Remove(path))
		wantFile(t, path, c.after)
	}
}

func TestReinstallKeepsTheUsersSettings(t *testing.T) {
	path := saved(t, "[mcp_servers.spyglass]\ncommand = 'old'\ntool_timeout_sec = 9\n[mcp_servers.spyglass.env]\nA = '1'\n\n[b]\n")
	server := install.Server{Executable: `C:\Zoë's "apps"\spyglass.exe`, Env: map[string]string{"B": "2"}}
	must(must(install.Find("codex")).Add(path, server))
	wantFile(t, path, `[mcp_servers.spyglass]
command = "C:\\Zoë's \"apps\"\\spyglass.exe"
args = ['mcp']
env = {A = '1', B = '2'}
tool_timeout_sec = 9

[b]
`)
	wantMode(t, path, 0o600)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	client := must(install.Find("cursor"))
	sample := must(client.Sample(local))
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("// Zoë\n{}"))
	for content, want := range map[string]string{
		"":                                   sample,
		"\ufeff{}":                           sample,
		`{` + "\n  " + `"mcpServers": null}`: strings.TrimSuffix(sample, "\n}\n") + "}\n",
		"// Nothing yet":                     "// Nothing yet\n" + sample,
		utf16:                                "// Zoë\n" + sample,
	} {
		path := saved(t, content)
		change := must(client.Add(path, local))
		wantFile(t, path, want)
		wantFile(t, change.Backup, content)
	}
}

func TestBadFilesAreLeftAlone(t *testing.T) {
	for _, c := range []struct{ client, content, want string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"cursor", "\n[]", "line 2: the file must hold one object"},
		{"cursor", "{\n\"mcpServers\": []}", `line 2: "mcpServers" must be an object`},
		{"cursor", "{\"a\": \"Zo\xeb\"}", "Save it as UTF-8"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "[a]\n[a]\n", "line 2"},
		{"codex", "a = 1\nmcp_servers = {b = {}}\n", "line 2: mcp_servers must be written as tables"},
	} {
		path := saved(t, c.content)
		_, err := must(install.Find(c.client)).Add(path, local)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %q", c.content, err, c.want)
		}
		wantFile(t, path, c.content)
		if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 {
			t.Errorf("%q: left %v", c.content, files)
		}
	}
}

func TestBadServers(t *testing.T) {
	for want, server := range map[string]install.Server{
		"such as http://": {URL: "127.0.0.1:8931"},
		"no credentials":  {URL: "http://a:b@127.0.0.1"},
		"already running": {URL: "http://127.0.0.1", Env: map[string]string{"A": "1"}},
		"takes no query":  {URL: "http://127.0.0.1/mcp?session=a"},
	} {
		if _, err := must(install.Find("claude-desktop")).Sample(server); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", server, err, want)
		}
	}
}

func TestALinkedFileStaysLinked(t *testing.T) {
	client, target, link := must(install.Find("cursor")), saved(t, "{}"), filepath.Join(t.TempDir(), "mcp.json")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	must(client.Add(link, local))
	wantFile(t, must(os.Readlink(link)), must(client.Sample(local)))
}
