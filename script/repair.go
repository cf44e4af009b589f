package script

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/repair"
	"spyglass/internal/secret"
)

// PrepareRepair gathers what a repair starts from, or says why there is nothing to repair. The login is only ever the one in options.
// A schedule gets its own last failure, and has only its own parameters. Those of any other caller replace the failed run's.
func (l *Library) PrepareRepair(ctx context.Context, name string, options RunOptions) (*repair.Input, error) {
	script, err := l.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	files := l.store.files(name)
	failed, good := files.readRun(false), files.readRun(true)
	schedule := scheduleOf(ctx)
	if schedule != "" {
		failed = readRunFile(files.scheduledFailure(schedule))
	}
	if err := checkRepairable(script, failed, good, options.Login); err != nil {
		return nil, err
	}
	params := map[string]any{}
	if schedule == "" {
		maps.Copy(params, failed.Params)
	}
	maps.Copy(params, options.Params)
	missing := slices.DeleteFunc(slices.Concat(failed.Hidden, failed.Omitted), func(name string) bool { return params[name] != nil })
	if len(missing) > 0 && schedule == "" {
		return nil, fault.New(fault.InvalidArgument, "the failed run's %s was not kept, being a password or too large. Give it in params; the model is not shown a password.",
			strings.Join(missing, " and "))
	}
	bound, err := script.Bind(params)
	if err != nil {
		return nil, err
	}
	if _, err := l.uploads(ctx, script, params, bound); err != nil {
		return nil, err
	}
	secrets := secret.InParams(bound, slices.Concat(failed.Hidden, script.SecretNames()), &l.events.Secrets)
	secrets.HideIn(&l.events.Secrets)
	input := &repair.Input{
		Name: name, Revision: script.Revision(), Source: script.Source, Description: script.Description, Returns: script.Returns, Elements: script.Elements,
		Login: options.Login, Domains: repairDomains(script, failed, bound), Params: params, Values: bound,
		Passwords: secrets.Names,
		Line:      failed.Failure.Line, URL: failed.Failure.URL, Error: failed.Error, Page: failed.Page, OnlyRead: failed.OnlyRead,
	}
	if good != nil {
		input.GoodShape = good.Shape
	}
	if good != nil && (good.Login == "" || good.Login == options.Login) {
		input.GoodOutput = good.Output
	}
	input.Parameters, err = json.Marshal(append([]Parameter{}, script.Parameters...))
	return input, err
}

func checkRepairable(script Script, failed, good *runFile, login string) error {
	refuse := func(format string, args ...any) error {
		return fault.New(fault.Conflict, "script %q was not repaired: "+format, append([]any{script.Name}, args...)...)
	}
	switch {
	case failed == nil || failed.Failure == nil:
		return refuse("it has no failure on record. Run it with script_run, and repair it if that fails. A read-only folder keeps no record.")
	case failed.Version != script.Version:
		return refuse("its last failure was of version %d, and it is now version %d. Run it with script_run, and repair it if that fails.", failed.Version, script.Version)
	case failed.SourceSHA256 != digest(script.Source):
		return refuse("it was edited after its last failure. Run it with script_run, and repair it if that fails.")
	case good != nil && good.Time.After(failed.Time) && good.SourceSHA256 == failed.SourceSHA256 && good.Login == failed.Login && reflect.DeepEqual(good.Params, failed.Params):
		return refuse("it has succeeded since its last failure, with the same parameters. Repair it if it fails again.")
	case failed.Failure.LoginExpired:
		return refuse("it failed as the login %q has probably expired, which no edit fixes. Sign in, renew it with login_save, and run the script again.", failed.Login)
	case failed.Login != "" && failed.Login != login:
		return refuse("its last failure was with the login %q, and a repair has only the login that its caller names. Pass that as login, or run the script as you want it repaired.", failed.Login)
	case failed.Code == fault.Unavailable:
		return refuse("its last failure was the server's, and not its own. Run it again with script_run.")
	}
	return nil
}
