package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"spyglass/tests/harness"
	"spyglass/tests/process"
)

// These are the figures of docs/scaling.md. `make bench ARGS=cluster` runs each once.

func BenchmarkClusterFailures(b *testing.B) {
	for _, retries := range []int{0, 1} {
		b.Run(fmt.Sprint("retries=", retries), func(b *testing.B) {
			noticed := surviveFailures(b, 1000, retries)
			if noticed > 30*time.Second {
				b.Errorf("the interrupted items said so after %v", noticed)
			}
			if retries == 0 {
				b.ReportMetric(noticed.Seconds(), "s-to-notice")
			}
			reportLoad(b)
		})
	}
}

func BenchmarkClusterSpeedup(b *testing.B) {
	for _, concurrency := range []int{1, 2, 4} {
		b.Run(fmt.Sprint("concurrency=", concurrency), func(b *testing.B) {
			const delay = 500 * time.Millisecond
			c := startCluster(b)
			var seconds []float64
			for range 2 {
				c.start(concurrency, "worker")
				c.timeBatch(4*concurrency, delay) // Starts the new worker's browser.
				seconds = append(seconds, c.timeBatch(24*concurrency, delay).Seconds())
			}
			b.ReportMetric(seconds[0], "s-one-worker")
			b.ReportMetric(seconds[1], "s-two-workers")
			b.ReportMetric(seconds[0]/seconds[1], "speedup")
			reportLoad(b)
		})
	}
}

func BenchmarkClusterCost(b *testing.B) {
	const items, atOnce = 30, 10
	c := startCluster(b)
	worker := c.start(1, "worker")
	c.timeBatch(3, 0)
	before := usageOf(worker.Process.Pid)
	elapsed := c.timeBatch(items, 0)
	idle := usageOf(worker.Process.Pid)
	b.ReportMetric(elapsed.Seconds()*1000/items, "ms/job")
	b.ReportMetric((idle.cpuSeconds-before.cpuSeconds)*1000/items, "cpu-ms/job")
	b.ReportMetric(idle.megabytes, "MB/warm-worker")
	worker.Stop()

	worker = c.start(atOnce, "worker")
	c.saveScript("for (;;) await browser.wait(10)")
	c.startBatch(atOnce, 0, 0)
	harness.Eventually(b, "every job to have its page", func() bool {
		return strings.Count(worker.Output(), `"operation":"browser_navigate"`) == atOnce
	})
	b.ReportMetric((usageOf(worker.Process.Pid).megabytes-idle.megabytes)/atOnce, "MB/job")
	worker.Kill()

	open := func(n int) {
		c.server.Call("browser_navigate", harness.Args{"session": fmt.Sprint("s", n), "url": c.site.URL + "/item/0"})
	}
	open(0)
	one := usageOf(c.server.Process.Pid)
	for n := range atOnce {
		open(n + 1)
	}
	b.ReportMetric((usageOf(c.server.Process.Pid).megabytes-one.megabytes)/atOnce, "MB/session")
	reportLoad(b)
}

func (c *cluster) timeBatch(items int, delay time.Duration) time.Duration {
	batch := c.until(c.startBatch(items, 0, delay), finished)
	if batch.Completed != items {
		c.tb.Fatalf("got %+v", batch)
	}
	return batch.FinishedAt.Sub(batch.CreatedAt)
}

func reportLoad(b *testing.B) {
	averages, _ := os.ReadFile("/proc/loadavg")
	var load float64
	if _, err := fmt.Sscan(string(averages), &load); err == nil {
		b.ReportMetric(load, "load")
	}
}

type processUsage struct{ cpuSeconds, megabytes float64 }

// usageOf adds up a process and its descendants.
func usageOf(pid int) (total processUsage) {
	for _, p := range append(process.Descendants(pid), process.ID(pid)) {
		total.cpuSeconds += p.CPUSeconds()
		total.megabytes += p.MemoryMB()
	}
	return total
}
