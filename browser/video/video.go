// Package video keeps pictures as they come, and has ffmpeg make a WebM file of them.
package video

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/words"
)

const (
	// MaxFrames is five minutes of unbroken motion. A page at rest adds none.
	MaxFrames     = 3000
	maxBytes      = 500 << 20
	maxSide       = 1440
	encodeTimeout = 3 * time.Minute
)

// ErrFull refuses a frame beyond the limits.
var ErrFull = errors.New("the video reached its limit of frames")

// Film is the frames so far, in a folder of its own. It is for one user at a time.
type Film struct {
	ffmpeg, folder string
	times          []time.Time
	bytes          int
	width, height  int
}

// New fails if there is no ffmpeg to finish the film with.
func New() (*Film, error) {
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, fault.New(fault.Unavailable, "Nothing was started: a video needs ffmpeg, which is not on the server's PATH. Install it, or leave video out of kinds.")
	}
	folder, err := os.MkdirTemp("", "spyglass-video-")
	return &Film{ffmpeg: ffmpeg, folder: folder}, err
}

// Add shows a JPEG from now until the next.
func (f *Film) Add(picture []byte) error {
	if len(f.times) == MaxFrames || f.bytes > maxBytes {
		return ErrFull
	}
	size, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	if err == nil {
		err = os.WriteFile(filepath.Join(f.folder, fmt.Sprint(len(f.times), ".jpg")), picture, 0o600)
	}
	if err == nil {
		f.times, f.bytes = append(f.times, time.Now()), f.bytes+len(picture)
		f.width, f.height = max(f.width, size.Width), max(f.height, size.Height)
	}
	return err
}

// Encode returns the film, whose last frame lasts until end.
func (f *Film) Encode(ctx context.Context, end time.Time) ([]byte, error) {
	if len(f.times) == 0 {
		return nil, errors.New("no page was shown")
	}
	list := []byte("ffconcat version 1.0\n")
	for i, until := range append(f.times[1:len(f.times):len(f.times)], end) {
		list = fmt.Appendf(list, "file %d.jpg\nduration %.3f\n", i, max(until.Sub(f.times[i]).Seconds(), 0.04))
	}
	list = fmt.Appendf(list, "file %d.jpg\n", len(f.times)-1) // The last duration counts only if something follows.
	if err := os.WriteFile(filepath.Join(f.folder, "frames"), list, 0o600); err != nil {
		return nil, err
	}
	shrink := max(f.width, f.height, maxSide)
	size := fmt.Sprintf("%d:%d", f.width*maxSide/shrink&^1, f.height*maxSide/shrink&^1)
	ctx, cancel := context.WithTimeout(ctx, encodeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, f.ffmpeg, "-nostdin", "-loglevel", "error", "-y", "-f", "concat", "-i", "frames",
		"-vf", "scale="+size+":force_original_aspect_ratio=decrease,pad="+size+":0:0:gray,format=yuv420p",
		"-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "8", "-crf", "10", "-b:v", "2M", "video.webm")
	command.Dir = f.folder
	if said, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("ffmpeg failed (%w): %s", err, words.Shorten(string(bytes.TrimSpace(said)), 300))
	}
	return os.ReadFile(filepath.Join(f.folder, "video.webm"))
}

// Discard deletes the frames.
func (f *Film) Discard() { _ = os.RemoveAll(f.folder) }
