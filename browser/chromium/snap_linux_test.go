package chromium

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASnapIsKnownByItsLinkOrItsWrapper(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, target := range map[string]string{"chromium": "/usr/bin/snap", "brave.brave": "/usr/bin/snap", "alias": "chromium", "loop": "loop", "plain": "debian"} {
		if err := os.Symlink(target, name); err != nil {
			t.Fatal(err)
		}
	}
	for name, script := range map[string]string{
		"ubuntu": "#!/bin/sh\nif ! [ -x /snap/bin/chromium ]; then exit 1; fi\nexec /snap/bin/chromium \"$@\"\n",
		"debian": "#!/bin/sh\n# This is not /snap/bin/chromium.\nexec /usr/lib/chromium/chromium \"$@\"\n",
	} {
		if err := os.WriteFile(name, []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for executable, want := range map[string]string{"chromium": "chromium", "brave.brave": "brave", "alias": "chromium", "ubuntu": "chromium", "loop": "", "plain": ""} {
		if got := snapName(executable); got != want {
			t.Errorf("%s: got %q", executable, got)
		}
	}
}

func TestAProfileMovesOnlyIfTheSnapCannotUseIt(t *testing.T) {
	s := snap{name: "chromium", home: t.TempDir()}
	if err := os.Symlink(t.TempDir(), filepath.Join(s.home, "link")); err != nil {
		t.Fatal(err)
	}
	places := map[string]bool{}
	for dir, stays := range map[string]bool{
		"~/profile": true, "~/work/.profile": true, "~/snap/chromium/common/mine": true, "/mnt/disk/profile": true,
		"~/.spyglass/profile": false, "~/.other/profile": false, "~/snap/firefox/common/p": false, "~/link/profile": false, "/var/lib/spyglass/profile": false,
	} {
		dir = strings.Replace(dir, "~", s.home, 1)
		got := s.place(dir)
		if (got == dir) != stays || !s.canUse(resolved(got)) || places[got] {
			t.Errorf("%s is put at %s", dir, got)
		}
		places[got] = true
	}
}
