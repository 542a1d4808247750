//go:build !linux

package tmux

// Elsewhere both questions get the careful answer: any shell takes commands, and only
// an empty input confirms a submission.

func foregroundArgs(int) []string { return nil }

func linesRead(string) bool { return false }
