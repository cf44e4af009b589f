package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/words"
	"spyglass/script"
)

type scriptRestoreInput struct {
	Name string `path:"name"`
	Body struct {
		Version int `json:"version" minimum:"1"`
	}
}

func (s *Server) registerVersions() {
	register(s, operation{
		id: "script_restore", method: http.MethodPost, path: "/v1/scripts/{name}/restore", group: "scripts", destructive: true, structured: true,
		redact: activity.Plain, description: "Go back to a script's earlier version.",
	}, s.restoreScript)
}

func (s *Server) restoreScript(ctx context.Context, in *scriptRestoreInput) (scriptSavedReply, error) {
	restored, err := s.options.Scripts.Restore(ctx, in.Name, in.Body.Version)
	text := fmt.Sprintf("Restored version %d of %s(%s), as version %d.", in.Body.Version, in.Name, restored.Signature(), restored.Version)
	return scriptSavedReply{restored.Name, restored.Version, reply{text}}, err
}

func versionsText(versions []script.KeptVersion) string {
	const maxShown = 5
	var parts []string
	for _, kept := range first(versions, maxShown) {
		reason := string(kept.Reason)
		if kept.Reason == script.EditedByHand {
			reason += " by hand"
		}
		parts = append(parts, fmt.Sprintf("%d %s %s", kept.Version, reason, kept.Time.Format(time.DateOnly)))
	}
	if len(versions) > maxShown {
		parts = append(parts, fmt.Sprintf("and back to %d", versions[len(versions)-1].Version))
	}
	return strings.Join(parts, ", ")
}

func lastRunText(run *script.RunRecord) string {
	if run == nil {
		return ""
	}
	text := fmt.Sprintf("%s, version %d, ", run.Time.Format(time.RFC3339), run.Version)
	if run.Success {
		return text + "succeeded." + script.ListHealed(run.Healed)
	}
	return text + fmt.Sprintf("failed with %s:\n%s", run.Code, script.Indent(strings.Split(words.Shorten(run.Error, 1000), "\n")))
}
