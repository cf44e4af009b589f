package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"spyglass/internal/activity"
	"spyglass/schedule"
)

// SchedulePath names a schedule. It is exported only because huma skips an embedded struct that isn't.
type SchedulePath struct {
	Name string `path:"name"`
}

type scheduleSaveInput struct {
	SchedulePath
	Body struct {
		schedule.Definition
		WebhookSecret string `json:"webhook_secret,omitempty" doc:"Signs the messages: whsec_ and then 24 to 64 bytes in base64. Without it the stored one stays, or one is made."`
	}
}

type scheduleListInput struct {
	After string `query:"after" doc:"The last name of the page before."`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"200"`
}

type scheduleRunsInput struct {
	SchedulePath
	After int `query:"after" minimum:"0" doc:"The last run of the page before."`
	Limit int `query:"limit" default:"20" minimum:"1" maximum:"200" doc:"A page also ends at about 1 MB."`
}

type scheduleRunInput struct {
	SchedulePath
	Body struct {
		WaitSeconds *int `json:"wait_seconds,omitempty" minimum:"0" maximum:"3600" doc:"How long to wait for the run's end and its message's first try. The default is 60."`
	}
}

type scheduleRunGetInput struct {
	SchedulePath
	Run         int `path:"run" minimum:"1"`
	WaitSeconds int `query:"wait_seconds" minimum:"0" maximum:"3600" doc:"How long to wait for its end and its message's first try."`
}

// ScheduleReply is one schedule.
type ScheduleReply struct {
	schedule.Schedule
	reply
}

type scheduleSavedReply struct {
	schedule.Schedule
	WebhookSecret string `json:"webhook_secret,omitempty" doc:"The secret that this call made. No other reply shows it."`
	reply
}

// ScheduleListReply is a page of schedules, in the order of their names.
type ScheduleListReply struct {
	Schedules []schedule.Schedule `json:"schedules"`
	More      bool                `json:"more" doc:"Whether a later page has more."`
	reply
}

// ScheduleRunReply is one run of a schedule.
type ScheduleRunReply struct {
	schedule.ScheduledRun
	reply
}

// ScheduleRunsReply is a page of a schedule's runs, newest first.
type ScheduleRunsReply struct {
	Runs []schedule.ScheduledRun `json:"runs"`
	More bool                    `json:"more" doc:"Whether a later page has more."`
	reply
}

// None of these has a group or is delegable: a page must not talk a model into a standing job.
func (s *Server) registerSchedules() {
	const path = "/v1/schedules/{name}"
	register(s, operation{
		id: "schedule_save", method: http.MethodPut, path: path, destructive: true, redact: activity.Standing,
		description: "Have a saved script run at set times, or replace such a schedule.",
	}, s.saveSchedule)
	register(s, operation{
		id: "schedule_list", method: http.MethodGet, path: "/v1/schedules", readOnly: true, unlogged: true,
		description: "List the schedules with their last and next runs, a page at a time.",
	}, s.listSchedules)
	register(s, operation{
		id: "schedule_get", method: http.MethodGet, path: path, readOnly: true, unlogged: true,
		description: "Show a schedule with its last and next run.",
	}, func(ctx context.Context, in *SchedulePath) (ScheduleReply, error) {
		found, err := s.options.Schedules.Get(ctx, in.Name)
		return ScheduleReply{found, reply{scheduleText(found)}}, err
	})
	register(s, operation{
		id: "schedule_delete", method: http.MethodDelete, path: path, destructive: true, redact: activity.Plain,
		description: "Delete a schedule with its runs, and stop one in progress.",
	}, func(ctx context.Context, in *SchedulePath) (reply, error) {
		return reply{"Deleted " + in.Name + "."}, s.options.Schedules.Delete(ctx, in.Name)
	})
	register(s, operation{
		id: "schedule_pause", method: http.MethodPost, path: path + "/pause", redact: activity.Standing,
		description: "Have a schedule start no more runs.",
	}, s.pauseSchedule(true))
	register(s, operation{
		id: "schedule_resume", method: http.MethodPost, path: path + "/resume", redact: activity.Standing,
		description: "Have a paused schedule go on from now.",
	}, s.pauseSchedule(false))
	// A wait is endless so that a server which stops still tells its caller the run's number.
	register(s, operation{
		id: "schedule_run", method: http.MethodPost, path: path + "/run", endless: true, redact: activity.Plain,
		description: "Run a schedule now, and send its webhook a message whatever comes of it.",
	}, s.runSchedule)
	register(s, operation{
		id: "schedule_runs", method: http.MethodGet, path: path + "/runs", readOnly: true, unlogged: true,
		description: "Read a schedule's runs, newest first, a page at a time.",
	}, s.listScheduleRuns)
	register(s, operation{
		id: "schedule_run_get", method: http.MethodGet, path: path + "/runs/{run}", readOnly: true, unlogged: true, endless: true,
		description: "Get one run of a schedule, or wait for its end.",
	}, func(ctx context.Context, in *scheduleRunGetInput) (ScheduleRunReply, error) {
		return s.awaitScheduleRun(ctx, in.Name, in.Run, in.WaitSeconds)
	})
}

func (s *Server) saveSchedule(ctx context.Context, in *scheduleSaveInput) (scheduleSavedReply, error) {
	saved, secret, err := s.options.Schedules.Put(ctx, in.Name, in.Body.Definition, in.Body.WebhookSecret)
	return scheduleSavedReply{saved, secret, reply{savedScheduleText(saved, secret)}}, err
}

func (s *Server) pauseSchedule(paused bool) func(context.Context, *SchedulePath) (ScheduleReply, error) {
	return func(ctx context.Context, in *SchedulePath) (ScheduleReply, error) {
		changed, err := s.options.Schedules.SetPaused(ctx, in.Name, paused)
		return ScheduleReply{changed, reply{ScheduleLine(changed)}}, err
	}
}

func (s *Server) listSchedules(ctx context.Context, in *scheduleListInput) (ScheduleListReply, error) {
	schedules, more, err := s.options.Schedules.List(ctx, in.After, in.Limit)
	out := ScheduleListReply{schedules, more, listing(schedules, "No schedules.", ScheduleLine)}
	if more && err == nil {
		out.Text += fmt.Sprintf("\nFor more, pass after=%s.", schedules[len(schedules)-1].Name)
	}
	return out, err
}

func (s *Server) listScheduleRuns(ctx context.Context, in *scheduleRunsInput) (ScheduleRunsReply, error) {
	runs, more, err := s.options.Schedules.Runs(ctx, in.Name, in.After, in.Limit)
	out := ScheduleRunsReply{runs, more, listing(runs, "No runs.", ScheduledRunLine)}
	if more && err == nil {
		out.Text += fmt.Sprintf("\nFor more, pass after=%d.", runs[len(runs)-1].Number)
	}
	return out, err
}

func (s *Server) runSchedule(ctx context.Context, in *scheduleRunInput) (ScheduleRunReply, error) {
	number, err := s.options.Schedules.RunNow(ctx, in.Name)
	if err != nil {
		return ScheduleRunReply{}, err
	}
	seconds := 60
	if in.Body.WaitSeconds != nil {
		seconds = *in.Body.WaitSeconds
	}
	return s.awaitScheduleRun(ctx, in.Name, number, seconds)
}

func (s *Server) awaitScheduleRun(ctx context.Context, name string, number, seconds int) (ScheduleRunReply, error) {
	run, err := s.options.Schedules.Run(ctx, name, number, time.Duration(seconds)*time.Second)
	return ScheduleRunReply{run, reply{scheduledRunText(run)}}, err
}
