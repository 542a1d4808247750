package envelope

// WithoutData clears KeepsData, for an error that is passed on by a handler with other data.
func (e *Error) WithoutData() *Error { e.KeepsData = false; return e }
