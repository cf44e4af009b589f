package config

import (
	"fmt"

	"spyglass/internal/egress"
	"spyglass/internal/jsonfile"
	"spyglass/internal/secret"
)

// ReadSecrets reads SECRETS_FILE. Without one, the vault is empty.
func (s Security) ReadSecrets() (secret.Vault, error) {
	path, vault := s.SecretsFile, secret.Vault{}
	if path == "" {
		return vault, nil
	}
	if OthersCanRead(path) {
		return nil, fmt.Errorf("other users can read %s. Run: chmod 600 %[1]s", path)
	}
	var entries map[string]struct {
		Value     string   `json:"value"`
		TOTP      string   `json:"totp"`
		Username  string   `json:"username"`
		Domains   []string `json:"domains"`
		AnyField  bool     `json:"any_field"`
		AllowHTTP bool     `json:"allow_http"`
	}
	if err := jsonfile.ReadStrict(path, &entries); err != nil {
		return nil, err
	}
	for name, entry := range entries {
		domains, err := egress.ParseDomains(entry.Domains)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: the domains of %s: %w", path, name, err)
		case len(entry.Domains) == 0 || len(entry.Value) < secret.MinLength && (entry.Value != "" || entry.TOTP == ""):
			return nil, fmt.Errorf(`%s: %s needs a "value" of at least %d characters, and the "domains" that it may be typed on`, path, name, secret.MinLength)
		}
		var codes *secret.TOTP
		if entry.TOTP != "" {
			if codes, err = secret.ParseTOTP(entry.TOTP); err != nil {
				return nil, fmt.Errorf("%s: the totp of %s: %w", path, name, err)
			}
		}
		vault[name] = secret.Secret{
			Value: entry.Value, TOTP: codes, Username: entry.Username, Allows: domains.Match, AnyField: entry.AnyField,
			AllowsHTTP: func(host string) bool { return entry.AllowHTTP || egress.IsPrivateHost(host) },
		}
	}
	return vault, nil
}
