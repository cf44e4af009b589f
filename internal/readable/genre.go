package readable

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxDescriptionBytes = 10_000

// genre is what a page says that it is.
type genre int

const (
	unknownGenre genre = iota
	article
	product
)

var (
	articleSchema = regexp.MustCompile(`"(NewsArticle|BlogPosting)"`)
	productSchema = regexp.MustCompile(`"@type"\s*:\s*"Product(Group)?"`)
)

// declaredGenre reads what the page tells social networks and search engines.
func declaredGenre(root *html.Node) genre {
	var isArticle, isProduct, isList bool
	products := 0
	for node := range root.Descendants() {
		switch {
		case node.DataAtom == atom.Meta && cmp.Or(attr(node, "property"), attr(node, "name")) == "og:type":
			declared := strings.ToLower(attr(node, "content"))
			isArticle, isProduct = isArticle || declared == "article", isProduct || declared == "product" || declared == "og:product" || declared == "product.item"
		case node.DataAtom == atom.Script && attr(node, "type") == "application/ld+json" && node.FirstChild != nil:
			data := node.FirstChild.Data
			isArticle, isList = isArticle || articleSchema.MatchString(data), isList || strings.Contains(data, `"ItemList"`) || strings.Contains(data, `"CollectionPage"`)
			if strings.Contains(data, `"itemReviewed"`) && !strings.Contains(data, `"offers"`) { // It is a review, not a shop.
				continue
			}
			// One product may have many variants.
			if count := len(productSchema.FindAllString(data, 10)); strings.Contains(data, `"ProductGroup"`) {
				products++
			} else {
				products += count
			}
		case strings.HasSuffix(attr(node, "itemtype"), "schema.org/Product"):
			products++
		}
	}
	switch {
	case isArticle:
		return article
	case isProduct || products > 0 && products <= 3 && !isList:
		return product
	}
	return unknownGenre
}

// describedProduct returns the description that a page gives search engines of its product, as plain text.
func describedProduct(root *html.Node) (description string) {
	for node := range root.Descendants() {
		if node.DataAtom != atom.Script || attr(node, "type") != "application/ld+json" || node.FirstChild == nil {
			continue
		}
		for _, path := range []string{`[@this].#(\@type%"Product*")`, `#(\@type%"Product*")`, `\@graph.#(\@type%"Product*")`} {
			description = cmp.Or(description, gjson.Get(node.FirstChild.Data, path+".description").Str)
		}
	}
	markup, err := html.Parse(strings.NewReader(html.UnescapeString(description[:min(len(description), maxDescriptionBytes)])))
	if err != nil {
		return ""
	}
	var pieces []string
	for node := range markup.Descendants() {
		if isWords(node) && !is(node.Parent, atom.Script, atom.Style) {
			pieces = append(pieces, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(pieces, " ")
}

// addDescription adds a product's description to a page that lacks most of its words, as one does that draws it with a script.
func addDescription(content *html.Node, description string) {
	present := map[string]bool{}
	for node := range content.Descendants() {
		if isWords(node) {
			for word := range strings.FieldsSeq(node.Data) {
				present[word] = true
			}
		}
	}
	wanted := strings.Fields(description)
	if count := len(wanted); 2*len(slices.DeleteFunc(wanted, func(word string) bool { return present[word] })) > count {
		content.AppendChild(element(atom.P, textNode(description)))
	}
}
