package site

import (
	"archive/zip"
	"io"
	"maps"
	"slices"
	"strings"
)

// Zip is an archive of some files, by their names.
func Zip(files map[string]string) string {
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, _ := writer.Create(name) // Writing to memory can't fail.
		_, _ = io.WriteString(file, files[name])
	}
	_ = writer.Close()
	return archive.String()
}
