package cluster

import "context"

// Revive starts the server again if it has died. It is safe for concurrent use.
func (c *Cluster) Revive(ctx context.Context) error {
	visitor, err := Join(ctx, c.home)
	if err != nil {
		return err
	}
	return visitor.Leave()
}
