package openapi

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
)

const (
	sessionArgument = "session"
	defaultSession  = "default"
)

// operation knows where in a request each of its flat arguments goes.
type operation struct {
	name, method, path string
	input              *schema
	// parameters are the arguments in the path and the query. The rest are the body's.
	parameters map[string]parameter
	hasBody    bool
}

func (o *operation) request(ctx context.Context, baseURL string, arguments map[string]any) (*http.Request, error) {
	fields, err := o.accept(arguments)
	if err != nil {
		return nil, err
	}
	path, query := o.path, url.Values{}
	for name, p := range o.parameters {
		texts, err := p.texts(fields[name])
		if err != nil {
			return nil, err
		}
		delete(fields, name)
		if p.In == "query" {
			query[name] = texts
			continue
		}
		segment := strings.Join(texts, ",")
		if name == sessionArgument {
			segment = cmp.Or(segment, CallerFrom(ctx).Session, defaultSession)
		}
		if segment == "" {
			return nil, invalidArgument("%s is required.", name)
		}
		path = strings.Replace(path, "{"+name+"}", url.PathEscape(segment), 1)
	}
	if encoded := query.Encode(); encoded != "" {
		path += "?" + encoded
	}

	var body bytes.Buffer
	if o.hasBody {
		if err := exactjson.NewEncoder(&body).Encode(fields); err != nil {
			return nil, invalidArgument("the arguments can't be written as JSON: %v.", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, o.method, baseURL+path, &body)
	if err != nil {
		return nil, invalidArgument("the arguments make no valid request: %v.", err)
	}
	if o.hasBody {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

// accept returns the arguments with their proper types, and without the absent ones.
func (o *operation) accept(arguments map[string]any) (map[string]any, error) {
	fields := make(map[string]any, len(arguments))
	var unknown []string
	for name, value := range arguments {
		property, known := o.input.Properties[name]
		switch {
		case value == nil:
		case known:
			fields[name] = property.coerce(value)
		default:
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return fields, nil
	}
	slices.Sort(unknown)
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(o.input.Properties)), ", "), "none")
	return nil, invalidArgument("%s has no argument %.100q. Its arguments are: %s.", o.name, unknown[0], known)
}

// texts spells a value for a URL.
func (p parameter) texts(value any) ([]string, error) {
	if value == nil {
		return nil, nil
	}
	items, isList := value.([]any)
	if !isList || p.Schema == nil || p.Schema.Type != "array" {
		items = []any{value}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = scalarText(item); !ok {
			return nil, invalidArgument("%s takes a plain value, not a list or an object.", p.Name)
		}
	}
	if p.Explode != nil && !*p.Explode {
		return []string{strings.Join(texts, ",")}, nil
	}
	return texts, nil
}
