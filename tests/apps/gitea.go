//go:build linux

package apps

import (
	"database/sql"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	_ "modernc.org/sqlite" // The driver for Gitea's database.

	"spyglass/tests/harness"
)

var gitea = App{Name: "gitea", Start: startGitea, SignIn: signInToGitea, Jobs: giteaJobs}

const (
	giteaRepo    = "/" + User + "/garden"
	giteaRepoAPI = "/api/v1/repos" + giteaRepo
)

func startGitea(t harness.T) *Site {
	s := newSite(t)
	s.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(User+":"+Password))
	config := s.configure(t, "app.ini", "gitea.ini")
	// A copy, since the user that it runs as may be shut out of the checkout.
	run(t, command("cp", filepath.Join(install(t, "gitea"), "bin", "gitea"), s.path("gitea")))
	var account *syscall.Credential
	if os.Geteuid() == 0 {
		// Gitea refuses to run as root.
		const nobody = 65534
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(t, os.Chown(s.Dir, nobody, nobody))
		must(t, os.Chown(config, nobody, nobody))
	}
	giteaCommand := func(args ...string) *exec.Cmd {
		cmd := command(s.path("gitea"), append([]string{"--work-path", s.Dir, "--config", config}, args...)...)
		cmd.Dir, cmd.Env = s.Dir, []string{"HOME=" + s.Dir, "USER=gitea", "PATH=" + os.Getenv("PATH")}
		cmd.SysProcAttr.Credential = account
		return cmd
	}
	run(t, giteaCommand("migrate"))
	run(t, giteaCommand("admin", "user", "create", "--admin", "--username", User, "--password", Password, "--email", User+"@example.test"))
	serve(t, giteaCommand("web"), s.answers("/api/healthz"))

	db, err := sql.Open("sqlite", s.path("gitea.db")+"?_pragma=busy_timeout(10000)")
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	s.Query = func(query string) (string, error) { return queryRows(db, query) }
	seedGitea(t, s)
	return s
}

func seedGitea(t harness.T, s *Site) {
	s.post(t, "/api/v1/user/repos", object{"name": "garden", "auto_init": true, "readme": "Default", "default_branch": "main"})
	for _, name := range []string{"water", "weed"} {
		s.post(t, giteaRepoAPI+"/contents/"+name+".py", object{"content": base64.StdEncoding.EncodeToString([]byte("def " + name + "(bed):\n    pass\n"))})
	}
	for _, label := range []string{"bug", "enhancement", "question", "urgent"} {
		s.post(t, giteaRepoAPI+"/labels", object{"name": label, "color": "#3366cc"})
	}
	s.post(t, giteaRepoAPI+"/milestones", object{"title": "Spring"})
	s.post(t, giteaRepoAPI+"/milestones", object{"title": "Autumn"})
	for _, title := range []string{"Mend the fence", "Order seeds", "Oil the gate", "Turn the compost", "Clean the pond"} {
		s.post(t, giteaRepoAPI+"/issues", object{"title": title})
	}
	for _, title := range []string{"Slugs in the lettuce", "Moss on the path"} {
		s.post(t, giteaRepoAPI+"/issues", object{"title": title, "labels": []int{3}})
	}
	s.post(t, giteaRepoAPI+"/issues", object{"title": "Build a cold frame", "labels": []int{2}})
	// Boards have no API.
	s.execute(t, `INSERT INTO project (id, title, description, owner_id, repo_id, creator_id, is_closed, board_type, card_type, type, created_unix, updated_unix)
		VALUES (1, 'Season', '', 0, 1, 1, 0, 0, 0, 2, unixepoch(), unixepoch())`)
	s.execute(t, `INSERT INTO project_board (id, title, "default", sorting, project_id, creator_id)
		VALUES (1, 'Backlog', 1, 0, 1, 1), (2, 'To Do', 0, 1, 1, 1), (3, 'In Progress', 0, 2, 1, 1), (4, 'Done', 0, 3, 1, 1)`)
	s.execute(t, `INSERT INTO project_issue (issue_id, project_id, project_board_id, sorting) VALUES (1, 1, 1, 0), (2, 1, 1, 1), (3, 1, 2, 0)`)
}

// queryRows sets rows out as [Site.Query] promises.
func queryRows(db *sql.DB, query string) (string, error) {
	rows, err := db.Query(query)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return "", err
	}
	values, targets := make([]string, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var lines []string
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return "", err
		}
		lines = append(lines, strings.Join(values, "\t"))
	}
	return strings.Join(lines, "\n"), rows.Err()
}
