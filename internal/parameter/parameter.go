// Package parameter describes the inputs of a script, for the packages that store scripts and that write them.
package parameter

import "spyglass/internal/secret"

// Declaration is one input that a script declares. Value holds a JSON value, raw or decoded.
// The specification publishes it under two names, so script and agent each define a type from it.
type Declaration[Value any] struct {
	Name        string `json:"name"`
	Type        string `json:"type,omitempty" enum:"string,number,integer,boolean,array,object,file,files"`
	Required    bool   `json:"required,omitempty"`
	Secret      bool   `json:"secret,omitempty"`
	Default     Value  `json:"default,omitempty"`
	Description string `json:"description,omitempty"`
	Example     Value  `json:"example,omitempty"`
}

// IsSecret reports whether the parameter's values must not be shown. A credential's name implies it.
func (d Declaration[Value]) IsSecret() bool { return d.Secret || secret.IsCredential(d.Name) }
