package script

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"spyglass/internal/atomicfile"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
	"spyglass/internal/nesting"
)

// The versions of NAME.json. Any new key raises it, in the files that have that key: an earlier release still opens the others.
const (
	firstFormat = 1
	// latestFormat added domains, recorded_with, and a parameter's secret.
	latestFormat = 2
)

func formatOf(d Details) int {
	if len(d.Domains) > 0 || d.RecordedWith != "" || slices.ContainsFunc(d.Parameters, func(p Parameter) bool { return p.Secret }) {
		return latestFormat
	}
	return firstFormat
}

const ownerOnly fs.FileMode = 0o600

var errNewerFormat = errors.New("was written by a newer Spyglass. Upgrade this one")

// record is NAME.json.
type record struct {
	Format int `json:"format"`
	Details
	// SourceSHA256 tells which source the details were saved with.
	SourceSHA256 string `json:"source_sha256,omitempty"`
}

// files are those of one script. Their user holds the store's lock.
//
// Several files can't be replaced in one step. A save stages the version's file and the source,
// replaces the record, and moves the rest into place. A staged source counts once the
// record has its digest, so after a crash readers see all of the old script or all of the new.
type files struct{ dir, name string }

func (f files) source() string { return filepath.Join(f.dir, f.name+".js") }
func (f files) record() string { return filepath.Join(f.dir, f.name+".json") }
func (f files) staged() string { return filepath.Join(f.dir, "."+f.name+".staged") }

func (f files) stagedVersion() string { return filepath.Join(f.history(), "staged") }

func (f files) exist() bool {
	_, err := os.Lstat(f.source())
	return err == nil
}

func (f files) notFound() error {
	return fault.New(fault.NotFound, "there is no script named %q. script_list shows those that exist.", f.name)
}

func (f files) read() (Script, error) {
	if err := CheckName(f.name); err != nil {
		return Script{}, err
	}
	if !f.exist() {
		return Script{}, f.notFound()
	}
	script, err := f.parse()
	if err == nil {
		return script, nil
	}
	remedy := "Fix its files, or save it again."
	if _, ok := errors.AsType[damagedElementsError](err); ok {
		remedy = fmt.Sprintf("Deleting %s is enough: the script then runs, without healing or checks of its elements.", filepath.Base(f.elements()))
	}
	return Script{}, fault.New(fault.Unreadable, "script %q can't be used: %s. %s", f.name, strings.TrimSuffix(err.Error(), "."), remedy)
}

func (f files) parse() (Script, error) {
	stored, err := f.readRecord()
	if err != nil {
		return Script{}, err
	}
	path := f.source()
	if f.interrupted(stored) {
		path = f.staged()
	}
	source, err := jsonfile.ReadText(path)
	if err != nil {
		return Script{}, err
	}
	script := Script{Name: f.name, Source: source, Details: stored.Details, Edited: digest(source) != stored.SourceSHA256}
	if script.Edited {
		script.Verification, script.Domains = nil, nil
	}
	if pending, ok := f.pending(stored.Version); ok && !script.Edited {
		script.Elements = pending.Elements
	} else if script.Elements, err = f.readElements(); err != nil {
		return Script{}, err
	}
	return script, script.validate()
}

// readRecord gives an empty record for a source that a person dropped in alone.
func (f files) readRecord() (record, error) {
	var stored record
	err := jsonfile.ReadStrict(f.record(), &stored)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return record{}, nil
	case stored.Format > latestFormat:
		return record{}, fmt.Errorf("%s %w", f.record(), errNewerFormat)
	}
	return stored, err
}

// interrupted reports whether a save has replaced the record but not yet the source.
func (f files) interrupted(stored record) bool {
	staged, err := jsonfile.ReadText(f.staged())
	return err == nil && digest(staged) == stored.SourceSHA256
}

// pending returns the staged file of the record's version, which has the elements of an interrupted save.
func (f files) pending(version int) (versionFile, bool) {
	staged, ok := readVersionFile(f.stagedVersion())
	return staged, ok && staged.Version == version
}

func (f files) write(script Script) (Script, error) {
	previous, err := f.prepareSave()
	if err != nil {
		return Script{}, err
	}
	highest, err := f.keepCurrent(previous)
	if err != nil {
		return Script{}, err
	}
	script.Version, script.Runs, script.Elements = highest+1, previous.Runs, f.elementsToKeep(script)
	if script.Reason != Recorded && script.Reason != Restored {
		script.RecordedWith = previous.RecordedWith
	}
	if err := f.writeHistory(f.stagedVersion(), newVersionFile(script, cmp.Or(script.Reason, Saved), time.Now())); err != nil {
		return Script{}, err
	}
	text, err := json.Marshal(record{Format: formatOf(script.Details), Details: script.Details, SourceSHA256: digest(script.Source)})
	if err != nil {
		return Script{}, err
	}
	if err := atomicfile.Write(f.staged(), []byte(script.Source), ownerOnly); err != nil {
		return Script{}, err
	}
	if err := atomicfile.Write(f.record(), append(nesting.Indent(text), '\n'), ownerOnly); err != nil {
		return Script{}, err
	}
	return script, f.finishSave(script.Version)
}

// finishSave moves what is staged into place, once the record has been replaced.
func (f files) finishSave(version int) error {
	if pending, ok := f.pending(version); ok {
		if err := f.writeElements(pending.script(f.name)); err != nil {
			return err
		}
		if err := os.Rename(f.stagedVersion(), f.version(version)); err != nil {
			return err
		}
		f.pruneVersions()
	}
	return os.Rename(f.staged(), f.source())
}

// prepareSave returns the record that a save replaces. It finishes an
// interrupted save, and sets aside a damaged record, which a person may have written.
func (f files) prepareSave() (record, error) {
	previous, err := f.readRecord()
	switch {
	case errors.Is(err, errNewerFormat):
		return record{}, fault.New(fault.Conflict, "%w.", err)
	case err != nil:
		return previous, os.Rename(f.record(), f.record()+".damaged")
	case f.interrupted(previous):
		return previous, f.finishSave(previous.Version)
	}
	return previous, nil
}

// countRuns changes nothing else in the record: a person's comments and layout stay.
func (f files) countRuns(runs int) error {
	if !f.exist() {
		return nil // It was deleted as it began to run.
	}
	stored, err := f.readRecord()
	if err != nil {
		return err
	}
	text, err := jsonfile.ReadText(f.record())
	if errors.Is(err, fs.ErrNotExist) {
		text, err = fmt.Sprintf("{\n  \"format\": %d\n}", firstFormat), nil
	}
	if err != nil {
		return err
	}
	tree, err := hujson.Parse([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	if err != nil {
		return err
	}
	if err := tree.Patch(fmt.Appendf(nil, `[{"op":"add","path":"/runs","value": %d}]`, max(0, stored.Runs+runs))); err != nil {
		return err
	}
	if object, ok := tree.Value.(*hujson.Object); ok {
		// Patch puts a new key straight after the last one.
		if last := &object.Members[len(object.Members)-1]; len(last.Name.BeforeExtra) == 0 {
			last.Name.BeforeExtra, last.Value.BeforeExtra = hujson.Extra("\n  "), hujson.Extra(" ")
		}
	}
	return atomicfile.Write(f.record(), tree.Pack(), ownerOnly)
}

func (f files) remove() error {
	if !f.exist() {
		return f.notFound()
	}
	for _, path := range []string{f.source(), f.staged(), f.record(), f.elements()} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.RemoveAll(f.history())
}

// digest ignores a byte order mark and the kind of line end, which editors and Git change.
func digest(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")))
	return hex.EncodeToString(sum[:])
}
