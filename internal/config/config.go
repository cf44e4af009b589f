// Package config defines every setting once. The flags, the variables, the
// settings file, the help and the documentation all come from [Config].
package config

import (
	"log/slog"
	"time"
)

// Config holds every setting. A field's tags are described at [Setting].
type Config struct {
	General  `section:""`
	HTTP     HTTP     `section:"http"`
	Security Security `section:"security"`
	Browser  Browser  `section:"browser"`
	Web      Web      `section:"web"`
	Log      Log      `section:"log"`
	Agent    Agent    `section:"agent"`
	Script   Script   `section:"script"`

	given []string
}

// General is what belongs to no one part.
type General struct {
	DataDir  string   `name:"DATA_DIR" default:"~/.spyglass" is:"path" help:"The folder for the profile, downloads, files, scripts, logs and database. Only its owner can read it."`
	Toolsets []string `name:"TOOLSETS" default:"all" help:"The groups of tools that MCP offers."`

	MCPWait     time.Duration `name:"MCP_WAIT_SECONDS" default:"50" min:"0" help:"After this, a script or a handoff tells an MCP client that it is still running, and goes on. 0 replies only at its end."`
	DatabaseURL string        `name:"DATABASE_URL" is:"secret" shown:"SQLite in DATA_DIR" help:"A postgres:// address shares the queue and the runs between machines."`
}

// HTTP is where the server listens, and how much it takes.
type HTTP struct {
	Host           string `name:"HTTP_HOST" default:"127.0.0.1" help:"The address to listen on. Beyond loopback every caller needs the token, and an AUTH_TOKEN must have 32 characters or more."`
	Port           int    `name:"HTTP_PORT" default:"8931" min:"0" max:"65535" help:"The port for REST, MCP, the dashboard and metrics. 0 picks a free one."`
	MaxBodyBytes   int    `name:"HTTP_MAX_BODY_BYTES" default:"2000000" help:"The largest request body. A larger one gets 413."`
	MaxConcurrent  int    `name:"HTTP_MAX_CONCURRENT" default:"256" help:"Requests in progress at once. One more gets 429."`
	MaxMCPSessions int    `name:"HTTP_MAX_MCP_SESSIONS" default:"256" help:"MCP sessions over HTTP. One more ends the one that has been idle longest."`
}

// Security is who may call, and what a call may reach.
type Security struct {
	AuthToken            string   `name:"AUTH_TOKEN" is:"secret" shown:"made at the first start" help:"The bearer token. Once you set one, everything but /healthz needs it, from your own user too."`
	AllowUnauthenticated bool     `name:"ALLOW_UNAUTHENTICATED" default:"false" help:"Let in whoever can reach the port, other users and machines too, unless AUTH_TOKEN is set."`
	AllowedHosts         []string `name:"ALLOWED_HOSTS" help:"Names that the server answers to, besides loopback and HTTP_HOST."`
	AllowedOrigins       []string `name:"ALLOWED_ORIGINS" help:"Web origins that may call the server besides its own, such as https://app.example.com."`
	AllowPrivateNetwork  bool     `name:"ALLOW_PRIVATE_NETWORK" default:"false" is:"policy" help:"Let pages and web tools reach loopback and the LAN. Link-local and metadata addresses and Spyglass's own ports stay closed."`
	AllowLoopback        bool     `name:"ALLOW_LOOPBACK" default:"false" is:"policy" help:"Let them reach this machine, and not the LAN."`
	AllowedDomains       []string `name:"ALLOWED_DOMAINS" is:"policy" shown:"any" help:"The only domains that may be reached, such as example.com or *.example.org."`
	BlockedDomains       []string `name:"BLOCKED_DOMAINS" is:"policy" help:"Domains that may not be reached, even if allowed."`
	AllowedFileRoots     []string `name:"ALLOWED_FILE_ROOTS" default:"DATA_DIR/files,DATA_DIR/downloads" is:"path,policy" help:"The folders that uploads come from and saved files go to."`
	AllowEval            bool     `name:"ALLOW_EVAL" default:"true" is:"policy" help:"Let callers, scripts and sub-agents run JavaScript in pages."`
	LoginsDir            string   `name:"LOGINS_DIR" default:"DATA_DIR/logins" is:"path" help:"The folder of saved logins."`
	SecretsFile          string   `name:"SECRETS_FILE" is:"path,policy" help:"A JSON file of values that {{secret:NAME}} fills in on their own domains."`
}

