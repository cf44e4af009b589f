package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
)

const createChores = `CREATE TABLE chores (id TEXT PRIMARY KEY, outcome TEXT NOT NULL)`

// process stands for one Spyglass. Each ending is appended to its chore's outcome,
// so that one which is recorded twice shows.
type process struct {
	*jobs.DB
	t     *testing.T
	queue *jobs.Queue
	began chan string
}

func start(t *testing.T, options jobs.Options, concurrency int, work func(context.Context) error) *process {
	t.Helper()
	p := &process{DB: jobstest.New(t, options), t: t, began: make(chan string, 100)}
	p.queue = p.Register(jobs.Kind{
		Name: "chore", Concurrency: concurrency, Migrations: []string{createChores},
		Work: func(ctx context.Context, job *jobs.Job) error {
			p.began <- job.ID
			if err := work(ctx); err != nil {
				return err
			}
			return job.Finish(ctx, func(tx *jobs.Tx) error { return record(tx, job.ID, "done") })
		},
		Interrupted: func(tx *jobs.Tx, id string, cause error) error { return record(tx, id, cause.Error()) },
	})
	p.Start()
	return p
}

func record(tx *jobs.Tx, id, outcome string) error {
	return tx.Exec(`UPDATE chores SET outcome = outcome || $2 WHERE id = $1`, id, outcome)
}

func atOnce(context.Context) error { return nil }

func untilEnded(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func until(release <-chan struct{}) func(context.Context) error {
	return func(context.Context) error {
		<-release
		return nil
	}
}

func (p *process) tryAdd(id string) error {
	return p.Write(p.t.Context(), func(tx *jobs.Tx) error {
		return errors.Join(tx.Exec(`INSERT INTO chores VALUES ($1, '')`, id), p.queue.Add(tx, id))
	})
}

func (p *process) add(id string) {
	p.t.Helper()
	must(p.t, p.tryAdd(id))
}

func (p *process) cancel(id string) (running bool) {
	p.t.Helper()
	must(p.t, p.Write(p.t.Context(), func(tx *jobs.Tx) (err error) {
		running, err = p.queue.Cancel(tx, id)
		return err
	}))
	return running
}

func (p *process) expect(id, want string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	var got string
	must(p.t, p.Wait(ctx, func(tx *jobs.Tx) (bool, error) {
		err := tx.QueryRow(`SELECT outcome FROM chores WHERE id = $1`, id).Scan(&got)
		return got != "", err
	}))
	if got != want {
		p.t.Errorf("%s ended as %q, want %q", id, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProcessesThatStartTogetherDoEachJobOnce(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		all := []*process{start(t, options, 0, nil), start(t, options, 3, atOnce), start(t, options, 3, atOnce)}
		const count = 60
		var adding sync.WaitGroup
		for i := range count {
			adding.Go(func() {
				if err := all[i%3].tryAdd(fmt.Sprint(i)); err != nil {
					t.Error(err)
				}
			})
		}
		adding.Wait()
		for i := range count {
			all[0].expect(fmt.Sprint(i), "done")
		}
		if began := len(all[1].began) + len(all[2].began); began != count {
			t.Errorf("%d jobs began, want %d", began, count)
		}
	})
}

func TestCancelReachesAnotherProcess(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		options.Heartbeat = time.Hour // Only River's notice can arrive in time.
		server, worker := start(t, options, 0, nil), start(t, options, 1, untilEnded)
		worker.add("running")
		<-worker.began
		server.add("queued")
		server.add("next")
		if waiting, err := server.Waiting(t.Context(), "chore"); waiting != 2 {
			t.Errorf("%d wait, %v", waiting, err)
		}
		if server.cancel("queued") || !server.cancel("running") {
			t.Error("Cancel is wrong about which job is running")
		}
		server.expect("running", jobs.ErrCancelled.Error())
		if id := <-worker.began; id != "next" {
			t.Errorf("%s began after it was cancelled", id)
		}
	})
}

func TestSilentWorkerIsFoundAndItsLateResultDropped(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		release := make(chan struct{})
		options.Heartbeat = time.Hour
		frozen := start(t, options, 1, until(release))
		frozen.add("chore")
		<-frozen.began

		options.Heartbeat = 10 * time.Millisecond
		server := start(t, options, 0, nil)
		server.expect("chore", jobs.ErrLost.Error())
		close(release)
		must(t, frozen.Stop(t.Context()))
		if err := frozen.tryAdd("too late"); fault.CodeOf(err) != fault.Unavailable {
			t.Errorf("after Stop, got %v", err)
		}
		server.expect("chore", jobs.ErrLost.Error())
	})
}

