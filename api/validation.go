package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"
	"github.com/tidwall/gjson"

	"spyglass/internal/fault"
)

const (
	maxComplaints = 5
	maxListItems  = 20_000
)

// checkListItems bounds the number of list items before huma validates them, as huma builds an error for every bad field of every item.
func checkListItems(registry huma.Registry, op *huma.Operation, body []byte) error {
	if len(body) <= maxListItems {
		return nil
	}
	if count := listItems(registry, bodySchema(registry, op), gjson.ParseBytes(body)); count > maxListItems {
		return fault.New(fault.TooLarge, "the request's lists have %d items, and no operation takes more than %d. Split it.", count, maxListItems)
	}
	return nil
}

// listItems counts only what the schema describes, so a script's own data may have lists of any length.
func listItems(registry huma.Registry, schema *huma.Schema, value gjson.Result) (count int) {
	if schema == nil {
		return 0
	}
	schema = cmp.Or(registry.SchemaFromRef(schema.Ref), schema)
	isList := schema.Items != nil && value.IsArray()
	if !isList && (schema.Properties == nil || !value.IsObject()) {
		return 0
	}
	for name, member := range value.ForEach {
		if isList {
			count += 1 + listItems(registry, schema.Items, member)
		} else {
			count += listItems(registry, schema.Properties[name.Str], member)
		}
	}
	return count
}

// invalidRequest words huma's complaints for a caller. Huma's own reply would echo the values, passwords included.
func invalidRequest(ctx huma.Context, status int, message string, errs ...error) huma.StatusError {
	c := callFrom(ctx.Context())
	var sentences []string
	for _, err := range errs[:min(len(errs), maxComplaints)] {
		sentences = append(sentences, c.complaint(ctx.Operation(), status, err))
	}
	slices.Sort(sentences)
	detail := strings.Join(slices.Compact(sentences), " ")
	c.problem = newProblem(status, fault.InvalidArgument, cmp.Or(detail, message))
	return c.problem
}

func (c *call) complaint(op *huma.Operation, status int, err error) string {
	detail, ok := errors.AsType[*huma.ErrorDetail](err)
	if !ok {
		return err.Error()
	}
	_, name, _ := strings.Cut(detail.Location, ".")
	var missing string
	if _, err := fmt.Sscanf(detail.Message, validation.MsgExpectedRequiredProperty, &missing); err == nil {
		return strings.TrimPrefix(name+"."+missing, ".") + " is required."
	}
	switch {
	case status == http.StatusBadRequest:
		return fmt.Sprintf(`the body is not valid JSON (%s). Send an object, such as {"name": "value"}.`, detail.Message) + c.op.upload.hint()
	case strings.HasSuffix(detail.Message, "parameter is missing"):
		return name + " is required."
	case detail.Message == validation.MsgUnexpectedProperty || detail.Message == "unknown query parameter":
		return fmt.Sprintf("%s has no argument %.100q. %s", op.OperationID, name, c.realArguments(op, detail.Location))
	default:
		return fmt.Sprintf("%.100s: %s.", cmp.Or(name, "the body"), detail.Message)
	}
}

// realArguments lists what could stand beside an unknown argument, such as body.fields[0].label.
func (c *call) realArguments(op *huma.Operation, location string) string {
	registry := c.server.huma.OpenAPI().Components.Schemas
	steps := strings.Split(location, ".")
	var names []string
	if steps[0] == "query" {
		for _, parameter := range op.Parameters {
			if parameter.In == "query" {
				names = append(names, parameter.Name)
			}
		}
		return "Its query takes: " + cmp.Or(strings.Join(names, ", "), "nothing") + "."
	}
	object := bodySchema(registry, op)
	for _, step := range steps[1 : len(steps)-1] {
		field, _, _ := strings.Cut(step, "[")
		if inner := object.Properties[field]; inner != nil {
			inner = cmp.Or(inner.Items, inner)
			object = cmp.Or(registry.SchemaFromRef(inner.Ref), inner)
		}
	}
	return "The fields there are: " + strings.Join(slices.Sorted(maps.Keys(object.Properties)), ", ") + "."
}
