package site

import (
	"fmt"
	"strings"
)

const shopLayout = `<!doctype html><html lang="en"><meta charset="utf-8"><title>%s</title>
<style>body{font:16px sans-serif;margin:0 24px}.links{display:flex;gap:14px;list-style:none;padding:0}</style>
<script>const say = text => document.getElementById('out').textContent = text</script>
<header><nav aria-label="Sections"><ul class="links">%s</ul></nav></header>
<main><h1>Hardware shop</h1><p>Orders placed before noon leave the warehouse on the same working day.</p>
%s<p id="out" role="status"></p></main>
<footer><ul class="links">%s</ul><p>Prices include tax.</p></footer></html>`

// Shop wraps a body in the header and footer that any real page has. Its say(text) writes to a status line.
func Shop(title, body string) string {
	return fmt.Sprintf(shopLayout, title,
		links("Garden Kitchen Lighting Outdoor Paint Plumbing Storage Textiles Timber Tools"), body,
		links("About Careers Press Suppliers Returns Warranty Stores Accessibility Privacy Terms"))
}

func links(names string) string {
	var list strings.Builder
	for name := range strings.FieldsSeq(names) {
		fmt.Fprintf(&list, `<li><a href="/section/%s">%s</a></li>`, strings.ToLower(name), name)
	}
	return list.String()
}
