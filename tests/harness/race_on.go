//go:build race

package harness

// raceDetector has the binary built with -race whenever its tests are.
const raceDetector = true
