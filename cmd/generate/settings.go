package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"strings"

	"spyglass/internal/config"
)

//go:embed settings.md
var settingsIntroduction string

func settingsReference() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "<!-- %s -->\n%s", notice, settingsIntroduction)
	section := ""
	for _, s := range config.Settings() {
		if s.Section != section {
			section = s.Section
			fmt.Fprintf(&out, "\n## %s\n\n| Variable | Key in the file | Default | Meaning |\n|---|---|---|---|\n", heading(section))
		}
		shown := cmp.Or(s.DefaultInWords, "none")
		if s.Default != "" {
			shown = "`" + s.Default + "`"
		}
		fmt.Fprintf(&out, "| `%s` | `%s` | %s | %s |\n", s.Variable, s.Key, shown, cell(s.Help))
	}
	return out.Bytes(), nil
}

func envExample() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# %s\n# Every setting, with its default. Copy it to .env for Docker Compose, and uncomment what you change.\n", notice)
	section := ""
	for _, s := range config.Settings() {
		if s.Section != section {
			section = s.Section
			fmt.Fprintf(&out, "\n## %s\n", heading(section))
		}
		help := s.Help
		if s.DefaultInWords != "" {
			help += " Default: " + s.DefaultInWords + "."
		}
		fmt.Fprintf(&out, "\n# %s\n#%s=%s\n", help, s.Variable, s.Default)
	}
	return out.Bytes(), nil
}

func heading(section string) string {
	if section == "http" {
		return "HTTP"
	}
	return strings.ToUpper(section[:1]) + section[1:]
}

// cell keeps text from being read as a table's edge, or as emphasis.
func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "\n", " ").Replace(text)
}
