package browser

import (
	"context"

	"github.com/mafredri/cdp/protocol/emulation"

	"spyglass/browser/devtools"
	"spyglass/internal/fault"
)

// SetViewport sets the size of the session's tabs, and of those to come. An emulated device stays one, and keeps its scale if that is 0.
func (h Handle) SetViewport(ctx context.Context, width, height int, scale float64) (outcome Outcome, err error) {
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		metrics := emulation.NewSetDeviceMetricsOverrideArgs(width, height, 1, false)
		if device := locked(s, func() *emulation.SetDeviceMetricsOverrideArgs { return s.emulated.Metrics() }); device != nil {
			metrics.DeviceScaleFactor, metrics.Mobile = device.DeviceScaleFactor, true
		}
		if scale > 0 {
			metrics.DeviceScaleFactor = scale
		}
		if float64(width*height)*metrics.DeviceScaleFactor*metrics.DeviceScaleFactor > maxWindowPixels {
			return fault.New(fault.TooLarge, "At that scale the window has more pixels than 7680 by 4320. Lower the scale or the size.")
		}
		a := h.newAction(nil)
		a.beginPassive("The viewport is now %d by %d.", width, height)
		s.update(func() {
			a.tab = s.active
			s.setViewportLocked(metrics)
		})
		if outcome.Step.Summary = a.summary; a.tab != nil {
			outcome, err = a.finish(ctx)
		}
		return err
	})
	return outcome, err
}

// setViewportLocked takes nil for the window's own size.
func (s *session) setViewportLocked(metrics *emulation.SetDeviceMetricsOverrideArgs) (sent []*devtools.Pending) {
	s.viewport = metrics
	for _, t := range s.tabs {
		if metrics == nil {
			sent = append(sent, t.cdp.Post("Emulation.clearDeviceMetricsOverride", nil))
		} else {
			sent = append(sent, t.cdp.Post("Emulation.setDeviceMetricsOverride", metrics))
		}
	}
	return sent
}

// ownViewport is nil while the tabs have the window's size.
func (s *session) ownViewport() *emulation.SetDeviceMetricsOverrideArgs {
	return locked(s, func() *emulation.SetDeviceMetricsOverrideArgs { return s.viewport })
}
