package script

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"spyglass/internal/atomicfile"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
	"spyglass/internal/likeness"
	"spyglass/internal/nesting"
)

const (
	// historyFolder has a folder for each script, with its versions and the outcomes of its runs.
	historyFolder = ".history"
	historyFormat = 1
	maxVersions   = 20
)

// Reason is why a version was made.
type Reason string

// The reasons.
const (
	Saved        Reason = "saved"
	Recorded     Reason = "recorded"
	Healed       Reason = "healed"
	Repaired     Reason = "repaired"
	Restored     Reason = "restored"
	EditedByHand Reason = "edited"
)

// KeptVersion is an entry of a script's history.
type KeptVersion struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Reason  Reason    `json:"reason" enum:"saved,recorded,healed,repaired,restored,edited"`
}

// versionFile is .history/NAME/VERSION.json.
type versionFile struct {
	Format int `json:"format"`
	KeptVersion
	Source   string             `json:"source"`
	Details  Details            `json:"details"`
	Elements []likeness.Element `json:"elements"`
}

func newVersionFile(script Script, reason Reason, made time.Time) versionFile {
	return versionFile{historyFormat, KeptVersion{script.Version, made.UTC(), reason}, script.Source, script.Details, script.Elements}
}

func (v versionFile) script(name string) Script {
	return Script{Name: name, Source: v.Source, Details: v.Details, Elements: v.Elements}
}

// Revision changes whenever a script is saved or edited, but not when it runs.
func (s Script) Revision() string { return fmt.Sprintf("%d-%.16s", s.Version, s.contentDigest()) }

func (s Script) contentDigest() string {
	details, _ := json.Marshal(Details{Description: s.Description, Parameters: s.Parameters, Returns: s.Returns}) // They came from JSON.
	return digest(digest(s.Source) + string(details))
}

// History is what is kept of a script's past.
type History struct {
	Versions []KeptVersion `json:"versions" doc:"The kept versions, newest first."`
	LastRun  *RunRecord    `json:"last_run,omitempty" doc:"How the latest run ended, whatever its version."`
}

// GetWithHistory returns a kept version of a script, or the current one for version 0.
func (l *Library) GetWithHistory(ctx context.Context, name string, version int) (script Script, history History, err error) {
	files := l.store.files(name)
	err = l.store.reading(ctx, func() error {
		if version == 0 {
			script, err = files.read()
		} else {
			script, err = files.readVersion(version)
		}
		if err != nil {
			return err
		}
		history = History{Versions: []KeptVersion{}, LastRun: files.lastRun()}
		for _, kept := range files.versions() {
			history.Versions = append(history.Versions, kept.KeptVersion)
		}
		return nil
	})
	return script, history, err
}

// Restore stores a kept version again, as the next one.
func (l *Library) Restore(ctx context.Context, name string, version int) (restored Script, err error) {
	files := l.store.files(name)
	err = l.store.writing(ctx, func() error {
		if restored, err = files.readVersion(version); err != nil {
			return err
		}
		if err := restored.validate(); err != nil {
			return fault.New(fault.InvalidArgument, "version %d can't be restored: %w", version, err)
		}
		// With nil it would get the looks of the version that it replaces.
		restored.Reason, restored.Elements = Restored, append([]likeness.Element{}, restored.Elements...)
		restored, err = files.write(restored)
		return err
	})
	return restored, err
}

func (f files) history() string { return filepath.Join(f.dir, historyFolder, f.name) }

func (f files) version(number int) string {
	return filepath.Join(f.history(), strconv.Itoa(number)+".json")
}

// versionNumbers lists those that have a file, newest first.
func (f files) versionNumbers() (numbers []int) {
	entries, _ := os.ReadDir(f.history())
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(b, a) })
	return numbers
}

func readVersionFile(path string) (kept versionFile, ok bool) {
	err := jsonfile.Read(path, &kept)
	return kept, err == nil && kept.Format == historyFormat
}

