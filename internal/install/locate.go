package install

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// folders are the user's home, and where this system keeps applications' settings.
type folders struct{ home, config string }

// File returns where the client keeps this user's servers. It need not exist yet.
func (c Client) File() (string, error) { return c.find(c.locate) }

func (c Client) find(locate func(folders) string) (string, error) {
	home, homeErr := os.UserHomeDir()
	config, configErr := os.UserConfigDir()
	if err := cmp.Or(homeErr, configErr); err != nil {
		return "", fmt.Errorf("can't tell where %s keeps its settings: %w. Name the file with --file", c.Title, err)
	}
	return locate(folders{home, config}), nil
}

func inHome(parts ...string) func(folders) string {
	return func(f folders) string { return filepath.Join(f.home, filepath.Join(parts...)) }
}

// lmStudioFile follows LM Studio's own search for its home.
func lmStudioFile(f folders) string {
	pointer, _ := os.ReadFile(filepath.Join(f.home, ".lmstudio-home-pointer"))
	for _, home := range []string{strings.TrimSpace(string(pointer)), filepath.Join(f.home, ".cache", "lm-studio")} {
		if exists(home) {
			return filepath.Join(home, "mcp.json")
		}
	}
	return filepath.Join(f.home, ".lmstudio", "mcp.json")
}

// claudeDesktopFile prefers the private copy of %APPDATA% that Windows gives the packaged app.
func claudeDesktopFile(f folders) string {
	folder := filepath.Join(f.config, "Claude")
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		if packaged, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*/LocalCache/Roaming/Claude"); len(packaged) > 0 {
			folder = filepath.Join(local, packaged[0])
		}
	}
	return filepath.Join(folder, "claude_desktop_config.json")
}

// claudeCodeFile is the file that `claude mcp add --scope user` writes.
func claudeCodeFile(f folders) string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), f.home), ".claude.json")
}

func claudeCodeFolder(f folders) string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(f.home, ".claude"))
}

func geminiFile(f folders) string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), f.home), ".gemini", "settings.json")
}

// devinFile is under ~/.config on macOS too.
func devinFile(f folders) string {
	if runtime.GOOS == "darwin" {
		f.config = filepath.Join(f.home, ".config")
	}
	return filepath.Join(f.config, "devin", "mcp_config.json")
}

func folderOf(file func(folders) string) func(folders) string {
	return func(f folders) string { return filepath.Dir(file(f)) }
}

func vsCodeFile(f folders) string {
	return filepath.Join(f.config, "Code", "User", "mcp.json")
}

func codexFile(f folders) string {
	return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(f.home, ".codex")), "config.toml")
}

// openCodeFile is under ~/.config on macOS and Windows too.
func openCodeFile(f folders) string {
	file := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(f.home, ".config")), "opencode", "opencode.json")
	if withComments := file + "c"; exists(withComments) {
		return withComments
	}
	return file
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
