package capability

import (
	"reflect"
	"time"

	"github.com/mosaicstack/mosaic/policy"
)

// Spec holds the facts about a capability that do not follow from its types.
type Spec struct {
	// ID is the stable name, such as "git.issue.view".
	ID string
	// Path is the command, such as "git issue view". It defaults to the words of ID.
	Path string
	// Route is its REST route in mosaicd, if it has one, such as "GET /api/brain/tasks/{id}".
	// A name in braces is a field; the others come from the query or a JSON body.
	Route string
	// Summary is one line without a full stop, and Description is whatever else a
	// caller needs to know.
	Summary, Description string
	// Examples are whole command lines.
	Examples []string

	Effect Effect
	// Idempotency defaults to UncertainNoRetry for a mutation.
	Idempotency Idempotency
	Credential  CredentialClass
	// Scopes names the permissions that the provider's token needs.
	Scopes []string
	// Access defaults to policy.Granted, or policy.Named for a privileged mutation.
	Access policy.Access
	Place  Place
	// NotATool keeps it from MCP and from harnesses' allow rules. Set it if the
	// capability runs a caller's command, or takes or prints a credential.
	NotATool bool
	// Confidential keeps a mutation's output out of the ledger, because it holds a credential
	// or a body. The same key then gets the verdict again, but no data. It is for a write of one step.
	Confidential bool
	// Kept names the members of a Confidential output that are stored all the same, such as an id.
	Kept []string
	// Destructive says that a mutation can remove or overwrite what exists.
	Destructive bool
	// What to use instead, if the capability is on its way out.
	Deprecated string
	// Streams is the type of the items that the handler passes to [Emit], if any.
	Streams reflect.Type
	// Timeout bounds the handler. It defaults to 30 seconds. See also [Waiter].
	Timeout time.Duration
}

// Effect says what a capability can change.
type Effect string

// The effects. A privileged mutation runs only in mosaicd, and only a grant of its
// full id allows it.
const (
	Read               Effect = "read"
	BoundedMutation    Effect = "bounded-mutation"
	PrivilegedMutation Effect = "privileged-mutation"
)

// Idempotency says what the same key does after an outcome that is not known.
type Idempotency string

// The kinds of idempotency.
const (
	// ReadOnly belongs to reads, which take no key.
	ReadOnly Idempotency = "read"
	// UncertainNoRetry reads back, and never sends again.
	UncertainNoRetry Idempotency = "uncertain-no-retry"
	// RequiredKey is UncertainNoRetry for which the caller must choose the key.
	RequiredKey Idempotency = "required-key"
	// ProviderNative sends again, because the provider recognises the key or the
	// effect is the same however often it is applied.
	ProviderNative Idempotency = "provider-native"
)

// CredentialClass says whose credential a capability may use.
type CredentialClass string

// The credential classes. All but NoCredential and SeatCredential need mosaicd.
const (
	NoCredential       CredentialClass = ""
	SeatCredential     CredentialClass = "seat"
	SharedCredential   CredentialClass = "shared"
	ServiceCredential  CredentialClass = "service"
	OperatorCredential CredentialClass = "operator"
	AdminCredential    CredentialClass = "admin"
)

// Shared reports whether the class is one that no seat can have as its own.
func (c CredentialClass) Shared() bool { return c != NoCredential && c != SeatCredential }

// Place says in which process a capability runs.
type Place string

// The places.
const (
	// EitherMode runs wherever the topology says. It is the zero value.
	EitherMode Place = ""
	// OnSeat touches the caller's own files or processes. It runs in the caller's
	// process in both modes, and mosaicd refuses it.
	OnSeat Place = "seat"
	// BrokerOnly is denied in local mode.
	BrokerOnly Place = "broker"
	// InStore needs mosaicd's store, and is unavailable in local mode.
	InStore Place = "store"
)

// Mutates reports whether the capability can change anything.
func (s Spec) Mutates() bool { return s.Effect != Read }

// Canonicalizer is implemented, on a pointer, by an input or a struct that it embeds.
// Canonicalize runs after the tags are checked and before policy is asked, perhaps
// twice. It brings fields into their one spelling, or returns an Invalid error. Input
// fields are withheld during a reconcile, so it must accept them empty.
type Canonicalizer interface {
	Canonicalize() error
}

// Waiter is implemented by the input of a capability that blocks on purpose.
// Wait is added to Spec.Timeout.
type Waiter interface {
	Wait() time.Duration
}

// Texter is implemented by an output that a terminal should show as plain text, such
// as a diff or a log. A streamed item that implements it is a piece of such a text.
type Texter interface {
	Text() string
}
