//go:build !linux

package tmux

// Elsewhere both questions get the careful answer: any shell takes commands, and only
// an empty input confirms a submission.

func foregroundArgs(int) []string { return nil }

// lentTerminal finds none, since sandboxes need Linux.
func lentTerminal(int) (tty string, member int, lent bool) { return "", 0, false }

func linesRead(string) bool { return false }
