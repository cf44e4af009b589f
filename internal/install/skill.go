package install

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/secret"
)

//go:embed skill.md
var skillText string

// SkillFile returns where the client looks for Spyglass's Agent Skill.
func (c Client) SkillFile() (string, error) {
	if c.skills == nil {
		return "", fmt.Errorf("%s has no shell to use a skill with. Leave out --skill", c.Title)
	}
	folder, err := c.find(c.skills)
	return filepath.Join(folder, "skills", serverName, "SKILL.md"), err
}

// Skill words the skill. Its command has the server's settings as flags.
func Skill(server Server) (string, error) {
	if len(server.Toolsets) > 0 {
		return "", errors.New("a skill has no list of tools. Leave out --toolsets")
	}
	words := []string{shellWord(server.Executable), "call"}
	if server.URL != "" {
		words = append(words, shellWord("--url="+server.URL))
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		flag := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(name, "SPYGLASS_")), "_", "-")
		if value := server.Env[name]; secret.IsCredential(flag) && !strings.HasSuffix(flag, "-file") || secret.Scrub(value) != value {
			return "", fmt.Errorf("the model reads the skill, so --%s can't go in it. Put that in a settings file, and give --config", flag)
		}
		words = append(words, shellWord("--"+flag+"="+server.Env[name]))
	}
	return strings.Replace(skillText, "{{call}}", strings.Join(words, " "), 1), nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// SkillFlag returns the value of a flag in the skill at path, or "".
func SkillFlag(path, flag string) string {
	text, _ := os.ReadFile(path) // Without the file, there is none.
	name := regexp.QuoteMeta("--" + flag + "=")
	match := regexp.MustCompile(`'` + name + `((?:'\\''|[^'])*)'|` + name + `(\S*)`).FindStringSubmatch(string(text))
	if match == nil {
		return ""
	}
	return cmp.Or(strings.ReplaceAll(match[1], `'\''`, "'"), match[2])
}

// AddSkill writes the skill at path, and keeps a backup of another that was there.
func AddSkill(path, text string) (Change, error) {
	if present, err := os.ReadFile(path); err == nil && string(present) == text {
		return Change{}, nil
	}
	return save(path, text, false)
}

// RemoveSkill renames the skill at path to its backup, as the user may have added to it.
func RemoveSkill(path string) (Change, error) {
	change := Change{Changed: true, Backup: path + backupSuffix}
	if err := os.Rename(path, change.Backup); errors.Is(err, fs.ErrNotExist) {
		return Change{}, nil
	} else if err != nil {
		return Change{}, err
	}
	return change, nil
}
