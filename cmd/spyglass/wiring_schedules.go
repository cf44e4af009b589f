package main

import (
	"context"

	"spyglass/api"
	"spyglass/schedule"
	"spyglass/script"
)

func (p *parts) wireSchedules(options *api.Options) error {
	options.Schedules = schedule.New(schedule.Options{
		Concurrency: p.settings.Script.ScheduleMaxConcurrent, Guard: p.guard, Proxied: p.settings.Browser.Proxy != "",
		CheckRun: func(ctx context.Context, d schedule.Definition) error {
			return options.Scripts.CheckRun(ctx, d.Script, script.RunOptions{Params: d.Params, Login: d.Login})
		},
		SecretNames: func(ctx context.Context, name string) []string {
			found, _ := options.Scripts.Get(ctx, name) // A schedule keeps the names that it knew.
			return found.SecretNames()
		},
	}, p.jobs, p.client, p.stream)
	return nil
}
