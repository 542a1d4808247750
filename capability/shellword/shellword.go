// Package shellword writes text so that a POSIX shell reads it as one word.
package shellword

import "strings"

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=/.,:@"

// Plain reports whether word needs no quotes as an argument.
func Plain(word string) bool { return word != "" && strings.Trim(word, plain) == "" }

// Quote puts word in single quotes, whether it needs them or not.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
