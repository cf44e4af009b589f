// Package parameter describes the inputs of a script, for the packages that store scripts and that write them.
package parameter

// Declaration is one input that a script declares. Value holds a JSON value, raw or decoded.
// The specification publishes it under two names, so script and agent each define a type from it.
type Declaration[Value any] struct {
	Name        string `json:"name"`
	Type        string `json:"type,omitempty" enum:"string,number,integer,boolean,array,object,file,files"`
	Required    bool   `json:"required,omitempty"`
	Default     Value  `json:"default,omitempty"`
	Description string `json:"description,omitempty"`
	Example     Value  `json:"example,omitempty"`
}
