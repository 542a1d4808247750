// Package audit defines the trail, in which mosaicd records every call, and the
// capabilities that read and verify it.
package audit

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// FormatVersion is the version of a stored Record.
const FormatVersion = 1

// Phase says at which point of a call a record was made.
type Phase string

// The phases. Every call has an outcome; one that writes or streams has an intent first.
const (
	Intent  Phase = "intent"
	Outcome Phase = "outcome"
)

// Record is what the trail says of a call. It never holds a body or a secret.
type Record struct {
	Version int       `json:"version" view:"-"`
	Time    time.Time `json:"time" view:"column"`
	// Actor comes from the connection, never from the request.
	Actor        policy.Actor `json:"actor" view:"column"`
	CapabilityID string       `json:"capabilityId" view:"column"`
	// Status is empty in an intent.
	Status envelope.Status `json:"status,omitzero" view:"column"`
	Phase  Phase           `json:"phase" view:"column"`
	// Target and Arguments are absent if the request could not be decoded.
	Target         envelope.Scalars `json:"target,omitempty" view:"flex"`
	Arguments      envelope.Scalars `json:"arguments,omitempty"`
	CorrelationID  string           `json:"correlationId"`
	IdempotencyKey string           `json:"idempotencyKey,omitzero"`
	// Decision is absent if the call was refused before policy was asked.
	Decision     *policy.Decision  `json:"decision,omitzero"`
	InputDigests map[string]string `json:"inputDigests,omitempty"`
	DataDigest   string            `json:"dataDigest,omitzero"`
	// Codes holds the codes of the result's diagnostics.
	Codes      []string `json:"codes,omitempty"`
	DurationUs int64    `json:"durationUs,omitzero"`
}

// Trail stores records.
type Trail interface {
	// Append returns the record's event id once the record is durable.
	Append(ctx context.Context, r Record) (eventID string, err error)
}
