package install

import (
	"fmt"
	"strings"
)

// Client is a program that speaks MCP.
type Client struct {
	// Name is what the user types; Title is what its makers call it.
	Name, Title string

	// locate finds its file of servers, and skills the folder that holds skills/, if it can run commands.
	locate, skills func(folders) string
	format         format
	// section holds the servers. Where a file has newerSection inside it, that holds them instead.
	section, newerSection string
	// local and remote word the entry. Without remote, a client reaches a URL through `spyglass mcp`.
	local  func(command string, args []any) entry
	remote func(url string) entry
	// envKey and headersKey name the entry's tables, where those aren't "env" and "headers".
	envKey, headersKey string
	// defaults are written unless the user has a value of their own.
	defaults entry
}

// callSeconds outlasts a slow page and a wait for a sub-agent. Some clients give a call a minute, or less.
const callSeconds = 180

var clients = []Client{
	{
		Name: "lmstudio", Title: "LM Studio", locate: lmStudioFile,
		format: jsonFormat{}, section: "mcpServers", local: command, remote: urlIn("url"),
		defaults: entry{"timeout": callSeconds * 1000},
	},
	{
		Name: "claude-desktop", Title: "Claude Desktop", locate: claudeDesktopFile,
		format: jsonFormat{}, section: "mcpServers", local: command,
	},
	{
		Name: "claude-code", Title: "Claude Code", locate: claudeCodeFile, skills: claudeCodeFolder,
		format: jsonFormat{}, section: "mcpServers", local: typedCommand, remote: typedURL("http"),
	},
	{
		Name: "cursor", Title: "Cursor", locate: inHome(".cursor", "mcp.json"), skills: inHome(".cursor"),
		format: jsonFormat{}, section: "mcpServers", local: command, remote: urlIn("url"),
	},
	{
		Name: "vscode", Title: "VS Code", locate: vsCodeFile, skills: inHome(".copilot"),
		format: jsonFormat{}, section: "servers", local: typedCommand, remote: typedURL("http"),
	},
	{
		Name: "codex", Title: "Codex", locate: codexFile, skills: inHome(".agents"),
		format: tomlFormat{}, section: "mcp_servers", local: command, remote: urlIn("url"),
		headersKey: "http_headers", defaults: entry{"tool_timeout_sec": callSeconds},
	},
	{
		Name: "gemini", Title: "Gemini CLI", locate: geminiFile, skills: folderOf(geminiFile),
		format: jsonFormat{}, section: "mcpServers", local: command, remote: urlIn("httpUrl"),
	},
	{
		Name: "opencode", Title: "OpenCode", locate: openCodeFile, skills: folderOf(openCodeFile),
		format: jsonFormat{}, section: "mcp", newerSection: "servers", local: commandList, remote: typedURL("remote"),
		envKey: "environment",
	},
	{
		Name: "windsurf", Title: "Windsurf", locate: inHome(".codeium", "windsurf", "mcp_config.json"), skills: inHome(".codeium", "windsurf"),
		format: jsonFormat{}, section: "mcpServers", local: command, remote: urlIn("serverUrl"),
	},
	{
		Name: "devin", Title: "Devin", locate: devinFile, skills: folderOf(devinFile),
		format: jsonFormat{}, section: "mcpServers", local: command, remote: func(url string) entry { return entry{"transport": "http", "url": url} },
	},
}

// Names lists the clients that [Find] knows.
func Names() []string {
	names := make([]string, len(clients))
	for i, client := range clients {
		names[i] = client.Name
	}
	return names
}

// Find returns the client with that name.
func Find(name string) (Client, error) {
	for _, client := range clients {
		if strings.EqualFold(client.Name, name) {
			return client, nil
		}
	}
	return Client{}, fmt.Errorf("there is no client called %q. Choose one of %s", name, strings.Join(Names(), ", "))
}

func command(program string, args []any) entry {
	return entry{"command": program, "args": args}
}

func typedCommand(program string, args []any) entry {
	return entry{"type": "stdio", "command": program, "args": args}
}

func commandList(program string, args []any) entry {
	return entry{"type": "local", "command": append([]any{program}, args...)}
}

func urlIn(key string) func(string) entry {
	return func(url string) entry { return entry{key: url} }
}

func typedURL(kind string) func(string) entry {
	return func(url string) entry { return entry{"type": kind, "url": url} }
}
