package policy

import "strings"

// ValidOwner reports whether name may be a forge's user or organisation.
func ValidOwner(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(name, ".") != "" && len(name) <= 100 && strings.Trim(name, allowed) == ""
}

// ValidRepo reports whether a call may name repo. What it accepts is safe in a URL's path.
func ValidRepo(repo string) bool {
	owner, name, _ := strings.Cut(repo, "/")
	return ValidOwner(owner) && ValidOwner(name) && !strings.HasSuffix(strings.ToLower(name), ".git")
}

// example returns a value that pattern matches.
func example(pattern string) string {
	return strings.NewReplacer("*", "x", "{seat}", "x").Replace(pattern)
}

func isNoOwner(pattern string) bool { return !ValidOwner(example(pattern)) }

func isNoRepo(pattern string) bool {
	if !strings.Contains(pattern, "/") { // a star may stand for the slash
		pattern = strings.Replace(pattern, "*", "*/*", 1)
	}
	return !ValidRepo(example(pattern))
}
