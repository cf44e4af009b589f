package main

import (
	"spyglass/api"
	"spyglass/internal/config"
	"spyglass/internal/egress"
	"spyglass/internal/peer"
)

// accessRules lets no caller in from the network. A [server] adds the token, and who needs none.
func accessRules(settings *config.Config) api.Access {
	return api.Access{
		OpenMetrics:   settings.Security.AuthToken == "",
		Hosts:         append([]string{settings.HTTP.Host}, settings.Security.AllowedHosts...),
		Origins:       settings.Security.AllowedOrigins,
		MaxBodyBytes:  settings.HTTP.MaxBodyBytes,
		MaxConcurrent: settings.HTTP.MaxConcurrent,
	}
}

func tokenlessCallers(settings *config.Config) api.Callers {
	switch {
	case settings.Security.AuthToken != "":
		return api.Nobody
	case settings.Security.AllowUnauthenticated:
		return api.Anyone
	// A container listens beyond loopback, and its engine may pass on anyone's connection from a socket of root's.
	case api.IsLoopback(settings.HTTP.Host) && peer.Supported():
		return api.Owner
	default:
		return api.Nobody
	}
}

// proxyLoginIsExposed reports whether the browser's SOCKS port lets the machine's other users use the upstream proxy's login.
func proxyLoginIsExposed(settings *config.Config) bool {
	upstream, _ := egress.ParseUpstream(settings.Browser.Proxy)
	return upstream != nil && upstream.User != nil && !peer.Supported()
}
