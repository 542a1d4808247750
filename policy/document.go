// Package policy decides who may call what. Grants are data, and deciding is pure.
package policy

// SchemaVersion is the version of Document.
const SchemaVersion = 1

// Document is a whole policy. Nothing is allowed without a grant, and a deny wins.
type Document struct {
	SchemaVersion int    `json:"schemaVersion"`
	Grants        []Rule `json:"grants"`
	Denies        []Rule `json:"denies,omitzero"`
}

// Rule selects calls. In capabilities and scope, * matches any run of characters.
type Rule struct {
	// Lanes names the lanes that the rule covers; "*" is every lane, though in a grant
	// it is no user's role.
	Lanes []string `json:"lanes"`
	// Seats, if given, narrows the rule to these seats within Lanes.
	Seats []string `json:"seats,omitzero"`
	// Capabilities holds ids and patterns. Only its full id grants a privileged one.
	Capabilities []string `json:"capabilities"`
	// Scope lists the accepted values of target fields; {seat} stands for the
	// caller. A call whose target lacks one of the fields does not match.
	Scope map[string][]string `json:"scope,omitzero"`
	// Rate limits how often each seat may make calls that this grant covers.
	Rate *Rate `json:"rate,omitzero"`
	// Permits names what this grant allows that no grant does by default.
	Permits []Permit `json:"permits,omitzero"`
	// Approval makes each call that this grant covers wait for a person, whatever
	// other grants cover it too.
	Approval bool `json:"approval,omitzero"`
	// ApprovalExpires is how long a request for approval lasts. It defaults to "1h".
	ApprovalExpires string `json:"approvalExpires,omitzero"`
}

// Rate is a number of calls in a period, such as 60 per "1m".
type Rate struct {
	Calls int    `json:"calls"`
	Per   string `json:"per"`
}

// Kind is the sort of an actor.
type Kind string

// The kinds of actor.
const (
	Seat     Kind = "seat"
	Operator Kind = "operator"
	// User is a person who has signed in to mosaicd. The lane is the role.
	User Kind = "user"
	// Anonymous is a caller who has not signed in, or whom mosaicd turned away at the door.
	Anonymous Kind = "anonymous"
)

// The roles of a user, which are lanes to a policy.
const (
	UserRole  = "user"
	AdminRole = "admin"
)

// Actor is who makes a call.
type Actor struct {
	Kind Kind   `json:"kind" view:"column"`
	Name string `json:"name" view:"column"`
	Lane string `json:"lane,omitzero" view:"column"`
}

// String returns "kind:name", which identifies the actor whatever its lane.
func (a Actor) String() string { return string(a.Kind) + ":" + a.Name }

// Administers reports whether the actor is an operator or an admin.
func (a Actor) Administers() bool { return a.Kind == Operator || a.Kind == User && a.Lane == AdminRole }

// Access says who can be allowed to call a capability.
type Access string

// The levels of access.
const (
	// Granted needs a grant. It is the zero value.
	Granted Access = ""
	// Named needs a grant that gives the full id: no pattern reaches it.
	Named Access = "named"
	// Anyone needs no grant, though a deny still applies. It is for capabilities
	// that touch only the caller's own things.
	Anyone Access = "anyone"
	// Users is Anyone to a signed-in user, and Granted to a seat. It is for capabilities
	// that show each caller only its own or shared records.
	Users Access = "users"
	// Visitors is for the gateway's sign-in routes, and is never open to a seat or a user.
	Visitors Access = "visitors"
	// Operators is for operators and admins, and never open to a seat.
	Operators Access = "operators"
)

// Subject is what policy knows of a capability.
type Subject struct {
	ID     string
	Access Access
	// Targets returns the names of its target fields.
	Targets func() []string
}
