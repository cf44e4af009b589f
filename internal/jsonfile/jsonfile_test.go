package jsonfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"spyglass/internal/jsonfile"
)

type settings struct {
	Name string `json:"name"`
	HTTP struct {
		Port int `json:"port"`
	} `json:"http"`
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = `{"name": "Zoë", "http": {"port": 80}}`
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":     clean,
		"BOM":       "\ufeff" + clean,
		"UTF-16 LE": little,
		"UTF-16 BE": big,
		"by hand":   "// mine\r\n{\r\n\"name\": \"Zoë\", /* here */\r\n\"http\": {\"port\": 80,},\r\n} // end",
	} {
		var got settings
		if err := jsonfile.ReadStrict(save(t, content), &got); err != nil || got.Name != "Zoë" || got.HTTP.Port != 80 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       "is empty",
		"{\"name\": \"Zo\xeb\"}":                 "Save it as UTF-8",
		"{\n\"name\": \"a\"\n\"http\": {}}":      "line 3",
		"// a\n{\"http\":\n {\"port\": \"80\"}}": `line 3: "http.port" must be a whole number`,
		"{\n\"http\": {\n\"prot\": 1}}":          `line 3: unknown key "prot"`,
		"[]":                                     "the file must be an object",
	} {
		path := save(t, content)
		err := jsonfile.ReadStrict(path, new(settings))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %q", content, err, want)
		}
	}
}

func TestABadValueIsNotQuoted(t *testing.T) {
	for _, content := range []string{`{"name": hunter2}`, `{"name": "hunter2\x"}`} {
		if err := jsonfile.Read(save(t, content), new(settings)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestReadIgnoresUnknownKeys(t *testing.T) {
	var got settings
	if err := jsonfile.Read(save(t, `{"other": 1, "name": "a"}`), &got); err != nil || got.Name != "a" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMissingFile(t *testing.T) {
	if err := jsonfile.Read(filepath.Join(t.TempDir(), "none"), new(settings)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
