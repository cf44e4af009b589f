// Package office turns Word and PowerPoint files into HTML.
package office

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"

	"spyglass/internal/fault"
)

const (
	// maxUnpacked is for the parts that hold text. Pictures are never unpacked.
	maxUnpacked = 50 << 20
	maxDepth    = 200
)

// Format is what a zip archive holds.
type Format int

// The formats.
const (
	Other Format = iota
	Word
	Slides
	Workbook
)

// Inspect tells a file's format, and refuses one that unpacks to too much. It can go by
// the sizes that a zip declares, as archive/zip never unpacks more.
func Inspect(file []byte) (Format, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return Other, fault.New(fault.Unreadable, "The file is damaged or cut short. Save or download it again.")
	}
	format, left := Other, uint64(maxUnpacked)
	for _, part := range archive.File {
		format = max(format, map[string]Format{"word/document.xml": Word, "ppt/presentation.xml": Slides, "xl/workbook.xml": Workbook}[part.Name])
	}
	for _, part := range archive.File {
		if format == Other || !isXML(part.Name) {
			continue
		}
		if part.UncompressedSize64 > left {
			return format, fault.New(fault.TooLarge, "The file unpacks to more than %d MB. Split it, or save it as PDF or CSV.", maxUnpacked>>20)
		}
		left -= part.UncompressedSize64
	}
	return format, nil
}

func isXML(name string) bool { return path.Ext(name) == ".xml" || path.Ext(name) == ".rels" }

// ToHTML converts a file that [Inspect] has accepted.
func ToHTML(file []byte) (string, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return "", err
	}
	w := &writer{archive: archive, opened: map[string]bool{}}
	w.wrap("title", func() { w.text(w.open("docProps/core.xml").child("title").words()) })
	if document := w.open("word/document.xml"); document != nil {
		w.writeDocument(document)
	} else {
		w.writeSlides()
	}
	return w.String(), w.err
}

// node is an element, by its local name.
type node struct {
	name       string
	attributes []xml.Attr
	children   []*node
	text       []byte
}

// open returns a part's root, or nil if there is no such part. Each is given once, so that none multiplies.
func (w *writer) open(name string) *node {
	if !isXML(name) || w.opened[name] {
		return nil
	}
	w.opened[name] = true
	part, err := w.archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var root *node
	if err == nil {
		defer part.Close()
		root, err = parse(part)
	}
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("its part %.80s is damaged (%w)", name, err)
	}
	return root
}

func parse(part io.Reader) (*node, error) {
	open, decoder := []*node{{}}, xml.NewDecoder(part)
	for len(open) <= maxDepth {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(open[0].children) > 0 {
			return open[0].children[0], nil
		} else if err != nil {
			return nil, err
		}
		switch current := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			child := &node{name: token.Name.Local, attributes: token.Attr}
			current.children, open = append(current.children, child), append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			current.text = append(current.text, token...)
		}
	}
	return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
}

// child follows a path of names. Like the other methods, it accepts nil.
func (n *node) child(names ...string) *node {
	if len(names) == 0 {
		return n
	}
	for child := range n.each(names[0]) {
		return child.child(names[1:]...)
	}
	return nil
}

func (n *node) each(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for i := 0; n != nil && i < len(n.children); i++ {
			if n.children[i].name == name && !yield(n.children[i]) {
				return
			}
		}
	}
}

func (n *node) attribute(name string) string {
	for i := 0; n != nil && i < len(n.attributes); i++ {
		if n.attributes[i].Name.Local == name {
			return n.attributes[i].Value
		}
	}
	return ""
}

// relation is the id by which an element names another part, or an address.
func (n *node) relation() string {
	for i := 0; n != nil && i < len(n.attributes); i++ {
		if name := n.attributes[i].Name; name.Local == "id" && strings.HasSuffix(name.Space, "relationships") {
			return n.attributes[i].Value
		}
	}
	return ""
}

func (n *node) value(names ...string) string { return n.child(names...).attribute("val") }

// isOn reads a switch, which is on unless its value says otherwise.
func (n *node) isOn() bool { return n != nil && n.value() != "0" && n.value() != "false" }

func (n *node) words() string {
	if n == nil {
		return ""
	}
	return string(n.text)
}

// relations returns where a part's ids lead.
func (w *writer) relations(part string) map[string]string {
	targets := map[string]string{}
	for relation := range w.open(path.Dir(part) + "/_rels/" + path.Base(part) + ".rels").each("Relationship") {
		target := relation.attribute("Target")
		if inside, absolute := strings.CutPrefix(target, "/"); absolute {
			target = inside
		} else if relation.attribute("TargetMode") != "External" {
			target = path.Join(path.Dir(part), target)
		}
		targets[relation.attribute("Id")] = target
	}
	return targets
}
