package install

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Server is the Spyglass that a client should reach.
type Server struct {
	// Executable is an absolute path, since desktop apps start with a short PATH.
	Executable string
	// URL is that of a running server, and Token its token. Without one, the client starts Executable.
	URL, Token string
	// Toolsets are the groups of tools to offer; none means all.
	Toolsets []string
	// Env is added to the environment of Executable.
	Env map[string]string
}

// entry is a server's settings in a client's file, in the types that decoding gives.
type entry map[string]any

func (c Client) entryFor(server Server) (entry, error) {
	if server.URL == "" {
		return c.localEntry(server), nil
	}
	address, err := url.Parse(server.URL)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" || address.User != nil {
		return nil, errors.New("--url must be a server's address with no credentials in it, such as http://127.0.0.1:8931")
	}
	if len(server.Env) > 0 {
		return nil, fmt.Errorf("a client can't change %s on a server that is already running. Set it where that server starts",
			slices.Min(slices.Collect(maps.Keys(server.Env))))
	}
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/mcp")
	if c.remote != nil {
		return c.remoteEntry(server, address), nil
	}
	if address.RawQuery != "" {
		return nil, errors.New(c.Title + " reaches a server through `spyglass mcp`, which takes no query in --url. Leave it out")
	}
	if server.Token != "" {
		server.Env = map[string]string{"SPYGLASS_AUTH_TOKEN": server.Token}
	}
	return c.localEntry(server, "--url", address.String()), nil
}

func (c Client) localEntry(server Server, flags ...any) entry {
	args := append([]any{"mcp"}, flags...)
	if len(server.Toolsets) > 0 {
		args = append(args, "--toolsets", strings.Join(server.Toolsets, ","))
	}
	e := c.local(server.Executable, args)
	if len(server.Env) > 0 {
		env := map[string]any{}
		for name, value := range server.Env {
			env[name] = value
		}
		e[cmp.Or(c.envKey, "env")] = env
	}
	return e
}

func (c Client) remoteEntry(server Server, address *url.URL) entry {
	address.Path += "/mcp"
	if len(server.Toolsets) > 0 {
		query := address.Query()
		query.Set("toolsets", strings.Join(server.Toolsets, ","))
		address.RawQuery = strings.ReplaceAll(query.Encode(), "%2C", ",")
	}
	e := c.remote(address.String())
	if server.Token != "" {
		e[cmp.Or(c.headersKey, "headers")] = map[string]any{"Authorization": "Bearer " + server.Token}
	}
	return e
}

// over lays e on an earlier entry, and that on the defaults. An entry for the
// other transport is dropped whole: clients refuse its keys beside ours.
func (e entry) over(earlier, defaults entry) entry {
	merged := entry{}
	maps.Copy(merged, defaults)
	if (e["command"] == nil) == (earlier["command"] == nil) {
		maps.Copy(merged, earlier)
	}
	for key, value := range e {
		ours, isTable := value.(map[string]any)
		if theirs, ok := merged[key].(map[string]any); ok && isTable {
			both := maps.Clone(theirs)
			maps.Copy(both, ours)
			value = both
		}
		merged[key] = value
	}
	return merged
}

// keys come in the order that people write them.
func (e entry) keys() []string {
	first := []string{"type", "command", "args", "url", "httpUrl", "serverUrl"}
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(e)), func(key string) bool { return slices.Contains(first, key) })
	return append(slices.DeleteFunc(first, func(key string) bool { return e[key] == nil }), rest...)
}
