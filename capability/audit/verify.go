package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Broken is the error for a chain that does not hold at a position.
func Broken(seq int64, format string, args ...any) error {
	return envelope.Failed.New("audit.broken", "the trail is broken at record %d: %s; keep this database as evidence, and compare it with a backup", seq, fmt.Sprintf(format, args...))
}

// Checkpoint is the end of the trail at some moment.
type Checkpoint struct {
	Records int64 `json:"records"`
	// Head is the id of the last record, and is empty if there is none.
	Head string `json:"head"`
}

func checkpointAt(l Link) Checkpoint {
	if l.Seq == 0 {
		return Checkpoint{}
	}
	return Checkpoint{l.Seq, l.EventID()}
}

// TrailCheckpoint reports the end of the trail.
var TrailCheckpoint = capability.Define(capability.Spec{
	ID: "audit.trail.checkpoint", Summary: "Print the end of the trail, to keep somewhere else",
	Description: "A chain that was cut short is still a valid chain. Only a checkpoint or a receipt shows the cut.",
	Examples:    []string{"mosaic audit trail checkpoint --format json > checkpoint.json"},
	Effect:      capability.Read, Access: policy.Operators,
}, func(ctx context.Context, desk Desk, _ capability.None) (Checkpoint, error) {
	head, _, err := desk.Archive.Head(ctx)
	return checkpointAt(head), err
})

// VerifyInput holds evidence from outside the trail.
type VerifyInput struct {
	Receipts   []string            `json:"receipts" flag:"receipt" role:"argument,commas" help:"An event id that the trail must still hold"`
	Checkpoint *capability.Private `json:"checkpoint" flag:"checkpoint" role:"input" help:"Saved output of trail checkpoint, or any text: the trail must hold every event id in it"`
}

// Verified says that the chain holds.
type Verified struct {
	Valid bool `json:"valid"`
	Checkpoint
	// Receipts is how many event ids from outside were found in it.
	Receipts int `json:"receipts"`
}

// TrailVerify checks the whole trail.
var TrailVerify = capability.Define(capability.Spec{
	ID: "audit.trail.verify", Summary: "Check that no record was edited, removed or reordered",
	Description: "To find a tail that was cut off, give a receipt or a checkpoint from before the cut.",
	Examples:    []string{"mosaic audit trail verify", "mosaic audit trail verify --checkpoint checkpoint.json"},
	Effect:      capability.Read, Access: policy.Operators, Timeout: time.Hour,
}, func(ctx context.Context, desk Desk, in VerifyInput) (Verified, error) {
	var receipts []string
	if in.Checkpoint != nil {
		if receipts = eventIDs().FindAllString(string(*in.Checkpoint), -1); len(receipts) == 0 {
			return Verified{}, capability.Field{Name: "checkpoint"}.Invalid("holds no event id; save one with `mosaic audit trail checkpoint`")
		}
	}
	receipts = append(receipts, in.Receipts...)
	last, err := desk.Archive.Verify(ctx)
	for i := 0; i < len(receipts) && err == nil; i++ {
		if _, err = desk.event(ctx, receipts[i], "receipts"); envelope.CodeOf(err) == codeNotFound {
			err = Broken(position(receipts[i]), "the receipt %s is not in it, so its tail was cut off, or the receipt is from another trail", receipts[i])
		}
	}
	return Verified{true, checkpointAt(last), len(receipts)}, err
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"audit": "Read and verify mosaicd's trail", "audit event": "Read recorded calls", "audit trail": "Prove that the trail is whole"},
	Capabilities: []capability.Entry{EventList, EventView, EventExport, TrailCheckpoint, TrailVerify, TrailStats},
}
