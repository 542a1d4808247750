package account

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// Health is how one replica is doing.
type Health struct {
	Version   string    `json:"version"`
	StartedAt time.Time `json:"startedAt"`
	// Database is "sqlite" or "postgresql", and DatabaseMicros how long it took to answer.
	Database       string `json:"database"`
	DatabaseMicros int64  `json:"databaseDurationUs"`
	Seats          int    `json:"seats"`
	PolicyRevision int    `json:"policyRevision"`
	TrailRecords   int64  `json:"trailRecords"`
	SignUp         bool   `json:"signUp"`
}

// Examiner looks at the running daemon.
type Examiner func(ctx context.Context) (Health, error)

// HealthView reports on the daemon.
var HealthView = capability.Define(capability.Spec{
	ID: "admin.health.view", Route: "GET /api/admin/health", Summary: "Show the daemon's version, database and counts",
	Examples: []string{"mosaic admin health view"}, Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, examine Examiner, _ capability.None) (Health, error) { return examine(ctx) })