// versions are newest first. The current one counts even without a file, which an earlier release never wrote.
func (f files) versions() (versions []versionFile) {
	for _, number := range f.versionNumbers() {
		if kept, ok := readVersionFile(f.version(number)); ok {
			versions = append(versions, kept)
		}
	}
	current, err := f.parse()
	if err != nil || current.Edited {
		return versions
	}
	if at := slices.IndexFunc(versions, func(v versionFile) bool { return v.Version == current.Version }); at >= 0 {
		if digest(versions[at].Source) == digest(current.Source) {
			versions[at].Elements = current.Elements // Its runs may have learned more.
		}
		return versions
	}
	kept, ok := f.pending(current.Version)
	if !ok {
		kept = newVersionFile(current, Saved, modified(f.source()))
	}
	return append([]versionFile{kept}, versions[:min(len(versions), maxVersions-1)]...)
}

func (f files) readVersion(number int) (Script, error) {
	if err := CheckName(f.name); err != nil {
		return Script{}, err
	}
	var numbers []string
	for _, kept := range f.versions() {
		if kept.Version == number {
			return kept.script(f.name), nil
		}
		numbers = append(numbers, strconv.Itoa(kept.Version))
	}
	if len(numbers) == 0 && !f.exist() {
		return Script{}, f.notFound()
	}
	return Script{}, fault.New(fault.NotFound, "script %q has no version %d. The kept ones are: %s.", f.name, number, cmp.Or(strings.Join(numbers, ", "), "none"))
}

// keepCurrent puts what a save will replace in the history, and returns the highest version so far.
func (f files) keepCurrent(stored record) (highest int, err error) {
	highest = slices.Max(append(f.versionNumbers(), stored.Version))
	source, err := jsonfile.ReadText(f.source())
	if errors.Is(err, fs.ErrNotExist) {
		return highest, f.forgetRuns() // They were another script's.
	} else if err != nil {
		return highest, f.keepUnreadableSource()
	}
	current := Script{Source: source, Details: stored.Details}
	current.Elements, _ = f.readElements() // A damaged file stops runs, but not a save: this version is then kept without elements.
	for _, number := range []int{stored.Version, highest} {
		if kept, ok := readVersionFile(f.version(number)); ok && kept.script("").contentDigest() == current.contentDigest() {
			if len(kept.Elements) == len(current.Elements) {
				return highest, nil
			}
			kept.Elements = current.Elements
			return highest, f.writeHistory(f.version(number), kept)
		}
	}
	reason := Saved
	if _, err := os.Lstat(f.version(stored.Version)); err == nil || stored.Version < highest || digest(source) != stored.SourceSHA256 {
		highest++
		reason, current.Version, current.Verification = EditedByHand, highest, nil
	}
	if digest(source) != stored.SourceSHA256 {
		current.Domains = nil
	}
	return highest, f.writeHistory(f.version(current.Version), newVersionFile(current, reason, modified(f.source())))
}

// keepUnreadableSource copies a source that is no text, and so can't be a version.
func (f files) keepUnreadableSource() error {
	data, err := os.ReadFile(f.source())
	if err != nil {
		return err
	}
	return atomicfile.Write(f.source()+".damaged", data, ownerOnly)
}

// pruneVersions ignores errors: the next save tries again.
func (f files) pruneVersions() {
	numbers := f.versionNumbers()
	for _, number := range numbers[min(len(numbers), maxVersions):] {
		_ = os.Remove(f.version(number))
	}
}

func (f files) writeHistory(path string, content any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// People keep their scripts in Git, and a run's record quotes private pages.
	if ignore := filepath.Join(f.dir, historyFolder, ".gitignore"); modified(ignore).IsZero() {
		if err := atomicfile.Write(ignore, []byte("*\n"), ownerOnly); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, append(nesting.Indent(text), '\n'), ownerOnly)
}

// modified is zero for a file that is missing.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
