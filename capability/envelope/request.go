// Package envelope defines what crosses every boundary in mosaic: the request,
// the result with its verdict, and the error that carries a verdict.
package envelope

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// SchemaVersion is the version of Request and Result.
const SchemaVersion = 1

// Request is the audit-safe part of a call. It never holds a body or a secret.
type Request struct {
	SchemaVersion  int       `json:"schemaVersion"`
	CapabilityID   string    `json:"capabilityId"`
	ActorHint      ActorHint `json:"actorHint,omitzero"`
	Target         Scalars   `json:"target"`
	Arguments      Scalars   `json:"arguments"`
	CorrelationID  string    `json:"correlationId"`
	IdempotencyKey string    `json:"idempotencyKey,omitzero"`
	// AwaitApproval asks the caller's own side to wait if the call needs a person's
	// approval. It is not sent.
	AwaitApproval bool `json:"-"`
}

// NewRequest returns an empty request for a capability, with a fresh correlation id.
func NewRequest(capabilityID string) Request {
	return Request{
		SchemaVersion: SchemaVersion,
		CapabilityID:  capabilityID,
		Target:        Scalars{},
		Arguments:     Scalars{},
		CorrelationID: NewID(),
	}
}

// ActorHint is who the caller says it is. mosaicd never acts on it.
type ActorHint struct {
	Seat string `json:"seat,omitzero"`
	Lane string `json:"lane,omitzero"`
}

// Scalars holds strings, numbers, booleans and nulls by field name.
type Scalars map[string]any

// Input holds the private fields of a call, each as JSON. Only digests of it are recorded.
type Input map[string]jsontext.Value

// Invocation is the body of POST /v1/invoke.
type Invocation struct {
	Request Request `json:"request"`
	Input   Input   `json:"input,omitzero"`
}

// Progress is an interim report of a long call: a status line or one streamed item.
type Progress struct {
	Message string         `json:"message,omitzero"`
	Item    jsontext.Value `json:"item,omitzero"`
}

// NewID returns a unique identifier that is valid as a correlation id. It starts with
// the time, so that an index of such ids grows only at its end.
func NewID() string {
	var b [12]byte
	binary.BigEndian.PutUint64(b[:], uint64(time.Now().UnixMilli())<<20)
	_, _ = rand.Read(b[5:]) // never fails
	return hex.EncodeToString(b[:])
}

const generatedKeyPrefix = "auto-"

// NewKey returns an idempotency key for a caller that gave none.
func NewKey() string { return generatedKeyPrefix + NewID() }

// GeneratedKey reports whether key has the form that NewKey returns. The engine
// treats the first use of such a key as a call without one.
func GeneratedKey(key string) bool { return strings.HasPrefix(key, generatedKeyPrefix) }

// IDRule describes what ValidID accepts.
const IDRule = "1 to 128 letters, digits or . _ : - and start with a letter or digit"

// ValidID reports whether id may be a correlation id, key or capability id.
func ValidID(id string) bool {
	for i, c := range id {
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || !strings.ContainsRune("._:-", c)) {
			return false
		}
	}
	return id != "" && len(id) <= 128
}

// Digest returns "sha256:<hex>" of data.
func Digest[T ~string | ~[]byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return "sha256:" + hex.EncodeToString(sum[:])
}
