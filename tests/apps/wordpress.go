//go:build linux

package apps

import "spyglass/tests/harness"

var wordPress = App{Name: "wordpress", Start: startWordPress, SignIn: signInToWordPress, Jobs: wordPressJobs}

func startWordPress(t harness.T) *Site {
	s, packages := newSite(t), debian(install(t, "debian"))
	packages.startMariaDB(t, s, "wordpress")
	packages.copyTo(t, s, "usr/share/wordpress")
	s.configure(t, "www/wp-config.php", "wp-config.php")
	s.configure(t, "www/wp-content/mu-plugins/offline.php", "wp-offline.php")
	run(t, packages.php(s, s.configure(t, "seed.php", "wp-seed.php")))
	packages.startPHP(t, s)
	return s
}