func TestJobTakenButNeverBegunIsHandedOn(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		options.Heartbeat = 200 * time.Millisecond
		server := start(t, options, 0, nil)
		server.add("chore")
		must(t, server.Write(t.Context(), func(tx *jobs.Tx) error { return tx.Exec(`UPDATE river_job SET state = 'running'`) }))
		start(t, options, 1, atOnce)
		server.expect("chore", "done")
	})
}

func TestStopEndsRunningJobsAndLeavesQueuedOnes(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		first := start(t, options, 1, untilEnded)
		first.add("running")
		<-first.began
		first.add("queued")
		now, cancel := context.WithCancel(t.Context())
		cancel()
		must(t, first.Stop(now))

		second := start(t, options, 1, atOnce)
		second.expect("running", jobs.ErrStopped.Error())
		second.expect("queued", "done")
	})
}

func TestPanicInterruptsOnlyItsJob(t *testing.T) {
	p := start(t, jobs.Options{File: filepath.Join(t.TempDir(), "odd ?#% name.db")}, 1, func(context.Context) error { panic("oops") })
	for _, id := range []string{"first", "second"} {
		p.add(id)
		p.expect(id, "it met a bug in Spyglass: oops")
	}
}

func TestOutageLosesNothing(t *testing.T) {
	postgres := jobstest.StartPostgres(t)
	release := make(chan struct{})
	worker := start(t, jobs.Options{URL: postgres.URL}, 1, until(release))
	worker.add("during")
	<-worker.began

	postgres.Stop()
	close(release)
	late := start(t, jobs.Options{URL: postgres.URL}, 0, nil)
	for _, p := range []*process{worker, late} {
		if err := p.tryAdd("refused"); fault.CodeOf(err) != fault.Unavailable {
			t.Errorf("with the database down, got %v", err)
		}
	}

	postgres.Start()
	late.expect("during", "done")
	late.add("after")
	late.expect("after", "done")
}

func TestMigrationsRunOnceAndNeverBackwards(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		count := func(migrations ...string) (rows int, err error) {
			db := jobstest.New(t, options)
			db.Register(jobs.Kind{Name: "chore", Migrations: migrations})
			err = db.Read(t.Context(), func(tx *jobs.Tx) error { return tx.QueryRow(`SELECT COUNT(*) FROM chores`).Scan(&rows) })
			return rows, err
		}
		const insert = `INSERT INTO chores VALUES ('a', '')`
		for i, migrations := range [][]string{{createChores}, {createChores, insert}, {createChores, insert}} {
			if rows, err := count(migrations...); err != nil || rows != min(i, 1) {
				t.Errorf("start %d: %d rows, %v", i, rows, err)
			}
		}
		if _, err := count(createChores); err == nil || !strings.Contains(err.Error(), "newer Spyglass") {
			t.Errorf("an older build got %v", err)
		}
	})
}

func TestNoFileBeforeFirstNeed(t *testing.T) {
	dir := t.TempDir()
	p := start(t, jobs.Options{File: filepath.Join(dir, "spyglass.db")}, 1, atOnce)
	must(t, p.Stop(t.Context()))
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("made %v", files)
	}
}

func TestBadAddressKeepsItsPassword(t *testing.T) {
	_, err := jobs.New(jobs.Options{URL: "postgres://me:hunter/2@127.0.0.1/db"})
	if err == nil || strings.Contains(err.Error(), "hunter") || !strings.Contains(err.Error(), "SPYGLASS_DATABASE_URL") {
		t.Errorf("got %v", err)
	}
}

func TestJobsArriveWhileRiverRestsAndWakes(t *testing.T) {
	const heartbeat = 2 * time.Millisecond
	p := start(t, jobs.Options{File: filepath.Join(t.TempDir(), "spyglass.db"), Heartbeat: heartbeat}, 1, atOnce)
	for i := range 40 {
		time.Sleep(time.Duration(i) * heartbeat / 2) // Sweeps over the moment at which River is stopped.
		p.add(fmt.Sprint(i))
		p.expect(fmt.Sprint(i), "done")
	}
}

func TestLongJobThatBeatsIsLeftAlone(t *testing.T) {
	jobstest.OnBoth(t, func(t *testing.T, options jobs.Options) {
		options.Heartbeat = 200 * time.Millisecond
		release := make(chan struct{})
		server := start(t, options, 0, nil)
		start(t, options, 1, until(release))
		server.add("chore")
		must(t, server.Wait(t.Context(), func(tx *jobs.Tx) (longEnough bool, err error) {
			err = tx.QueryRow(`SELECT beats > 12 FROM unfinished`).Scan(&longEnough)
			return longEnough, err
		}))
		close(release)
		server.expect("chore", "done")
	})
}
