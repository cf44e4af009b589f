package config

import (
	"path/filepath"
	"reflect"
	"strings"
)

// Variables restates the flags that c was loaded from as variables, for a process that will start in another folder.
func (c *Config) Variables(flags Flags) (map[string]string, error) {
	variables := map[string]string{}
	for _, s := range c.settings() {
		text := flags[s.Flag]
		if text == "" {
			continue
		}
		if paths, isList := reflect.TypeAssert[[]string](s.value); isList && s.is("path") {
			text = strings.Join(paths, ",")
		} else if s.is("path") {
			text = s.value.String()
		}
		variables[s.Variable] = text
	}
	var err error
	if file := flags[fileFlag]; file != "" {
		variables[fileVariable], err = filepath.Abs(file)
	}
	return variables, err
}
