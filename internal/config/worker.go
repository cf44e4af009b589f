package config

import (
	"errors"
	"fmt"
)

// CheckWorker reports the settings with which a worker could not do its jobs.
func (c *Config) CheckWorker() error {
	switch atOnce := c.Agent.MaxConcurrent + c.Script.BatchMaxConcurrent; {
	case c.DatabaseURL == "":
		return errors.New(`a worker takes jobs from a shared database. Set SPYGLASS_DATABASE_URL to the servers' postgres:// address. ` +
			`On one machine, "spyglass serve" runs the jobs itself`)
	case atOnce > c.Browser.MaxSessions:
		return fmt.Errorf("SPYGLASS_SCRIPT_BATCH_MAX_CONCURRENT and SPYGLASS_AGENT_MAX_CONCURRENT allow %d jobs at once, and each needs a session. "+
			"Raise SPYGLASS_MAX_SESSIONS from %d, or lower them", atOnce, c.Browser.MaxSessions)
	case c.Browser.Mode == "disabled" && c.Script.BatchMaxConcurrent > 0:
		return errors.New("scripts need a browser. Change SPYGLASS_BROWSER_MODE, or set SPYGLASS_SCRIPT_BATCH_MAX_CONCURRENT=0")
	}
	return nil
}
