package script

import "context"

// CheckRun refuses what a run of a stored script would refuse at its start, and runs nothing.
func (l *Library) CheckRun(ctx context.Context, name string, options RunOptions) error {
	script, err := l.Get(ctx, name)
	if err != nil {
		return err
	}
	if _, err := l.prepare(ctx, script, options); err != nil {
		return err
	}
	// A person may have edited the file.
	return l.Check(ctx, script)
}
