package browser

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"

	"github.com/mafredri/cdp/protocol/page"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"spyglass/internal/fault"
)

const (
	// maxShot is as much as a graphics card's texture holds, and more than a model can read.
	maxShot     = 16_000
	jpegQuality = 80
	// A picture takes four bytes a pixel in the browser, and eight more here to draw refs on.
	maxWindowPixels = 7680 * 4320
	maxShotPixels   = 4000 * maxShot
)

// Shot says what a screenshot shows.
type Shot struct {
	Target
	FullPage, ShowRefs bool
	// Format is png or jpeg.
	Format string
}

// Picture is a screenshot.
type Picture struct {
	Data []byte
	// Cut is set when the page is larger than a picture may be.
	Cut bool
	// Loading is set when some of a whole page's content had not come in time.
	Loading bool
}

// Screenshot pictures the window, the whole page or an element.
func (h Handle) Screenshot(ctx context.Context, shot Shot) (Picture, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (picture Picture, err error) {
		whole := fullPage{tab: t}
		if shot.FullPage && !shot.isSet() {
			defer whole.restore(ctx)
			if err := whole.expand(ctx); err != nil {
				return picture, err
			}
		}
		area, scrolled, err := t.areaOf(ctx, shot)
		if err != nil {
			return picture, err
		}
		area, picture.Cut = t.withinShot(area)
		picture.Cut, picture.Loading = picture.Cut || whole.cut, whole.loading
		args := page.NewCaptureScreenshotArgs().SetFormat(shot.Format)
		if shot.Format == "jpeg" {
			args.SetQuality(jpegQuality)
		}
		clip, beyond := page.Viewport{X: area.X + scrolled.X, Y: area.Y + scrolled.Y, Width: area.Width, Height: area.Height, Scale: 1}, shot.FullPage || shot.isSet()
		// A phone's own pixels would cost a model nine times the tokens, and not be the points that it taps.
		if device := t.session.ownViewport(); device != nil && device.Mobile {
			clip.Scale = 1 / device.DeviceScaleFactor
			args.SetCaptureBeyondViewport(beyond).SetClip(clip)
		} else if beyond {
			args.SetCaptureBeyondViewport(true).SetClip(clip)
		}
		var labels []label
		if shot.ShowRefs {
			if labels, err = t.labels(ctx); err != nil {
				return picture, err
			}
		}
		picture.Data, err = t.takePicture(ctx, args)
		if err == nil && shot.ShowRefs {
			picture.Data, err = drawLabels(picture.Data, area, labels)
		}
		return picture, err
	})
}

func (t *tab) takePicture(ctx context.Context, args *page.CaptureScreenshotArgs) (data []byte, err error) {
	t.cdp.Post("Page.bringToFront", nil)
	err = t.withSecretsDotted(ctx, func(ctx context.Context) error {
		taken, err := t.cdp.Page.CaptureScreenshot(ctx, args)
		if err == nil {
			data = taken.Data
		}
		return err
	})
	return data, err
}

// withinShot cuts an area to what a picture may hold.
func (t *tab) withinShot(area Box) (_ Box, cut bool) {
	scale := 1.0
	if viewport := t.session.ownViewport(); viewport != nil && !viewport.Mobile {
		scale = max(scale, viewport.DeviceScaleFactor)
	}
	kept := area
	kept.Width = min(area.Width, maxShot)
	kept.Height = min(area.Height, maxShot, math.Floor(maxShotPixels/(kept.Width*scale*scale)))
	return kept, kept != area
}

// areaOf returns what a shot covers, from the viewport's corner, and how far that is from the page's.
func (t *tab) areaOf(ctx context.Context, shot Shot) (area Box, scrolled Point, err error) {
	e, err := t.within(ctx, shot.Target)
	if err != nil {
		return area, scrolled, err
	}
	if shot.isSet() {
		if area, err = e.box(ctx, true); err == nil && (area.Width < 1 || area.Height < 1) {
			err = fault.New(fault.NotActionable, "%s is not visible, so there is nothing to picture.", e.Label())
		}
		if err != nil {
			return area, scrolled, err
		}
	}
	top, err := t.top(ctx)
	if err != nil {
		return area, scrolled, err
	}
	var sizes struct{ Window, Page Box }
	if err := top.call(ctx, &sizes, "pageSizes"); err != nil {
		return area, scrolled, err
	}
	switch {
	case shot.isSet():
	case shot.FullPage:
		area = sizes.Page
	case locked(t.session, func() bool { return t.session.emulated.Touch() }):
		err = top.call(ctx, &area, "screenArea")
	default:
		area = sizes.Window
	}
	return area, Point{-sizes.Page.X, -sizes.Page.Y}, err
}

type label struct {
	ref string
	Box
}

// labels places the refs of the controls that are on screen.
func (t *tab) labels(ctx context.Context) (labels []label, err error) {
	if _, err := t.readView(ctx); err != nil {
		return nil, err
	}
	err = t.everyDocument(ctx, func(d *document) error {
		var controls []struct {
			ID int
			Box
		}
		if err := d.call(ctx, &controls, "controlsOnScreen"); err != nil {
			return err
		}
		for _, c := range controls {
			if known := d.refs.ByID[c.ID]; known != nil {
				place, err := d.inViewport(ctx, c.Box)
				if err != nil {
					return err
				}
				known.Shown = known.Now
				labels = append(labels, label{known.Name, place})
			}
		}
		return nil
	})
	return labels, err
}

// drawLabels draws on the picture, so that the page never sees them.
func drawLabels(data []byte, area Box, labels []label) ([]byte, error) {
	shot, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(shot.Bounds())
	draw.Draw(canvas, canvas.Rect, shot, image.Point{}, draw.Src)
	scale := float64(canvas.Rect.Dx()) / area.Width
	ink, face := image.NewUniform(color.RGBA{R: 200, B: 90, A: 255}), basicfont.Face7x13
	for _, l := range labels {
		x, y := int((l.X-area.X)*scale), int((l.Y-area.Y)*scale)
		frame := image.Rect(x, y, x+int(l.Width*scale), y+int(l.Height*scale))
		tag := image.Rect(0, 0, len(l.ref)*face.Advance+4, face.Height).Add(image.Pt(x, max(y-face.Height, 0)))
		for _, part := range []image.Rectangle{
			tag, image.Rect(x, y, frame.Max.X, y+1), image.Rect(x, frame.Max.Y-1, frame.Max.X, frame.Max.Y),
			image.Rect(x, y, x+1, frame.Max.Y), image.Rect(frame.Max.X-1, y, frame.Max.X, frame.Max.Y),
		} {
			draw.Draw(canvas, part, ink, image.Point{}, draw.Src)
		}
		pen := font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+2, tag.Min.Y+face.Ascent)}
		pen.DrawString(l.ref)
	}
	var out bytes.Buffer
	if format == "jpeg" {
		err = jpeg.Encode(&out, canvas, &jpeg.Options{Quality: jpegQuality})
	} else {
		err = png.Encode(&out, canvas)
	}
	return out.Bytes(), err
}
