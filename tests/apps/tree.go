//go:build linux

package apps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The peers' snapshots are all indented trees. They are reworded as ours, so that one reader finds a job's targets in all four.

var (
	treeLine = regexp.MustCompile(`^(\s*)(?:- '?|uid=(\S+) )([\w-]*)(?: ?"((?:[^"\\]|\\.)*)")?(.*)$`)
	treeRef  = regexp.MustCompile(`\bref=(\w+)`)
	// treeValue is an attribute, or what follows the attributes' brackets.
	treeValue = regexp.MustCompile(`\bvalue="(.*)$|(?:^|\]'?|^'): (.*)$`)
	treeBox   = regexp.MustCompile(`\bbox=(-?[\d.]+),(-?[\d.]+),([\d.]+),([\d.]+)`)

	textRoles = []string{"text", "statictext", "inlinetextbox", "linebreak"}
	cellRoles = []string{"cell", "gridcell", "columnheader", "rowheader", "layouttablecell"}
	// holderRoles take their names from all that they hold, which is no name to find them by.
	holderRoles = []string{"row", "layouttablerow", "rootwebarea", "table", "rowgroup", "list", "listitem", "tabpanel", "dialog"}
	fileButton  = regexp.MustCompile(`(?i)^choose file|no file chosen`)
)

const textRef = "text="

// element is a node of a peer's snapshot.
type element struct {
	role, name, value, ref string
	// box is x, y, width and height, if the snapshot has them.
	box      []string
	depth    int
	parent   *element
	children []*element
}

func parseTree(snapshot string) *element {
	root := &element{depth: -1}
	last := root
	for line := range strings.Lines(snapshot) {
		match := treeLine.FindStringSubmatch(strings.TrimRight(line, "\n"))
		if match == nil || match[3]+match[4] == "" {
			continue
		}
		e := &element{depth: len(match[1]), ref: match[2], role: strings.ToLower(cmp.Or(match[3], "text")), name: unquote(`"` + match[4] + `"`)}
		if ref := treeRef.FindStringSubmatch(match[5]); ref != nil {
			e.ref = ref[1]
		}
		if value := treeValue.FindStringSubmatch(match[5]); value != nil {
			attribute, _, _ := strings.Cut(value[1], `" `)
			e.value = unquote(strings.TrimSuffix(attribute, `"`) + value[2])
		}
		if box := treeBox.FindStringSubmatch(match[5]); box != nil {
			e.box = box[1:]
		}
		for e.parent = last; e.parent.depth >= e.depth; {
			e.parent = e.parent.parent
		}
		e.parent.children, last = append(e.parent.children, e), e
	}
	root.joinSplitRows()
	return root
}

// below lists the outermost descendants of a role.
func (e *element) below(role string) (found []*element) {
	for _, child := range e.children {
		if child.role == role {
			found = append(found, child)
		} else {
			found = append(found, child.below(role)...)
		}
	}
	return found
}

// joinSplitRows does what a reader would with a grid whose pinned columns are rows of their own.
func (e *element) joinSplitRows() {
	for _, grid := range append(e.below("grid"), e.below("treegrid")...) {
		byCount := map[int][]*element{}
		for _, group := range grid.below("rowgroup") {
			rows := group.below("row")
			for i, first := range byCount[len(rows)] {
				first.children, rows[i].children, rows[i].role, rows[i].name = append(first.children, rows[i].children...), nil, "generic", ""
			}
			if byCount[len(rows)] == nil {
				byCount[len(rows)] = rows
			}
		}
	}
}

func (e *element) text() string {
	texts := []string{e.value}
	if len(e.children) == 0 || slices.Contains(textRoles, e.role) {
		return strings.TrimSpace(e.name + " " + e.value)
	}
	for _, child := range e.children {
		texts = append(texts, child.text())
	}
	return strings.TrimSpace(strings.Join(texts, " "))
}

func (e *element) holds(role string) bool { return len(e.below(role)) > 0 }

