package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/openapi"
	"spyglass/script/binding"
)

// operation is everything about a capability but its types and its handler.
type operation struct {
	id, method, path string
	// group is the toolset. Without one, the operation is not a tool.
	group       string
	description string

	readOnly    bool
	destructive bool
	// delegable lets runs and scripts call it, in their own session.
	delegable bool
	// scriptable lets scripts call it, in their own session, though runs may not.
	scriptable bool
	// cleansUp lets the server call it on a run's or a script's session, though it isn't delegable.
	cleansUp bool
	// structured gives MCP clients the JSON too.
	structured bool
	// slow lets an MCP client wait for it in several calls.
	slow openapi.Slowness
	// unoffered arguments are for programs. They work, but the tool's schema leaves them out.
	unoffered []string

	// redact says what the log hides of a call. Unless it is set, all but the target is hidden,
	// or for a readOnly operation, which types nothing, only known secrets.
	redact activity.Redaction
	// masksSecrets hides the secrets file's values in the reply, where no session does so.
	masksSecrets bool
	// quotes says which page research may cite the reply's text for.
	quotes openapi.Quotes
	// script makes it a method of a script's browser object, at the next `make generate`.
	script binding.Method
	// step says what a call is to a recording, where [operation.stepKind] would guess wrong.
	step steplog.Kind
	// setsField marks an action that gives a field a value. A repair may not put one in the place of a job's final click.
	setsField bool

	// upload lets its body be a file.
	upload *fileBody
	// alsoProduces lists the media types that an [either] reply may have, beside JSON and text.
	alsoProduces []string
	// produces lists the media types of a [rawReply].
	produces []string
	// endless operations last until their caller hangs up or the server stops. Event streams always do.
	endless bool
	// unlogged keeps it off the activity stream: it reads that stream, or is polled.
	unlogged bool
	// off takes it out of the specification and the tools. Its route answers with this error.
	off error
}

func (op operation) openTo(caller openapi.Caller) bool {
	return !caller.Confined() || op.delegable || op.cleansUp || (op.scriptable && caller.Kind == openapi.ByScript)
}

// stepKind goes by what a script can do. A change to the session that no script can make must not drop out of a recording unseen.
func (op operation) stepKind() steplog.Kind {
	switch {
	case op.step != "":
		return op.step
	case op.readOnly && op.script.Returns != "":
		return steplog.Read
	case op.readOnly:
		return steplog.Unlisted
	case op.script.Name != "":
		return steplog.Action
	}
	return steplog.Unreplayable
}

// declare hands the traits that the specification leaves out to the parts that act on them.
func (s *Server) declare(op operation) {
	if op.redact == activity.Undeclared && op.readOnly {
		op.redact = activity.Plain
	}
	s.options.Stream.Declare(op.id, op.redact)
	s.declareEffect(op)
	if local := (openapi.LocalTraits{Binary: op.produces != nil, Quotes: op.quotes}); local != (openapi.LocalTraits{}) {
		s.localTraits[op.id] = local
	}
	if op.script.Name != "" {
		s.bindings = append(s.bindings, binding.Binding{Method: op.script, Operation: op.id, Scriptable: op.scriptable})
	}
}

// register adds an operation. In is a huma input struct. Out is a struct that embeds [reply], or a [rawReply].
func register[In any, Out replier](s *Server, op operation, handler func(context.Context, *In) (Out, error)) {
	mustBeVisible(op.id, reflect.TypeFor[In]())
	mustBeVisible(op.id, reflect.TypeFor[Out]())
	op.endless = op.endless || slices.Contains(op.produces, eventStream)
	if op.off != nil {
		s.off[op.id] = problemFor(op.off)
	}
	s.declare(op)

	huma.Register(s.huma, s.describe(op, reflect.TypeFor[In](), reflect.TypeFor[Out]()), func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		c := callFrom(ctx)
		if c.dryRun {
			return c.respond(reply{Text: "The arguments are valid. Nothing was run."}, nil), nil
		}
		out, err := handler(ctx, in)
		if op.masksSecrets && s.options.Secrets != nil {
			s.options.Secrets.Apply(&out)
			if code := fault.CodeOf(err); code != fault.Internal {
				err = fault.New(code, "%s", s.options.Secrets.Text(err.Error()))
			}
		}
		return c.respond(out, err), nil
	})
}

func (s *Server) describe(op operation, in, out reflect.Type) huma.Operation {
	// An unnamed body is named for its operation, so that generated clients outlive a Go type's renaming.
	schemas := s.huma.OpenAPI().Components.Schemas
	var body *huma.RequestBody
	if field, ok := in.FieldByName("Body"); ok {
		body = &huma.RequestBody{Content: map[string]*huma.MediaType{
			"application/json": {Schema: huma.SchemaFromField(schemas, field, camelCase(op.id)+"Arguments")},
		}}
	}
	if op.upload != nil {
		addBinary(body.Content, op.upload.mediaTypes)
	}
	content := map[string]*huma.MediaType{}
	addBinary(content, op.produces)
	if out != reflect.TypeFor[rawReply]() {
		content["application/json"] = &huma.MediaType{Schema: schemas.Schema(out, true, camelCase(op.id)+"Reply")}
		content["text/plain"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	addBinary(content, op.alsoProduces)
	return huma.Operation{
		OperationID: op.id,
		Method:      op.method,
		Path:        op.path,
		Description: op.description,
		Tags:        []string{cmp.Or(op.group, serverTag)},
		Hidden:      op.off != nil && !s.describeAll,
		RequestBody: body,
		Responses:   map[string]*huma.Response{"200": {Description: http.StatusText(http.StatusOK), Content: content}},
		Extensions: map[string]any{openapi.TraitsKey: openapi.Traits{
			Group: op.group, ReadOnly: op.readOnly, Destructive: op.destructive, Delegable: op.delegable, Structured: op.structured,
			Unoffered: op.unoffered, Slow: op.slow,
		}},
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) { s.serve(&op, ctx, next) }},
		// The body is read, within its limits, before huma sees it.
		MaxBodyBytes:    -1,
		BodyReadTimeout: -1,
	}
}

func addBinary(content map[string]*huma.MediaType, mediaTypes []string) {
	for _, mediaType := range mediaTypes {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
}

// allowEmptyBodies corrects huma, which calls a body required even when none of its fields is.
func (s *Server) allowEmptyBodies() {
	specification := s.huma.OpenAPI()
	specification.OnAddOperation = append(specification.OnAddOperation, func(_ *huma.OpenAPI, op *huma.Operation) {
		if body := bodySchema(specification.Components.Schemas, op); body != nil {
			op.RequestBody.Required = len(body.Required) > 0
		}
	})
}

func bodySchema(registry huma.Registry, op *huma.Operation) *huma.Schema {
	if op.RequestBody == nil || op.RequestBody.Content["application/json"] == nil {
		return nil
	}
	schema := op.RequestBody.Content["application/json"].Schema
	if schema.Ref != "" {
		return registry.SchemaFromRef(schema.Ref)
	}
	return schema
}

// mustBeVisible panics at start-up on an embedded struct that huma would silently leave out.
func mustBeVisible(id string, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		if field.Anonymous && !field.IsExported() && field.Type != reflect.TypeFor[reply]() && field.Type != reflect.TypeFor[either]() {
			panic(fmt.Sprintf("%s: huma skips the unexported embedded struct %s; give it an exported name", id, field.Name))
		}
		if field.Anonymous || field.Name == "Body" {
			mustBeVisible(id, field.Type)
		}
	}
}
