//go:build linux

package apps

import (
	"fmt"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"spyglass/tests/harness"
)

// debian is a folder of unpacked Debian packages: MariaDB, PHP, and the applications that run on them.
type debian string

func (d debian) path(name string) string { return filepath.Join(string(d), name) }

// find resolves a pattern, for paths that hold a version or an architecture.
func (d debian) find(pattern string) []string {
	paths, _ := filepath.Glob(d.path(pattern))
	return paths
}

func (d debian) command(program string, args ...string) *exec.Cmd {
	cmd := command(d.path(program), args...)
	libraries := append(d.find("usr/lib/*-linux-gnu"), d.find("lib/*-linux-gnu")...)
	cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	return cmd
}

// startMariaDB serves one empty database, on a socket in the site's folder.
func (d debian) startMariaDB(t harness.T, s *Site, database string) {
	t.Helper()
	account, err := user.Current()
	must(t, err)
	options := []string{"--no-defaults", "--basedir=" + d.path("usr"), "--datadir=" + s.path("db"), "--innodb-log-file-size=8M"}
	run(t, d.command("usr/bin/mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db", "--force")...))

	socket := "--socket=" + s.path("db.sock")
	query := func(sql string) (string, error) {
		output, err := d.command("usr/bin/mariadb", "--no-defaults", socket, "--user=root", "--default-character-set=utf8mb4",
			"--batch", "--raw", "--skip-column-names", "--execute="+sql).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("%w: %s", err, output)
		}
		return strings.TrimSuffix(string(output), "\n"), nil
	}
	serve(t, d.command("usr/sbin/mariadbd", append(options, socket, "--skip-networking", "--user="+account.Username)...), func() bool {
		_, err := query("SELECT 1")
		return err == nil
	})
	_, err = query(fmt.Sprintf("CREATE DATABASE %[1]s CHARACTER SET utf8mb4; GRANT ALL ON %[1]s.* TO %s@localhost IDENTIFIED BY '%s'", database, User, Password))
	must(t, err)
	s.Query = func(sql string) (string, error) { return query("USE " + database + "; " + sql) }
}

// php prepares PHP with none of the system's settings, and no means to fetch an address or send mail.
func (d debian) php(s *Site, args ...string) *exec.Cmd {
	settings := []string{
		"extension_dir=" + d.find("usr/lib/php/2*")[0], "include_path=.:" + d.path("usr/share/php"),
		"zend_extension=opcache", "opcache.enable_cli=1", "memory_limit=512M", "display_errors=0", "log_errors=1",
		"session.save_path=" + s.Dir, "mysqli.default_socket=" + s.path("db.sock"),
		"allow_url_fopen=0", "sendmail_path=/bin/true",
	}
	for extension := range strings.FieldsSeq("ctype dom exif fileinfo gd iconv mbstring mysqlnd mysqli simplexml tokenizer xml xmlreader xmlwriter") {
		settings = append(settings, "extension="+extension)
	}
	options := []string{"-n"}
	for _, setting := range settings {
		options = append(options, "-d", setting)
	}
	return d.command("usr/bin/php.default", append(options, args...)...)
}

// startPHP serves the site's www folder.
func (d debian) startPHP(t harness.T, s *Site) {
	t.Helper()
	serve(t, d.php(s, "-S", "127.0.0.1:"+s.port, "-t", s.path("www")), s.answers("/"))
}

// copyTo copies a folder into the site, with the files that its links lead to.
func (d debian) copyTo(t harness.T, s *Site, folder string) {
	t.Helper()
	run(t, command("cp", "--recursive", "--dereference", d.path(folder), s.path("www")))
}