// elements are all that a peer has shown, by the refs that they have in our words.
type elements struct {
	byRef map[string]*element
	refs  map[string]string
	// byText is set for a peer that can be told an element by its words.
	byText bool
}

func (all *elements) refOf(e *element) string {
	if all.refs == nil {
		all.refs, all.byRef = map[string]string{}, map[string]*element{}
	}
	ref := cmp.Or(all.refs[e.ref], "e"+strconv.Itoa(len(all.refs)+1))
	all.refs[e.ref], all.byRef[ref] = ref, e
	return ref
}

// reword gives a snapshot a line for each element and for each row. A text with no ref of its own has that of what holds it.
func (all *elements) reword(snapshot string) string {
	var text strings.Builder
	var lastWords string
	var write func(e *element, inRow bool)
	write = func(e *element, inRow bool) {
		isRow, end := e.isInnermostRow(), "\n"
		if inRow {
			end = " "
		}
		if isField := slices.Contains(fieldRoles, e.role); isField && e.name == "" && !inRow {
			text.WriteString(lastWords + " ") // It is known by those.
		} else if !isField && len(e.children) == 0 {
			lastWords = cmp.Or(e.text(), lastWords)
		}
		switch {
		case isRow:
			text.WriteString("\n")
		case inRow && slices.Contains(cellRoles, e.role):
			text.WriteString("| ")
			if len(e.children) == 0 || words(e.text()) == " " {
				text.WriteString(all.mention(e) + end)
			}
		case e.role != "inlinetextbox" && (e.role != "option" || e.ref != ""):
			text.WriteString(all.mention(e) + end)
		}
		if e.showsChildren() {
			for _, child := range e.children {
				write(child, inRow || isRow)
			}
		}
		if isRow {
			text.WriteString("|\n")
		}
	}
	write(parseTree(snapshot), false)
	return text.String()
}

// showsChildren is false for a field, whose text is its value, and for a disabled button.
func (e *element) showsChildren() bool {
	return !slices.Contains(fieldRoles, e.role) && (e.role != "button" || e.ref != "") || e.role == "combobox" || e.role == "listbox"
}

func (e *element) isInnermostRow() bool {
	return (e.role == "row" || e.role == "layouttablerow") && !e.holds("row")
}

func (all *elements) mention(e *element) string {
	role, name, value, holder := strings.ReplaceAll(e.role, "-", ""), e.name, e.value, e
	switch {
	case slices.Contains(fieldRoles, role):
		if role != "combobox" && role != "listbox" && len(e.children) > 0 {
			value = e.text()
		}
	case role == "button" && (fileButton.MatchString(name) || fileButton.MatchString(value)):
		role = "file"
	case role == "rowgroup" && e.holds("gridcell") && !e.holds("columnheader"):
		role, holder = "scrollable", e.below("gridcell")[0]
	case slices.Contains(holderRoles, role) && len(e.children) > 0:
		return ""
	case name == "" && slices.Contains([]string{"link", "button", "menuitem", "option", "tab"}, role):
		name, value = e.text(), ""
	case name == "":
		name, value = value, ""
	}
	if role == "button" && e.ref == "" {
		return name // It is disabled, and a later look will have its ref.
	}
	for holder != nil && holder.ref == "" {
		holder = holder.parent
	}
	if all.byText && holder != e && name != "" && (holder == nil || words(holder.name) != words(name) && words(holder.text()) != words(name)) {
		holder = &element{role: role, name: name, ref: textRef + name, parent: e}
	}
	if name == "" && !slices.Contains(fieldRoles, role) && !slices.Contains([]string{"checkbox", "radio", "file", "scrollable"}, role) || holder == nil {
		return name
	}
	if holder != e && holder.parent != e && (holder.parent == nil || holder.parent.parent == nil) {
		return name // That would be the whole page.
	}
	mention := fmt.Sprintf("%s %q %s", role, name, all.refOf(holder))
	if value != "" {
		mention += fmt.Sprintf(" = %q", value)
	}
	return mention
}
