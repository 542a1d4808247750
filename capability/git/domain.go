package git

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"git":       "Work with repositories on a forge",
		"git issue": "Read and write issues",
		"git repo":  "Work with repositories",
	},
	Capabilities: []capability.Entry{IssueList, IssueView, IssueComment, RepoDeclare},
}