// Browser is which browser runs, and how.
type Browser struct {
	Mode               string        `name:"BROWSER_MODE" default:"managed" oneof:"managed,launch,connect,disabled" is:"policy" help:"managed finds a browser; launch runs exactly BROWSER_EXECUTABLE; connect attaches to BROWSER_URL; disabled keeps only search and fetch."`
	Executable         string        `name:"BROWSER_EXECUTABLE" shown:"found on the machine" help:"Chromium, Chrome, Edge or Brave."`
	UserDataDir        string        `name:"BROWSER_USER_DATA_DIR" default:"DATA_DIR/profile" is:"path" help:"The profile of the default session."`
	URL                string        `name:"BROWSER_URL" is:"credentials" help:"The http or ws address of a running browser, for connect mode."`
	Headless           bool          `name:"BROWSER_HEADLESS" default:"true" help:"false shows the default session's window."`
	Sandbox            bool          `name:"BROWSER_SANDBOX" shown:"true, except as root" help:"Run Chromium's own sandbox."`
	Stealth            bool          `name:"BROWSER_STEALTH" default:"true" help:"Look like an ordinary Chrome to sites, in search and fetch too."`
	BlockTrackers      bool          `name:"BLOCK_TRACKERS" default:"true" help:"Block a short built-in list of third-party tracker hosts."`
	BlocklistFile      string        `name:"BLOCKLIST_FILE" is:"path" help:"More hosts to block, in hosts format."`
	Proxy              string        `name:"BROWSER_PROXY" is:"credentials,policy" help:"An upstream HTTP or SOCKS5 proxy for the browser and the web tools."`
	ActionTimeout      time.Duration `name:"ACTION_TIMEOUT_MS" default:"5000" help:"How long an action waits for its element."`
	NavigationTimeout  time.Duration `name:"NAVIGATION_TIMEOUT_MS" default:"30000" help:"How long a page may take to load."`
	MaxSessions        int           `name:"MAX_SESSIONS" default:"32" help:"Sessions open at once."`
	MaxTabs            int           `name:"MAX_TABS" default:"50" help:"Tabs in one session."`
	MaxDownloadBytes   int           `name:"MAX_DOWNLOAD_BYTES" default:"500000000" help:"The largest file that a page may download."`
	MaxActionDownloads int           `name:"MAX_ACTION_DOWNLOADS" default:"200" help:"Files that a page may download after one click, key or script. One that was only opened may download 5."`
	MaxPageMemoryMB    int           `name:"MAX_PAGE_MEMORY_MB" default:"2048" help:"The memory of a page's process. Past it, the tab is closed."`
	SessionIdle        time.Duration `name:"SESSION_IDLE_MS" default:"900000" help:"How long an unused named session is kept."`
}

// Web is search and fetch.
type Web struct {
	Timeout       time.Duration `name:"WEB_TIMEOUT_MS" default:"20000" help:"How long a fetch may take."`
	MaxBytes      int           `name:"WEB_MAX_BYTES" default:"20000000" help:"The most that is read of a reply, after decompression."`
	MaxRedirects  int           `name:"WEB_MAX_REDIRECTS" default:"10" min:"0" help:"Redirects that a fetch follows."`
	UserAgent     string        `name:"WEB_USER_AGENT" shown:"Chrome's" help:"The User-Agent of search and fetch."`
	SearchEngines []string      `name:"SEARCH_ENGINES" default:"duckduckgo,bing,mojeek" oneof:"duckduckgo,bing,mojeek,brave,searxng" help:"Tried in order. brave needs BRAVE_API_KEY, and searxng needs SEARXNG_URL."`
	BraveAPIKey   string        `name:"BRAVE_API_KEY" is:"secret" help:"The key for Brave's search API."`
	DuckDuckGoURL string        `name:"DUCKDUCKGO_URL" shown:"the public one" help:"DuckDuckGo's full search address."`
	BingURL       string        `name:"BING_URL" shown:"the public one" help:"Bing's full search address."`
	MojeekURL     string        `name:"MOJEEK_URL" shown:"the public one" help:"Mojeek's full search address."`
	BraveURL      string        `name:"BRAVE_URL" shown:"the public one" help:"Brave's full search address."`
	SearXNGURL    string        `name:"SEARXNG_URL" is:"credentials" help:"The full search address of a SearXNG instance."`
}

// Log is what gets written down.
type Log struct {
	Level         slog.Level `name:"LOG_LEVEL" default:"info" oneof:"debug,info,warn,error" help:"The least that is written to standard error: debug, info, warn or error."`
	FileLevel     slog.Level `name:"LOG_FILE_LEVEL" default:"debug" oneof:"debug,info,warn,error" help:"The same, for the file in DATA_DIR/logs."`
	RedactSecrets bool       `name:"LOG_REDACT_SECRETS" default:"true" help:"Mask passwords, cookies and credentials in the log."`
}

