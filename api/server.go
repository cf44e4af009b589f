// Package api defines each capability once, as a REST operation. MCP, the
// command line, the dashboard, runs and scripts are all its clients.
package api

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/danielgtaylor/huma/v2/validation"
	"github.com/go-chi/chi/v5"

	"spyglass/agent"
	"spyglass/browser"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/internal/files"
	"spyglass/internal/readable"
	"spyglass/internal/repair"
	"spyglass/internal/secret"
	"spyglass/internal/web"
	"spyglass/login"
	"spyglass/openapi"
	"spyglass/schedule"
	"spyglass/script"
	"spyglass/script/binding"
)

// Options are the operations' dependencies.
type Options struct {
	Version string
	Stream  *activity.Stream
	Access  Access
	// Browser is nil when it is disabled.
	Browser   *browser.Browser
	AllowEval bool
	// Secrets hides the secrets file's values in what comes from the web without a session.
	Secrets *secret.Mask
	Files   files.Roots
	Scripts *script.Library
	Logins  *login.Store
	// Runs is nil when there is no model for them.
	Runs *agent.Runs
	Web  *web.Client
	HTML *readable.HTMLReader
	PDFs *readable.PDFReader
	// DataDir holds downloads/ and files/.
	DataDir   string
	Batches   *script.Batches
	Schedules *schedule.Schedules
	// LogDir holds the log's files.
	LogDir string
}

// registerAll also runs with empty Options, for [Specification]: a registration
// may use its part only inside the handler, and says with operation.off when it has none.
func (s *Server) registerAll() {
	s.registerBrowser()
	s.registerStatus()
	s.registerClients()
	s.registerRuns()
	s.registerWeb()
	s.registerFiles()
	s.registerScripts()
	s.registerBatches()
	s.registerLogins()
	s.registerSchedules()
	s.registerEvents()
	s.registerActivity()
	s.registerLog()
}

// Server is the whole HTTP interface.
type Server struct {
	options Options
	router  *chi.Mux
	huma    huma.API
	client  *openapi.Client
	// network is the router behind the checks that calls from outside must pass.
	network http.Handler
	// describeAll keeps the operations that are off in the specification.
	describeAll bool

	// steps are the operations that a batch may call.
	steps map[string]operation
	// bindings are the operations that are methods in a script, in the order of their registration.
	bindings []binding.Binding
	// effects say what each call that a script can make does.
	effects repair.Effects
	// localTraits are those of the operations that have any.
	localTraits map[string]openapi.LocalTraits
	// off has the reason for each operation that a setting has turned off.
	off map[string]*problem

	lastCall atomic.Uint64
	clients  clientList
	stopping context.Context
	stop     context.CancelFunc
}

// New registers every operation.
func New(options Options) *Server {
	s := newServer(options)
	s.registerAll()
	s.routeSpecification()
	return s
}

func newServer(options Options) *Server {
	configureHuma()
	s := &Server{
		options: options, router: chi.NewRouter(),
		steps: map[string]operation{}, localTraits: map[string]openapi.LocalTraits{}, off: map[string]*problem{},
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.huma = humachi.New(s.router, huma.Config{
		OpenAPI:                      newSpecification(),
		Formats:                      huma.DefaultFormats,
		RejectUnknownQueryParameters: true,
	})
	s.allowEmptyBodies()
	s.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		writeError(w, fault.New(fault.NotFound, "there is nothing at %.200q. /docs lists the routes.", r.URL.Path))
	})
	s.router.MethodNotAllowed(s.wrongMethod)
	s.network = s.guard(s.router)
	s.client = openapi.NewClient(s)
	return s
}

// configureHuma sets what huma keeps in package variables.
var configureHuma = sync.OnceFunc(func() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, _ ...error) huma.StatusError {
		return newProblem(status, fault.InvalidArgument, message)
	}
	huma.NewErrorWithContext = invalidRequest
	validation.MsgExpectedMaximumNumber = "expected number <= %.10g" // Its own form writes 2e+06.
})

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !openapi.InProcess(r.Context()) {
		s.network.ServeHTTP(w, r)
		return
	}
	// A nested call would otherwise inherit the outer call's routing state from chi.
	s.router.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), chi.RouteCtxKey, nil)))
}

// Client calls the operations in process.
func (s *Server) Client() *openapi.Client { return s.client }

// Handle serves a route that is not an operation, behind the same checks. The pattern is chi's.
func (s *Server) Handle(pattern string, handler http.Handler) {
	s.router.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), eventStream) {
			ctx, done := s.untilStop(r.Context())
			defer done()
			r = r.WithContext(ctx)
		}
		handler.ServeHTTP(w, r)
	})
}

func (s *Server) untilStop(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(s.stopping, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}

// EndStreams ends the requests that would otherwise go on for ever, so that the HTTP server can stop.
func (s *Server) EndStreams() { s.stop() }
