package browser

import (
	"context"

	"github.com/mafredri/cdp/protocol/emulation"

	"spyglass/internal/fault"
)

// SetViewport sets the size of the session's tabs, and of those to come.
func (h Handle) SetViewport(ctx context.Context, width, height int, scale float64) (outcome Outcome, err error) {
	if float64(width*height)*scale*scale > maxWindowPixels {
		return outcome, fault.New(fault.TooLarge, "At that scale the window has more pixels than 7680 by 4320. Lower the scale or the size.")
	}
	metrics := emulation.NewSetDeviceMetricsOverrideArgs(width, height, scale, false)
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		a := h.newAction(nil)
		a.beginPassive("The viewport is now %d by %d.", width, height)
		s.update(func() {
			s.viewport, a.tab = metrics, s.active
			for _, t := range s.tabs {
				t.cdp.Post("Emulation.setDeviceMetricsOverride", metrics)
			}
		})
		if outcome.Step.Summary = a.summary; a.tab != nil {
			outcome, err = a.finish(ctx)
		}
		return err
	})
	return outcome, err
}
