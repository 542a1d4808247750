package capability

// Approvable is implemented by an input that may leave open something which a person
// who approves the call must see.
type Approvable interface {
	// CheckApprovable returns an Invalid error if the call could do other than it shows.
	CheckApprovable() error
}

// CheckApprovable returns nil if the call is definite enough to put before a person.
func (b *Bound) CheckApprovable() error {
	if in, ok := b.in.Interface().(Approvable); ok {
		return in.CheckApprovable()
	}
	return nil
}
