package web

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// maxTransfers bounds the downloads, each of which has a buffer and may have a decompressor's window.
	maxTransfers = 64
	// A body with more bytes than this is large.
	largeBody = 1 << 20
	// These are the bytes of all the bodies that are worked on at once. The work takes several times as much.
	smallBodiesBudget, largeBodiesBudget = 16 << 20, 40 << 20
)

// budget bounds the memory of all requests together. What doesn't fit waits, in order of arrival.
type budget struct {
	transfers *semaphore.Weighted
	// Large bodies have their own share, so that small ones never wait behind them.
	small, large *semaphore.Weighted
}

func newBudget() budget {
	return budget{
		transfers: semaphore.NewWeighted(maxTransfers),
		small:     semaphore.NewWeighted(smallBodiesBudget),
		large:     semaphore.NewWeighted(largeBodiesBudget),
	}
}

// reserve waits for room for a body. One that is larger than the budget takes all of it.
func (b budget) reserve(ctx context.Context, size int64) (release func(), err error) {
	share := b.small
	if size > largeBody {
		share, size = b.large, min(size, largeBodiesBudget)
	}
	if share.Acquire(ctx, size) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { share.Release(size) }, nil
}
