package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"spyglass/internal/atomicfile"
	"spyglass/internal/jsonfile"
	"spyglass/internal/likeness"
	"spyglass/internal/nesting"
)

const (
	elementsFormat = 1
	maxElements    = 1000
)

// elementsRecord is NAME.elements.json. It is a file of its own, so that NAME.json stays one that a person can read.
type elementsRecord struct {
	Format   int                `json:"format"`
	Elements []likeness.Element `json:"elements"`
}

// damagedElementsError stops a script, which would otherwise lose the checks of its elements unnoticed.
type damagedElementsError struct{ error }

func (f files) elements() string { return filepath.Join(f.dir, f.name+".elements.json") }

// readElements returns nil for a script that has no such file, and that therefore neither heals nor learns.
func (f files) readElements() ([]likeness.Element, error) {
	stored := elementsRecord{Elements: []likeness.Element{}}
	switch err := jsonfile.Read(f.elements(), &stored); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case stored.Format > elementsFormat:
		return nil, fmt.Errorf("%s %w", f.elements(), errNewerFormat)
	case err != nil:
		return nil, damagedElementsError{err}
	}
	return stored.Elements, nil
}

// elementsToKeep are those whose selectors the source has. A save that brings none keeps the earlier ones.
func (f files) elementsToKeep(script Script) []likeness.Element {
	elements := script.Elements
	if elements == nil {
		elements, _ = f.readElements() // A damaged file is replaced.
	}
	kept := []likeness.Element{}
	for _, e := range elements {
		if len(kept) < maxElements && likeness.WrittenIn(script.Source, e.Selector) != "" {
			kept = append(kept, e)
		}
	}
	return kept
}

func (f files) writeElements(script Script) error {
	text, err := json.Marshal(elementsRecord{elementsFormat, f.elementsToKeep(script)})
	if err != nil {
		return err
	}
	return atomicfile.Write(f.elements(), append(nesting.Indent(text), '\n'), ownerOnly)
}

// improve stores what a run found out, unless the script has changed since, or a person has edited it. It returns the new version, if it made one.
func (s *store) improve(ctx context.Context, ran, improved Script) (version int, err error) {
	files := s.files(ran.Name)
	if info, err := os.Stat(s.dir); err != nil || info.Mode().Perm()&0o200 == 0 {
		return 0, err // Root could write there all the same.
	}
	err = s.writing(ctx, func() error {
		now, err := files.read()
		if err != nil || now.Edited || now.Source != ran.Source {
			return err
		}
		if now.Elements = improved.Elements; improved.Source == ran.Source {
			return files.writeElements(now)
		}
		now.Source, now.Reason = improved.Source, Healed
		now, err = files.write(now)
		version = now.Version
		return err
	})
	return version, err
}