// Agent is the sub-agents and their model. The fields from Temperature to ExtraBody
// override the models file: empty leaves them to it, and "none" leaves them out of the request.
type Agent struct {
	ModelsFile      string        `name:"AGENT_MODELS_FILE" default:"DATA_DIR/models.json" is:"path" help:"The file that describes your models. none ignores it."`
	URL             string        `name:"AGENT_LLM_URL" is:"credentials" help:"An OpenAI-compatible base URL, or the full endpoint."`
	APIKey          string        `name:"AGENT_LLM_API_KEY" is:"secret" help:"The endpoint's key."`
	Model           string        `name:"AGENT_LLM_MODEL" help:"Without it: the file's first model that calls tools, else the first that the endpoint lists."`
	Temperature     string        `name:"AGENT_LLM_TEMPERATURE" help:"Overrides the file. none leaves it out of the request."`
	TopP            string        `name:"AGENT_LLM_TOP_P" help:"Overrides the file. none leaves it out of the request."`
	ReasoningEffort string        `name:"AGENT_LLM_REASONING_EFFORT" help:"Overrides the file. none leaves it out of the request."`
	Thinking        string        `name:"AGENT_LLM_THINKING" help:"true or false. Overrides the file. none leaves it out of the request."`
	Streaming       string        `name:"AGENT_LLM_STREAMING" help:"true or false. Overrides the file."`
	Vision          string        `name:"AGENT_LLM_VISION" help:"true gives the model screenshots. Overrides the file."`
	Small           string        `name:"AGENT_LLM_SMALL" help:"true gives the model fewer tools and more guidance. Unset, a size of up to 9B in its name does."`
	MaxTokensField  string        `name:"AGENT_LLM_MAX_TOKENS_FIELD" help:"The request field for the output limit. none leaves it out."`
	ExtraBody       string        `name:"AGENT_LLM_EXTRA_BODY" is:"json" help:"A JSON object to merge into each request."`
	LocalURLs       []string      `name:"AGENT_LLM_LOCAL_URLS" default:"http://127.0.0.1:1234/v1,http://127.0.0.1:11434/v1" help:"Where spyglass agent looks for a model when none is configured: LM Studio and Ollama."`
	ContextTokens   int           `name:"AGENT_CONTEXT_TOKENS" default:"65536" help:"The context that a run may fill, capped by the file's contextWindow."`
	MaxOutputTokens int           `name:"AGENT_MAX_OUTPUT_TOKENS" default:"8192" help:"The longest reply of the model, capped by the file's maxOutputTokens."`
	MaxSteps        int           `name:"AGENT_MAX_STEPS" shown:"40; 50 for an automation" help:"Steps in one run."`
	MaxRuntime      time.Duration `name:"AGENT_MAX_RUNTIME_MS" default:"900000" help:"How long a run may take."`
	MaxConcurrent   int           `name:"AGENT_MAX_CONCURRENT" default:"2" min:"0" help:"Runs at once in this process. 0 leaves them to workers."`
	Wait            time.Duration `name:"AGENT_WAIT_SECONDS" default:"50" min:"0" help:"How long a call waits for its run. Many MCP clients give a call only 60 seconds."`
	Transcripts     bool          `name:"AGENT_TRANSCRIPTS" default:"true" help:"Keep each run's conversation with the model."`
}

// Script is saved scripts and their sandbox.
type Script struct {
	Dir                   string        `name:"SCRIPTS_DIR" default:"DATA_DIR/scripts" is:"path" help:"The folder of saved scripts."`
	MemoryMB              int           `name:"SCRIPT_MEMORY_MB" default:"64" max:"2048" help:"The memory of one script."`
	Timeout               time.Duration `name:"SCRIPT_TIMEOUT_MS" default:"300000" help:"How long a script may take."`
	MaxCalls              int           `name:"SCRIPT_MAX_CALLS" default:"5000" help:"Operations that one script may call."`
	MaxConcurrent         int           `name:"SCRIPT_MAX_CONCURRENT" default:"4" help:"Scripts running at once."`
	BatchMaxConcurrent    int           `name:"SCRIPT_BATCH_MAX_CONCURRENT" default:"4" min:"0" max:"1000" help:"Items of script batches running at once in this process. 0 leaves them to workers."`
	ScheduleMaxConcurrent int           `name:"SCHEDULE_MAX_CONCURRENT" default:"2" min:"0" max:"1000" help:"Scheduled runs at once in this process. 0 leaves schedules to other servers and workers."`
}
