package install_test

import (
	"os"
	"path/filepath"
	"testing"

	"spyglass/internal/install"
)

func TestWhereFilesAre(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, "")
	}
	config := must(filepath.Rel(home, must(os.UserConfigDir())))
	check := func(client, want string) {
		t.Helper()
		if got := must(must(install.Find(client)).File()); got != filepath.Join(home, want) {
			t.Errorf("%s: got %s, want ~/%s", client, got, want)
		}
	}
	create := func(file, content string) {
		t.Helper()
		path := filepath.Join(home, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	check("lmstudio", ".lmstudio/mcp.json")
	check("claude-desktop", config+"/Claude/claude_desktop_config.json")
	check("claude-code", ".claude.json")
	check("cursor", ".cursor/mcp.json")
	check("vscode", config+"/Code/User/mcp.json")
	check("codex", ".codex/config.toml")
	check("gemini", ".gemini/settings.json")
	check("opencode", ".config/opencode/opencode.json")
	check("windsurf", ".codeium/windsurf/mcp_config.json")

	for client, file := range map[string]string{
		"lmstudio":       ".cache/lm-studio/mcp.json",
		"claude-desktop": "Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json",
		"opencode":       ".config/opencode/opencode.jsonc",
	} {
		create(file, "{}")
		check(client, file)
	}
	create("moved/mcp.json", "{}")
	create(".lmstudio-home-pointer", filepath.Join(home, "moved")+"\n")
	check("lmstudio", "moved/mcp.json")
	t.Setenv("CODEX_HOME", filepath.Join(home, "moved"))
	check("codex", "moved/config.toml")
}
