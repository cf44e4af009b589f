package schedule

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

// secrets finds the passwords among the parameters, by what is stored. Every server then shows the same.
func (r *scheduleRow) secrets() *secret.Params { return secret.InParams(r.Params, r.Private, nil) }

// addPrivate keeps the earlier names, so that a parameter stays hidden when its script is deleted.
func (r *scheduleRow) addPrivate(names []string) {
	r.Private = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Private, names))))
}

// hideDeclared covers a parameter that the script has declared secret since the schedule was stored or run.
func (s *Schedules) hideDeclared(ctx context.Context, schedule *Schedule) {
	if len(schedule.Params) > 0 {
		schedule.Params = secret.InParams(schedule.Params, s.options.SecretNames(ctx, schedule.Script), nil).Shown
	}
}

// restoreParams lets a caller read a schedule, change it and store it, and not lose the values that it wasn't shown.
func (r *scheduleRow) restoreParams(given map[string]any) (exactjson.Object, error) {
	shown, restored := r.secrets().Shown, exactjson.Object{}
	for name, value := range given {
		restored[name] = value
		if !strings.Contains(fmt.Sprint(value), secret.Hidden) {
			continue
		}
		if !reflect.DeepEqual(value, shown[name]) {
			return nil, fault.New(fault.InvalidArgument, "parameter %.80q has %s in place of a value, and is not as it is stored. Give its whole value.", name, secret.Hidden)
		}
		restored[name] = r.Params[name]
	}
	return restored, nil
}
