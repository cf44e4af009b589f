package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/secret"
)

const (
	maxSchedules   = 1000
	maxParamsBytes = 64 << 10
)

var slug = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func checkName(name string) error {
	if slug.MatchString(name) {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%.80q can't be a schedule's name. Use up to 64 small letters, digits, - and _, such as daily-prices.", name)
}

// Put checks a definition, and only then stores it in place of any with that name. Runs so far stay.
// Without a signingSecret the stored one stays too, or else one is made and returned, this once.
func (s *Schedules) Put(ctx context.Context, name string, definition Definition, signingSecret string) (schedule Schedule, madeSecret string, err error) {
	if err := checkName(name); err != nil {
		return Schedule{}, "", err
	}
	old := new(scheduleRow)
	if s.db.Exists() {
		err := s.db.Read(ctx, func(tx *jobs.Tx) error {
			rows, err := querySchedules(tx, `WHERE name = $1`, name)
			if len(rows) > 0 {
				old = &rows[0]
			}
			return err
		})
		if err != nil {
			return Schedule{}, "", err
		}
	}
	if old.Script != "" {
		old.addPrivate(s.options.SecretNames(ctx, old.Script))
	}
	if definition, err = s.check(ctx, old, definition, signingSecret); err != nil {
		return Schedule{}, "", err
	}
	private := slices.Concat(old.Private, s.options.SecretNames(ctx, definition.Script))
	err = s.db.Write(ctx, func(tx *jobs.Tx) error {
		row, err := lockOrAddSchedule(tx, name)
		if err != nil {
			return err
		}
		if row.Secret = cmp.Or(signingSecret, row.Secret); definition.Webhook == "" {
			row.Secret = ""
		} else if row.Secret == "" {
			madeSecret = newSigningSecret()
			row.Secret = madeSecret
			s.stream.Secrets.Add(madeSecret) // The reply's text has it.
		}
		row.addPrivate(private)
		schedule, err = s.redefine(tx, row, definition)
		return err
	})
	return schedule, madeSecret, err
}

// check returns the definition with its defaults, and with the stored values for those that came back hidden.
func (s *Schedules) check(ctx context.Context, old *scheduleRow, d Definition, signingSecret string) (_ Definition, err error) {
	d.Cron, d.Timezone, d.Notify = strings.Join(strings.Fields(d.Cron), " "), cmp.Or(strings.TrimSpace(d.Timezone), "UTC"), cmp.Or(d.Notify, OnFailure)
	if _, err := newCalendar(d.Cron, d.Timezone); err != nil {
		return d, err
	}
	if d.Params, err = old.restoreParams(d.Params); err != nil {
		return d, err
	}
	if encoded, _ := json.Marshal(d.Params); len(encoded) > maxParamsBytes {
		return d, fault.New(fault.TooLarge, "params is larger than %d KB. Pass less.", maxParamsBytes>>10)
	}
	secret.InParams(d.Params, old.Private, nil).HideIn(&s.stream.Secrets)
	if err := s.options.CheckRun(ctx, d); err != nil {
		return d, err
	}
	switch {
	case d.Webhook != "":
		if d.Webhook, err = s.checkWebhook(ctx, d.Webhook, old.Webhook); err != nil {
			return d, err
		}
		return d, checkSigningSecret(signingSecret)
	case signingSecret != "":
		return d, fault.New(fault.InvalidArgument, "webhook_secret signs the messages to a webhook, and there is none. Give webhook too.")
	}
	return d, nil
}

// redefine stores a definition in a locked row.
func (s *Schedules) redefine(tx *jobs.Tx, row *scheduleRow, d Definition) (Schedule, error) {
	old := row.Definition
	row.Definition, row.UpdatedAt = d, now()
	if d.Script != old.Script {
		row.RepairTried = false
	}
	if d.Webhook != old.Webhook {
		row.FailureTold = false
	}
	// With the same times the next run stays, so storing a definition again and again doesn't put it off.
	if d.Paused {
		row.nextAt = 0
	} else if old.Paused || d.Cron != old.Cron || d.Timezone != old.Timezone {
		if err := row.advance(row.UpdatedAt); err != nil {
			return Schedule{}, err
		}
	}
	if err := row.save(tx); err != nil {
		return Schedule{}, err
	}
	if err := s.retryMessagesNow(tx, row.name); err != nil {
		return Schedule{}, err
	}
	s.runs.Wake(tx)
	return s.show(tx, row)
}
