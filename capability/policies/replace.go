package policies

import "github.com/mosaicstack/mosaic/capability/envelope"

// Replacing keeps a change from undoing one that its author has not seen.
type Replacing struct {
	Replaces *int `json:"replaces" role:"argument" validate:"omitempty,min=0" help:"The revision in force, as preview shows it; required if that is another's"`
}

func (r Replacing) check(current Revision, author string) error {
	switch {
	case r.Replaces != nil && *r.Replaces != current.Revision:
		return Conflict(*r.Replaces)
	case r.Replaces == nil && current.Revision > 0 && current.Author != author:
		return envelope.Failed.New("policy.conflict", "revision %d is by %s; see what yours would undo with `mosaic policy preview`, and then pass --replaces %[1]d",
			current.Revision, current.Author)
	}
	return nil
}

// Conflict is the error for a change to a revision that is not the one in force.
func Conflict(replaces int) error {
	return envelope.Failed.New("policy.conflict", "revision %d is not the one in force, so nothing was applied; preview your policy again, to see what it would undo", replaces)
}
