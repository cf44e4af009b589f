package sandbox

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

// Any other module can raise wazero without a word, so this asks what the build really uses.
func TestTheEngineStaysAtItsVersions(t *testing.T) {
	for module, pin := range map[string]struct{ version, reason string }{
		"github.com/tetratelabs/wazero": {"v1.9.0", "v1.12 is known to break qjs"},
		"github.com/fastschema/qjs":     {"v0.0.6", "engine.go depends on its memory layout and works around its leaks"},
	} {
		used, err := exec.CommandContext(t.Context(), "go", "list", "-m", module).Output()
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimSpace(string(used)); got != module+" "+pin.version {
			t.Errorf("the build uses %s. Keep it at %s: %s.", got, pin.version, pin.reason)
		}
	}
}

func TestTheModuleLosesItsDebugSections(t *testing.T) {
	if module := strippedModule(); !bytes.HasPrefix(module, []byte("\x00asm")) || bytes.Contains(module, []byte(".debug_")) {
		t.Errorf("%d of %d bytes are left", len(module), len(qjsModule))
	}
}
