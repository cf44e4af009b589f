package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"spyglass/api"
	"spyglass/internal/config"
	"spyglass/internal/jobs"
	"spyglass/openapi"
	"spyglass/schedule"
)

type scheduleCommand struct {
	Set    scheduleSetCommand    `cmd:"" help:"Make a schedule, or replace it whole."`
	List   scheduleListCommand   `cmd:"" help:"List the schedules, with their last and next runs."`
	Show   scheduleShowCommand   `cmd:"" help:"Show one."`
	Run    scheduleRunCommand    `cmd:"" help:"Run one now, and send its webhook a message."`
	Runs   scheduleRunsCommand   `cmd:"" help:"List one's runs, newest first."`
	Pause  schedulePauseCommand  `cmd:"" help:"Have one start no more runs."`
	Resume scheduleResumeCommand `cmd:"" help:"Have a paused one go on from now."`
	Delete scheduleDeleteCommand `cmd:"" help:"Delete one with its runs."`
}

func (scheduleCommand) Help() string {
	return `Schedules run only while a server does. "spyglass mcp" ends with its client, so keep "spyglass serve" running.`
}

type scheduleFlags struct {
	JSON bool   `help:"Print JSON in place of text, and a line for each item of a list."`
	URL  string `help:"Use the server at this address, with SPYGLASS_AUTH_TOKEN as its token."`
}

// connect works on the database itself when no server runs.
func (f scheduleFlags) connect(ctx context.Context, settings *config.Config) (client *openapi.Client, done func(), err error) {
	if f.URL != "" {
		client, err = dialURL(f.URL, settings)
		return client, func() {}, err
	}
	if _, err := findRunning(ctx, settings); err != nil && settings.DatabaseURL == "" {
		fmt.Fprintln(os.Stderr, `warning: no server is running, so no schedule runs. Start one with "spyglass serve".`)
	}
	return runningOrOwn(ctx, settings)
}

func (f scheduleFlags) call(ctx context.Context, settings *config.Config, operation string, arguments map[string]any) error {
	client, done, err := f.connect(ctx, settings)
	if err != nil {
		return err
	}
	defer done()
	result, err := client.Call(ctx, operation, arguments)
	if err != nil {
		return err
	}
	return f.print(result.JSON, result.Text)
}

func (f scheduleFlags) print(value any, text string) error {
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(value)
	}
	_, err := fmt.Println(printable(text))
	return err
}

type namedSchedule struct {
	Name          string `arg:"" help:"The schedule's name."`
	scheduleFlags `embed:""`
}

func (n namedSchedule) call(ctx context.Context, settings *config.Config, operation string) error {
	return n.scheduleFlags.call(ctx, settings, operation, map[string]any{"name": n.Name})
}

type scheduleSetCommand struct {
	Name          string   `arg:"" help:"The schedule's name."`
	Params        []string `arg:"" optional:"" name:"key=value" sep:"none" help:"The script's parameters. Write a list or an object as JSON."`
	Script        string   `help:"The saved script. The default is the schedule's name."`
	Cron          string   `required:"" help:"When it runs, such as \"30 7 * * mon-fri\" or \"@every 90m\"."`
	Timezone      string   `default:"UTC" help:"The zone of those times, such as Europe/Berlin."`
	Login         string   `help:"A saved login that each run starts with."`
	Webhook       string   `help:"The address that messages are posted to."`
	WebhookSecret string   `help:"The secret that signs them. Without it the stored one stays, or one is made."`
	Notify        string   `default:"failure" enum:"failure,change,always" help:"Which runs send a message: ${enum}."`
	Repair        bool     `help:"Have a sub-agent repair the script when it starts failing. Its test does the job for real."`
	Paused        bool     `help:"Store it paused."`
	scheduleFlags `embed:""`
}

func (c scheduleSetCommand) Run(ctx context.Context, settings *config.Config) error {
	params, err := scriptParams(c.Params)
	if err != nil {
		return exitError{err, exitUsage}
	}
	return c.call(ctx, settings, "schedule_save", map[string]any{
		"name": c.Name, "script": cmp.Or(c.Script, c.Name), "params": params, "login": c.Login, "cron": c.Cron, "timezone": c.Timezone,
		"paused": c.Paused, "repair": c.Repair, "webhook": c.Webhook, "webhook_secret": c.WebhookSecret, "notify": c.Notify,
	})
}

type (
	scheduleShowCommand   struct{ namedSchedule }
	schedulePauseCommand  struct{ namedSchedule }
	scheduleResumeCommand struct{ namedSchedule }
	scheduleDeleteCommand struct{ namedSchedule }
	scheduleRunCommand    struct{ namedSchedule }
	scheduleRunsCommand   struct{ namedSchedule }
	scheduleListCommand   struct{ scheduleFlags }
)

func (c scheduleShowCommand) Run(ctx context.Context, settings *config.Config) error {
	return c.call(ctx, settings, "schedule_get")
}

func (c schedulePauseCommand) Run(ctx context.Context, settings *config.Config) error {
	return c.call(ctx, settings, "schedule_pause")
}

func (c scheduleResumeCommand) Run(ctx context.Context, settings *config.Config) error {
	return c.call(ctx, settings, "schedule_resume")
}

func (c scheduleDeleteCommand) Run(ctx context.Context, settings *config.Config) error {
	return c.call(ctx, settings, "schedule_delete")
}

func (c scheduleListCommand) Run(ctx context.Context, settings *config.Config) error {
	client, done, err := c.connect(ctx, settings)
	if err != nil {
		return err
	}
	defer done()
	for after := ""; ; {
		page, err := openapi.CallFor[api.ScheduleListReply](ctx, client, "schedule_list", map[string]any{"after": after})
		if err != nil {
			return err
		}
		for _, found := range page.Schedules {
			after, err = found.Name, errors.Join(err, c.print(found, api.ScheduleLine(found)))
		}
		if after == "" {
			fmt.Fprintln(os.Stderr, page.Text)
		}
		if err != nil || !page.More {
			return err
		}
	}
}

func (c scheduleRunsCommand) Run(ctx context.Context, settings *config.Config) error {
	client, done, err := c.connect(ctx, settings)
	if err != nil {
		return err
	}
	defer done()
	for after := 0; ; {
		page, err := openapi.CallFor[api.ScheduleRunsReply](ctx, client, "schedule_runs", map[string]any{"name": c.Name, "after": after})
		if err != nil {
			return err
		}
		for _, run := range page.Runs {
			after, err = run.Number, errors.Join(err, c.print(run, api.ScheduledRunLine(run)))
		}
		if after == 0 {
			fmt.Fprintln(os.Stderr, page.Text)
		}
		if err != nil || !page.More {
			return err
		}
	}
}

// Run needs a server, which does the run and any later tries at its message.
func (c scheduleRunCommand) Run(ctx context.Context, settings *config.Config) error {
	if _, err := findRunning(ctx, settings); err != nil && c.URL == "" && settings.DatabaseURL == "" {
		return exitError{err, exitNoServer}
	}
	client, done, err := c.connect(ctx, settings)
	if err != nil {
		return err
	}
	defer done()
	run, err := openapi.CallFor[api.ScheduleRunReply](ctx, client, "schedule_run", map[string]any{"name": c.Name, "wait_seconds": 3600})
	if err == nil {
		err = c.print(run, run.Text)
	}
	switch {
	case err != nil:
		return err
	case run.Status != jobs.Completed:
		return fmt.Errorf("run %d did not complete", run.Number)
	case run.Delivery != nil && run.Delivery.Status != schedule.Delivered:
		return errors.New("the webhook has not taken the message")
	}
	return nil
}
