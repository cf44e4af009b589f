package schedule

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func timesOf(t *testing.T, cron, zone string, from time.Time, count int) (times []time.Time) {
	t.Helper()
	c, err := newCalendar(cron, zone)
	must(t, err)
	for range count {
		from = c.next(from, from)
		times = append(times, from.In(c.zone))
	}
	return times
}

func TestTimesAroundAChangeOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, cron, from, want string }{
		{"Europe/Berlin", "30 2 * * *", "2026-03-28T00:00:00+01:00", "28 02:30 +0100, 29 03:00 +0200, 30 02:30 +0200"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-24T12:00:00+02:00", "25 02:30 +0200, 26 02:30 +0100"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-25T02:10:00+01:00", "26 02:30 +0100"},
		{"Europe/Berlin", "30 2,3 * * *", "2026-03-29T00:00:00+01:00", "29 03:00 +0200, 29 03:30 +0200, 30 02:30 +0200"},
		{"Europe/Berlin", "30 * * * *", "2026-03-29T01:00:00+01:00", "29 01:30 +0100, 29 03:30 +0200"},
		{"Europe/Berlin", "30 * * * *", "2026-10-25T02:00:00+02:00", "25 02:30 +0200, 25 02:30 +0100, 25 03:30 +0100"},
		{"America/New_York", "0 2 * * 7", "2026-03-02T00:00:00-05:00", "08 03:00 -0400, 15 02:00 -0400"},
		{"America/New_York", "30 1 * * *", "2026-11-01T00:00:00-04:00", "01 01:30 -0400, 02 01:30 -0500"},
		{"Australia/Lord_Howe", "15 2 * * *", "2026-10-04T00:00:00+10:30", "04 02:30 +1100, 05 02:15 +1100"},
		{"Australia/Lord_Howe", "0 * * * *", "2026-10-04T00:30:00+10:30", "04 01:00 +1030, 04 02:30 +1100, 04 03:00 +1100"},
		{"Australia/Lord_Howe", "45 1 * * *", "2026-04-05T00:00:00+11:00", "05 01:45 +1100, 06 01:45 +1030"},
		{"America/Santiago", "@daily", "2026-09-05T12:00:00-04:00", "06 01:00 -0300, 07 00:00 -0300"},
		{"America/Santiago", "30 23 * * *", "2026-04-04T12:00:00-03:00", "04 23:30 -0300, 05 23:30 -0400"},
		{"Europe/Berlin", "@every 24h", "2026-03-28T09:00:00+01:00", "29 10:00 +0200"},
		{"UTC", "0 0 1 * mon", "2026-04-21T00:00:00Z", "27 00:00 +0000, 01 00:00 +0000, 04 00:00 +0000"},
		{"Asia/Kolkata", "0 9 L * *", "2028-02-01T00:00:00Z", "29 09:00 +0530, 31 09:00 +0530"},
		{"Europe/Berlin", "0 0 29 2 *", "2096-03-01T00:00:00Z", "29 00:00 +0100"},
	} {
		from, err := time.Parse(time.RFC3339, c.from)
		must(t, err)
		var got []string
		for _, at := range timesOf(t, c.cron, c.zone, from, strings.Count(c.want, ",")+1) {
			got = append(got, at.Format("02 15:04 -0700"))
		}
		if joined := strings.Join(got, ", "); joined != c.want {
			t.Errorf("%q in %s from %s: got %s, want %s", c.cron, c.zone, c.from, joined, c.want)
		}
	}
}

// 2040 is a leap year whose changes come from a rule, and not from a zone file's list.
func TestADailyScheduleRunsOnceEachDay(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Africa/Casablanca", "UTC"} {
		location, err := time.LoadLocation(zone)
		must(t, err)
		for _, year := range []int{2026, 2040} {
			first := time.Date(year, 1, 1, 0, 0, 0, 0, location).Add(-time.Second)
			for _, cron := range []string{"0 0 * * *", "30 0 * * *", "45 1 * * *", "0 2 * * *", "15 2 * * *", "0 3 * * *", "0 9 * * *", "30 23 * * *"} {
				for day, at := range timesOf(t, cron, zone, first, 400) {
					if want := time.Date(year, 1, 1+day, 0, 0, 0, 0, time.UTC); at.Format(time.DateOnly) != want.Format(time.DateOnly) {
						t.Fatalf("%q in %s: the run of %s is at %s", cron, zone, want.Format(time.DateOnly), at)
					}
				}
			}
			previous := first.Add(time.Second - 30*time.Minute)
			for _, at := range timesOf(t, "*/30 * * * *", zone, first, 400*48) {
				if at.Sub(previous) != 30*time.Minute {
					t.Fatalf("every half hour in %s: %s follows %s", zone, at, previous)
				}
				previous = at
			}
		}
	}
}

func TestAnIntervalKeepsItsBeatAfterAGap(t *testing.T) {
	c, err := newCalendar("@every 10m", "UTC")
	must(t, err)
	last := time.Date(2026, 1, 1, 12, 3, 0, 0, time.UTC)
	got := []time.Duration{c.next(last, last.Add(-time.Second)).Sub(last), c.next(last, last.Add(95*time.Minute)).Sub(last)}
	if !slices.Equal(got, []time.Duration{10 * time.Minute, 100 * time.Minute}) {
		t.Errorf("got %v", got)
	}
}

func TestBadTimesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"", "UTC", "can't be read"}, {"* * * *", "UTC", "can't be read"}, {"61 * * * *", "UTC", "can't be read"}, {"*/0 * * * *", "UTC", "can't be read"},
		{"every day", "UTC", "can't be read"}, {"@reboot", "UTC", "can't be read"}, {"@every 0s", "UTC", "can't be read"}, {"@every 10ms", "UTC", "can't be read"},
		{"@every -1h", "UTC", "can't be read"}, {"@triggered", "UTC", "never comes"}, {"0 0 30 2 *", "UTC", "never comes"}, {"TZ=UTC", "UTC", "as timezone"},
		{"@daily", "Berlin", "not a time zone"}, {"@daily", "Local", "not a time zone"}, {"@daily", "../UTC", "not a time zone"},
	} {
		if _, err := newCalendar(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
