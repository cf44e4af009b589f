//go:build linux

package apps

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
)

// signInToJupyterLab resets the workspace, or else the tabs of an earlier job would come back.
func signInToJupyterLab(p *Player) {
	p.open("/login")
	p.enter(field("Password or token"), Password)
	p.open("/lab?reset")
	p.waitFor("limits.py")
}

var jupyterLabJobs = []Job{
	{
		Name:   "run-notebook",
		Params: Params{"name": "squares.ipynb", "code": "total = 0\nfor n in range(5):\n    total += n * n\nprint(f\"sum: {total}\")", "output": "sum: 30"},
		Play: func(p *Player, in Params) {
			p.click(named("Python 3").after("Notebook"))
			p.waitFor("Idle")
			p.fillEditor(editor().after("Untitled"), in["code"])
			p.press("Shift+Enter")
			p.call("browser_wait_for_text", object{"text": in["output"], "timeout_ms": 30_000})
			p.press("Control+s")
			p.enter(field("").holding("Untitled"), in["name"])
		},
		Check: func(o Outcome, in Params) error {
			var notebook struct {
				Cells []struct {
					Source  []string
					Outputs []struct{ Text []string }
				}
			}
			file, err := os.ReadFile(o.path("files/" + in["name"]))
			if err != nil {
				return err
			}
			if json.Unmarshal(file, &notebook) != nil || len(notebook.Cells) == 0 || len(notebook.Cells[0].Outputs) == 0 {
				return errors.New("the first cell has no output: " + string(file))
			}
			cell := notebook.Cells[0]
			return errors.Join(
				equal("the cell", strings.Join(cell.Source, ""), in["code"]),
				equal("its output", strings.Join(cell.Outputs[0].Text, ""), in["output"]+"\n"),
			)
		},
		Replay: Replay{Params: Params{"name": "cubes.ipynb", "code": "print(f\"sum: {sum(n ** 3 for n in range(5))}\")", "output": "sum: 100"}},
	},
	{
		Name:   "search-long-file",
		Params: Params{"file": "limits.py", "name": "limit_417"},
		Play: func(p *Player, in Params) {
			p.doubleClick(named(in["file"]))
			p.waitFor("limit_001")
			p.call("browser_search", object{"query": in["name"]})
			p.read(in["name"] + ` = (\d+)`)
		},
		Check: func(o Outcome, in Params) error {
			file, err := os.ReadFile(o.path("files/" + in["file"]))
			return errors.Join(err, contains(in["file"], string(file), in["name"]+" = "+o.Answer+"\n"))
		},
		Replay: Replay{
			Params: Params{"file": "bounds.py"},
			Answer: func(text string, in Params) string { return firstGroup(in["name"]+` = (\d+)`, text) },
		},
	},
	{
		Name:   "edit-file",
		Params: Params{"file": "report.py", "code": "def report(beds):\n    for bed in beds:\n        print({\"bed\": bed})\n\n\nreport([1, 2])\n"},
		Play: func(p *Player, in Params) {
			p.doubleClick(named(in["file"]))
			p.fillEditor(editor().holding("draft"), in["code"])
			p.press("Control+s")
		},
		Check:  func(o Outcome, in Params) error { return o.hasFile("files/"+in["file"], in["code"]) },
		Replay: Replay{Params: Params{"file": "summary.py", "code": "for bed in range(3):\n    print(bed)\n"}},
	},
	{
		Name:   "rename-file",
		Params: Params{"file": "draft.txt", "name": "final.txt"},
		Play: func(p *Player, in Params) {
			p.rightClick(named(in["file"]))
			p.click(named("Rename"))
			p.enter(field("").holding(in["file"]), in["name"])
		},
		Check:  func(o Outcome, in Params) error { return o.hasFile("files/"+in["name"], "A first draft.\n") },
		Replay: Replay{Params: Params{"file": "outline.txt", "name": "plan.txt"}},
	},
	{
		Name:   "drag-file-to-folder",
		Params: Params{"file": "receipts.txt", "folder": "archive"},
		Play:   func(p *Player, in Params) { p.drag(named(in["file"]), named(in["folder"])) },
		Check: func(o Outcome, in Params) error {
			return o.hasFile("files/"+in["folder"]+"/"+in["file"], "Twine: 3.20\n")
		},
		Replay: Replay{Params: Params{"file": "bills.txt", "folder": "paid"}},
	},
	{
		Name:   "open-with-editor",
		Params: Params{"file": "settings.json", "content": "{\n  \"beds\": 6,\n  \"crops\": [\"leeks\", \"kale\"]\n}\n"},
		Play: func(p *Player, in Params) {
			p.rightClick(named(in["file"]))
			p.click(named("Open With"))
			p.click(named("Editor", "menuitem"))
			p.fillEditor(editor().holding("beds"), in["content"])
			p.press("Control+s")
		},
		Check:  func(o Outcome, in Params) error { return o.hasFile("files/"+in["file"], in["content"]) },
		Replay: Replay{Params: Params{"file": "options.json", "content": "{\n  \"beds\": 9\n}\n"}},
	},
	{
		Name:   "upload-file",
		Params: Params{"file": "rain.csv", "content": "month,mm\nMay,48\n"},
		Play:   func(p *Player, in Params) { p.upload(button("Upload Files"), in["file"], in["content"]) },
		Check:  func(o Outcome, in Params) error { return o.hasFile("files/"+in["file"], in["content"]) },
		Replay: Replay{Expected: Params{"file": "sun.csv", "content": "month,hours\nMay,210\n"}, File: fileWithContent},
	},
}
