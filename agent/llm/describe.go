package llm

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// describeTimeout is how long a model's server may take to list its models.
const describeTimeout = 5 * time.Second

// Describe checks that the model's server answers, and says in one line which model it is.
func (c *Client) Describe(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	err := c.Check(ctx)
	model := c.Model()
	name := fmt.Sprintf("model %s, from %s", cmp.Or(model.ID, "(unnamed)"), model.Source)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Sprintf("%s, with a context of %d tokens; %s answers", name, model.ContextTokens, model.Endpoint()), nil
}
