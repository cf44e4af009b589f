package browser

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"spyglass/browser/selector"
	"spyglass/internal/fault"
)

var attributeSuffix = regexp.MustCompile(`@([a-zA-Z_][\w:.-]*)$`)

// wanted is one field of a record, as the page's script takes it.
type wanted struct {
	Name string `json:"name"`
	List bool   `json:"list"`
	// Selector is nil for the record's own element.
	Selector  selector.Selector `json:"selector"`
	Attribute string            `json:"attribute"`
}

// Record maps a field's name to its text, to a list of texts, or to nil when nothing matched.
type Record map[string]any

func parseFields(fields map[string]string) (list []wanted, err error) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var w wanted
		w.Name, w.List = strings.CutSuffix(key, "[]")
		source := strings.TrimSpace(fields[key])
		if at := attributeSuffix.FindStringSubmatchIndex(source); at != nil && !strings.HasPrefix(source, "text=") {
			source, w.Attribute = strings.TrimSpace(source[:at[0]]), source[at[2]:at[3]]
		}
		if source != "" && source != "." && source != ":scope" {
			if w.Selector, err = selector.Parse(source); err != nil {
				return nil, err
			}
		}
		list = append(list, w)
	}
	if len(list) == 0 {
		return nil, fault.New(fault.InvalidArgument, `Give at least one field, such as {"title": "h1", "links[]": "a@href"}.`)
	}
	return list, nil
}

// Extract reads fields by their selectors: one record for the page or, with each, one for every visible match of that.
func (h Handle) Extract(ctx context.Context, fields map[string]string, each string) ([]Record, error) {
	list, err := parseFields(fields)
	if err != nil {
		return nil, err
	}
	var rows selector.Selector
	if each != "" {
		if rows, err = selector.Parse(each); err != nil {
			return nil, err
		}
	}
	return read(ctx, h, func(ctx context.Context, t *tab) ([]Record, error) {
		records, err := t.extract(ctx, list, rows)
		if err != nil || (len(records) > 0 && (rows != nil || !records[0].lacksAny())) {
			return records, err
		}
		// What is missing may be in a closed shadow root, which only a walk finds.
		if _, err := t.readView(ctx); err != nil {
			return nil, err
		}
		return t.extract(ctx, list, rows)
	})
}

func (t *tab) extract(ctx context.Context, list []wanted, rows selector.Selector) ([]Record, error) {
	records := []Record{}
	err := t.everyDocument(ctx, func(d *document) error {
		var here []Record
		if err := d.callWithin(ctx, walkTimeout, &here, "extract", list, rows); err != nil {
			return err
		}
		if rows != nil || len(records) == 0 {
			records = append(records, here...)
		} else {
			records[0].merge(here[0])
		}
		return nil
	})
	return records, err
}

func (r Record) merge(other Record) {
	for name, value := range other {
		own, isList := r[name].([]any)
		if more, _ := value.([]any); isList {
			r[name] = append(own, more...)
		} else if r[name] == nil {
			r[name] = value
		}
	}
}

func (r Record) lacksAny() bool {
	for _, value := range r {
		if list, isList := value.([]any); value == nil || (isList && len(list) == 0) {
			return true
		}
	}
	return false
}
