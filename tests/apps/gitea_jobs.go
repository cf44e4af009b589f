//go:build linux

package apps

import (
	"errors"
	"net/http"
)

func signInToGitea(p *Player) {
	p.open("/user/login")
	p.submitForm(button("Sign In"), entry{field("Username"), User}, entry{field("Password"), Password})
}

func giteaFile(o Outcome, repo, path string) (string, error) {
	data, err := o.request(http.MethodGet, "/api/v1/repos/"+User+"/"+repo+"/raw/"+path, nil)
	return string(data), err
}

func giteaHasFile(o Outcome, path, want string) error {
	got, err := giteaFile(o, "garden", path)
	if err != nil {
		return err
	}
	return equal(path, got, want)
}

var giteaJobs = []Job{
	{
		Name:      "sign-in-and-edit-profile",
		Params:    Params{"location": "Plot 12"},
		SignedOut: true,
		Play: func(p *Player, in Params) {
			signInToGitea(p)
			p.open("/user/settings")
			p.submitForm(button("Update Profile"), entry{field("Location"), in["location"]})
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(in["location"], "SELECT location FROM user WHERE name = ?", User)
		},
		Replay: Replay{Params: Params{"location": "Plot 7"}},
	},
	{
		Name:   "create-repository",
		Params: Params{"name": "orchard", "description": "Fruit trees", "template": "Go", "ignored": "go.work"},
		Play: func(p *Player, in Params) {
			p.open("/repo/create")
			p.submitForm(
				button("Create Repository"),
				entry{field("Repository Name"), in["name"]},
				entry{field("Description"), in["description"]},
				entry{field(".gitignore").drawnByPage(), in["template"]},
			)
		},
		Check: func(o Outcome, in Params) error {
			ignored, err := giteaFile(o, in["name"], ".gitignore")
			if err != nil {
				return err
			}
			return errors.Join(
				contains(".gitignore", ignored, in["ignored"]),
				o.hasRows(in["description"], "SELECT description FROM repository WHERE name = ?", in["name"]),
			)
		},
		Replay: Replay{Params: Params{"name": "meadow", "description": "Wild flowers", "template": "Rust"}, Expected: Params{"ignored": "target"}},
	},
	{
		Name:   "create-issue",
		Params: Params{"title": "The hose leaks", "text": "It drips at the tap.", "label": "bug", "other label": "urgent", "file": "leak.txt"},
		Play: func(p *Player, in Params) {
			p.open(giteaRepo + "/issues/new")
			p.fillForm(entry{field("Title"), in["title"]}, entry{field("Leave a comment"), in["text"]})
			p.click(named("Labels"))
			p.click(named(in["label"]))
			p.click(named(in["other label"]))
			p.press("Escape")
			p.upload(named("Drop files"), in["file"], "Two litres an hour.\n")
			p.waitFor("Remove file")
			p.click(button("Create Issue"))
		},
		Check: func(o Outcome, in Params) error {
			return errors.Join(
				o.hasRows(row(in["text"], in["file"]), "SELECT content, a.name FROM issue i JOIN attachment a ON a.issue_id = i.id WHERE i.name = ?", in["title"]),
				o.hasRows(row("2", "2"), `SELECT count(*), count(CASE WHEN l.name IN (?, ?) THEN 1 END) FROM issue i
					JOIN issue_label ON issue_id = i.id JOIN label l ON l.id = label_id WHERE i.name = ?`, in["label"], in["other label"], in["title"]),
			)
		},
		Replay: Replay{
			Params: Params{"title": "The \"shed\" roof sags", "text": "It needs a new beam.", "label": "question", "other label": "bug"}, Expected: Params{"file": "roof.txt"},
			File: func(in Params) (string, string) { return in["file"], "Two inches.\n" },
		},
	},
	{
		Name:   "edit-file",
		Params: Params{"file": "water.py", "code": "def water(beds):\n    for bed in beds:\n        if bed[\"dry\"]:\n            print(f\"{bed['name']} needs water\")\n\n    return len(beds)\n"},
		Play: func(p *Player, in Params) {
			p.open(giteaRepo + "/_edit/main/" + in["file"])
			p.fillEditor(field("Editor"), in["code"])
			p.click(button("Commit Changes"))
		},
		Check:  func(o Outcome, in Params) error { return giteaHasFile(o, in["file"], in["code"]) },
		Replay: Replay{Params: Params{"file": "weed.py", "code": "def weed(beds):\n    return [bed for bed in beds if bed]\n"}},
	},
	{
		Name:   "move-card",
		Params: Params{"card": "Mend the fence", "column": "In Progress"},
		Play: func(p *Player, in Params) {
			p.open(giteaRepo + "/projects/1")
			p.dragBelow(named(in["card"]), named(in["column"]))
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(in["column"], `SELECT b.title FROM project_issue JOIN project_board b ON b.id = project_board_id
				JOIN issue i ON i.id = issue_id WHERE i.name = ?`, in["card"])
		},
		Replay: Replay{Params: Params{"card": "Order seeds", "column": "Done"}},
	},
	{
		Name:   "filter-and-close-issues",
		Params: Params{"label": "question"},
		Play: func(p *Player, in Params) {
			p.open(giteaRepo + "/issues")
			p.click(named("Label"))
			p.click(named(in["label"]))
			p.check(checkbox(""))
			p.click(button("Close"))
		},
		Check: func(o Outcome, in Params) error {
			labelled, err := o.query("SELECT issue_id FROM issue_label JOIN label l ON l.id = label_id WHERE l.name = ? ORDER BY 1", in["label"])
			if err != nil {
				return err
			}
			return o.hasRows(labelled, "SELECT id FROM issue WHERE is_closed ORDER BY 1")
		},
		Replay: Replay{Params: Params{"label": "enhancement"}},
	},
	{
		Name:   "comment-and-set-milestone",
		Params: Params{"issue": "Clean the pond", "comment": "To do:\n- lift the pump\n- net the leaves", "milestone": "Spring"},
		Play: func(p *Player, in Params) {
			p.open(giteaRepo + "/issues")
			p.click(link(in["issue"]))
			p.fill(field("Leave a comment"), in["comment"])
			p.click(button("Comment"))
			p.click(named("Milestone"))
			p.click(named(in["milestone"]))
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(row(in["comment"], in["milestone"]), `SELECT replace(c.content, char(13), ''), m.name FROM issue i
				JOIN comment c ON c.issue_id = i.id AND c.type = 0 JOIN milestone m ON m.id = i.milestone_id WHERE i.name = ?`, in["issue"])
		},
		Replay: Replay{Params: Params{"issue": "Oil the gate", "comment": "Use linseed.", "milestone": "Autumn"}},
	},
	{
		Name:   "upload-file",
		Params: Params{"file": "beds.csv", "content": "bed,crop\n1,leeks\n"},
		Play: func(p *Player, in Params) {
			p.open(giteaRepo)
			p.click(named("Add File"))
			p.click(named("Upload File"))
			p.upload(named("Drop files"), in["file"], in["content"])
			p.waitFor("Remove file")
			p.click(button("Commit Changes"))
		},
		Check:  func(o Outcome, in Params) error { return giteaHasFile(o, in["file"], in["content"]) },
		Replay: Replay{Expected: Params{"file": "crops.csv", "content": "crop\nkale\n"}, File: fileWithContent},
	},
}
