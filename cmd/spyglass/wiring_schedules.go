package main

import (
	"spyglass/api"
	"spyglass/schedule"
)

func (p *parts) wireSchedules(options *api.Options) error {
	options.Schedules = schedule.New(schedule.Options{
		Concurrency: p.settings.Script.ScheduleMaxConcurrent, CheckRun: options.Scripts.CheckRun,
		Guard: p.guard, Proxied: p.settings.Browser.Proxy != "",
	}, p.jobs, p.client, p.stream)
	return nil
}
