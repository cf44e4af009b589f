package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"spyglass/agent"
	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/internal/egress"
	"spyglass/internal/files"
	"spyglass/internal/jobs"
	"spyglass/internal/logging"
	"spyglass/internal/metrics"
	"spyglass/internal/secret"
	"spyglass/login"
	"spyglass/mcp"
	"spyglass/openapi"
	"spyglass/views"
)

// parts is a whole Spyglass in this process. It opens no port: see [server].
type parts struct {
	secrets  secret.Vault
	settings *config.Config
	stream   *activity.Stream
	metrics  *metrics.Metrics
	api      *api.Server
	access   api.Access
	runs     *agent.Runs
	// database is the SQLite file.
	database string
	guard    *egress.Guard
	// client exists before the API does, for the parts that both serve it and call it.
	client *openapi.Client
	jobs   *jobs.DB
	// drain is how long running jobs may take to finish at a stop.
	drain time.Duration

	// onListen is told the API's port, if one is opened.
	onListen []func(port int)
	// onClose runs from last to first.
	onClose []func()
}

// assemble wires the parts, and logs to console, which may be nil. Nothing slow may start here:
// the browser, the database and the WebAssembly engines wait for their first use.
func assemble(settings *config.Config, stream *activity.Stream, console io.Writer, adjust ...func(*parts)) (*parts, error) {
	if err := datadir.Prepare(settings.DataDir); err != nil {
		return nil, err
	}
	p := &parts{settings: settings, stream: stream, access: accessRules(settings), database: filepath.Join(settings.DataDir, "spyglass.db")}
	for _, change := range adjust {
		change(p)
	}
	p.client = openapi.NewClient(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.api.ServeHTTP(w, r) }))
	p.metrics = metrics.New(p.stream)
	logDir := filepath.Join(settings.DataDir, "logs")
	p.onClose = append(p.onClose, logging.Start(p.stream, logging.Options{
		Console: console, ConsoleLevel: settings.Log.Level,
		Dir: logDir, FileLevel: settings.Log.FileLevel,
		Unmasked: !settings.Log.RedactSecrets,
	}))

	options := api.Options{Version: currentVersion(), DataDir: settings.DataDir, LogDir: logDir, Stream: p.stream, Access: p.access}
	options.Logins = login.NewStore(settings.Security.LoginsDir)
	options.Files = files.Roots{Folders: settings.Security.AllowedFileRoots, Logins: settings.Security.LoginsDir}
	// Each step builds a part, and puts it in the options. Later steps may use earlier parts.
	for _, wire := range []func(*api.Options) error{
		p.wireGuard,
		p.wireBrowser,
		p.wireWeb,
		p.wireJobs,
		p.wireScripts,
		p.wireRuns,
		p.wireBatches,
		p.wireSchedules,
	} {
		if err := wire(&options); err != nil {
			p.close()
			return nil, err
		}
	}

	p.api = api.New(options)
	p.api.Handle("/mcp", mcp.NewHandler(p.client, mcpOptions(settings, p.stream), mcp.Limits{
		MaxBodyBytes: settings.HTTP.MaxBodyBytes, MaxSessions: settings.HTTP.MaxMCPSessions,
	}))
	p.api.Handle("/metrics", p.metrics)
	dashboard := views.New(p.client)
	p.onClose = append(p.onClose, dashboard.Close)
	p.api.Handle("/", dashboard)
	p.api.Handle("/ui/*", dashboard)
	return p, nil
}

func (p *parts) close() {
	p.stopJobs()
	for _, closePart := range slices.Backward(p.onClose) {
		closePart()
	}
}

func mcpOptions(settings *config.Config, stream *activity.Stream) mcp.Options {
	return mcp.Options{Version: currentVersion(), Toolsets: settings.Toolsets, Wait: settings.MCPWait, Stream: stream}
}

func chooseToolsets(wanted []string) ([]string, error) {
	toolsets, err := mcp.Narrow(api.Toolsets(), wanted)
	if err != nil {
		return nil, fmt.Errorf("SPYGLASS_TOOLSETS %w", err)
	}
	return toolsets, nil
}
