package openapi

import (
	"context"
	"encoding/json"
)

// CallFor calls an operation, and decodes its reply.
func CallFor[T any](ctx context.Context, client *Client, operation string, arguments map[string]any) (reply T, err error) {
	result, err := client.Call(ctx, operation, arguments)
	if err == nil {
		err = json.Unmarshal(result.JSON, &reply)
	}
	return reply, err
}
