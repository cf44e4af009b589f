package chromium

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"
)

func TestWindowsHasNoReasonToRelaunchOrToTryALogon(t *testing.T) {
	for _, flag := range []string{"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"} {
		if !slices.Contains(Options{}.flags(""), flag) {
			t.Errorf("%s is missing", flag)
		}
	}
	for _, options := range []Options{{}, {Profile: t.TempDir()}, {Profile: t.TempDir(), Trial: true}} {
		p, err := options.leaseProfile("")
		if err != nil {
			t.Fatal(err)
		}
		var state struct {
			Manager struct {
				Blank   *bool  `json:"os_password_blank"`
				Changed string `json:"os_password_last_changed"`
			} `json:"password_manager"`
		}
		text, _ := os.ReadFile(filepath.Join(p.dir, "Local State"))
		_ = json.Unmarshal(text, &state)
		// Chromium counts microseconds from 1601.
		changed, _ := strconv.ParseInt(state.Manager.Changed, 10, 64)
		if blank := state.Manager.Blank; blank == nil || *blank || changed/1e6-11_644_473_600 < time.Now().Unix() {
			t.Errorf("%+v: Local State is %s", options, text)
		}
		if err := p.release(); err != nil {
			t.Error(err)
		}
	}
}

func TestAProfileKeepsItsOwnLocalState(t *testing.T) {
	const own = `{"os_crypt": {"encrypted_key": "key"}}`
	p := profile{dir: t.TempDir()}
	path := filepath.Join(p.dir, "Local State")
	if err := os.WriteFile(path, []byte(own), 0o600); err != nil {
		t.Fatal(err)
	}
	p.seed()
	if text, _ := os.ReadFile(path); string(text) != own {
		t.Errorf("got %s", text)
	}
}
