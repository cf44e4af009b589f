package snapshot

import "slices"

const (
	bullet        = "* "
	longestJoined = 400
)

// modalFirst puts an open modal at the top, where a reader then starts.
func modalFirst(lines []line) []line {
	if !slices.ContainsFunc(lines, func(l line) bool { return l.modal }) {
		return lines
	}
	var modal, behind []line
	for _, l := range lines {
		l.isScrolledTo = false
		if l.modal {
			modal = append(modal, l)
		} else {
			behind = append(behind, l)
		}
	}
	return slices.Concat(modal, []line{{body: "behind the dialog:"}}, behind)
}

// joinLinks puts a menu's links on one line, which saves two tokens a link.
func joinLinks(lines []line) []line {
	joined := lines[:0]
	for _, l := range lines {
		if l.linksOnly && l.marker == bullet {
			l.marker = ""
		}
		if n := len(joined); n > 0 && l.linksOnly && l.marker == "" && !l.isScrolledTo {
			if last := &joined[n-1]; last.linksOnly && last.region == l.region && last.indent == l.indent && len(last.body)+len(l.body) < longestJoined {
				last.body += " " + l.body
				continue
			}
		}
		joined = append(joined, l)
	}
	return joined
}
