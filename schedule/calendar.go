package schedule

import (
	"strings"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone files.

	cron "github.com/netresearch/go-cron"

	"spyglass/internal/fault"
)

// DowOrDom is what crontab does: with both days given, either one matches.
// February 29 can be eight years away.
var cronParser = cron.MustNewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.Descriptor | cron.DomL | cron.DowNth | cron.DowLast | cron.DowOrDom).WithMaxSearchYears(9)

// calendar has the times of a schedule. The library drops and doubles runs when clocks
// change, so it only sees a wall clock's readings, written as UTC.
type calendar struct {
	// fields is nil for @every.
	fields   *cron.SpecSchedule
	interval time.Duration
	zone     *time.Location
}

func newCalendar(expression, timezone string) (calendar, error) {
	zone, err := time.LoadLocation(timezone)
	// Local would differ from one server to the next.
	if err != nil || zone == time.Local {
		return calendar{}, fault.New(fault.InvalidArgument, "%.80q is not a time zone. Give an IANA name, such as Europe/Berlin or UTC.", timezone)
	}
	if strings.Contains(expression, "TZ=") {
		return calendar{}, fault.New(fault.InvalidArgument, "cron takes no time zone. Give it as timezone.")
	}
	parsed, err := cronParser.Parse(expression)
	if err != nil {
		return calendar{}, fault.New(fault.InvalidArgument,
			`cron %.80q can't be read: %.200s. Give the minute, hour, day, month and weekday, such as "30 7 * * mon-fri", or "@every 90m".`, expression, err)
	}
	c := calendar{zone: zone}
	switch parsed := parsed.(type) {
	case cron.ConstantDelaySchedule:
		c.interval = parsed.Delay
	case *cron.SpecSchedule:
		parsed.Location, c.fields = time.UTC, parsed
	}
	if c.interval == 0 && (c.fields == nil || c.fields.Next(now()).IsZero()) {
		return calendar{}, fault.New(fault.InvalidArgument, "cron %.80q names a time that never comes. Check its day and month.", expression)
	}
	return c, nil
}

// next returns the first time after both last and now. An interval counts from last, so it doesn't drift.
func (c calendar) next(last, now time.Time) time.Time {
	after := later(last, now)
	if c.fields == nil {
		return last.Add(after.Sub(last).Truncate(c.interval) + c.interval)
	}
	// Each turn looks in one period during which the zone's offset stays the same.
	for at := after.In(c.zone); ; {
		start, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) {
			end = at.Add(24 * time.Hour) // ZoneBounds ends a leap year a day early.
		}
		offset := offsetAt(at)
		from := c.firstReading(start, offset).Add(-time.Second)
		if !after.Before(start) {
			from = later(from, after.Add(offset))
		}
		reading := c.fields.Next(from.UTC())
		if reading.IsZero() {
			return time.Time{}
		}
		if found := later(reading.Add(-offset), start); end.IsZero() || found.Before(end) {
			return found.UTC()
		}
		at = end
	}
}

// firstReading is the earliest reading of the clock that belongs to the period from start.
// That is usually where the clock before it stopped: readings that were skipped then
// count, and those that come a second time don't. What runs in every hour keeps its pace instead.
func (c calendar) firstReading(start time.Time, offset time.Duration) time.Time {
	if start.IsZero() {
		return start
	}
	before := offsetAt(start.Add(-time.Second))
	const allHours = 1<<24 - 1
	everyHour := c.fields.Hour&allHours == allHours
	if shift := offset - before; everyHour && (shift < 0 || shift%time.Hour == 0) {
		return start.Add(offset)
	}
	return start.Add(before)
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
