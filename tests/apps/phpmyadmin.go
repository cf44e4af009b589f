//go:build linux

package apps

import (
	"os"
	"strings"

	"spyglass/tests/harness"
)

var phpMyAdmin = App{Name: "phpmyadmin", Start: startPHPMyAdmin, SignIn: signInToPHPMyAdmin, Jobs: phpMyAdminJobs}

func startPHPMyAdmin(t harness.T) *Site {
	s, packages := newSite(t), debian(install(t, "debian"))
	packages.startMariaDB(t, s, "shop")
	tables, err := configs.ReadFile("config/shop.sql")
	must(t, err)
	s.execute(t, string(tables))
	packages.copyTo(t, s, "usr/share/phpmyadmin")

	// Debian's build names the system's folders.
	const vendorConfig = "www/libraries/vendor_config.php"
	source, err := os.ReadFile(s.path(vendorConfig))
	must(t, err)
	s.write(t, vendorConfig, strings.NewReplacer(
		"/var/lib/phpmyadmin/tmp", s.path("tmp"),
		"/etc/phpmyadmin/config.inc.php", s.configure(t, "config.php", "phpmyadmin.php"),
	).Replace(string(source)))
	packages.startPHP(t, s)
	return s
}
