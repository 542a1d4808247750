package cli

// InertText makes text from outside safe to show on a terminal, and keeps its lines.
func InertText(text string) string { return inertText(text) }

// InertLine is InertText on one line.
func InertLine(text string) string { return inertLine(text) }
