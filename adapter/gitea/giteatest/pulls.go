package giteatest

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Permit gives a user the permission "read" or "write".
func (r *Repo) Permit(login, permission string) {
	r.Call(Admin, http.MethodPut, "~/collaborators/"+login, map[string]string{"permission": permission}, nil)
}

type upload struct {
	Operation string `json:"operation"`
	Path      string `json:"path"`
	Content   []byte `json:"content"`
}

// Commit writes files, given as pairs of path and content, to a branch, and returns the
// commit's SHA. A new branch starts at main.
func (r *Repo) Commit(branch string, files ...string) string {
	r.t.Helper()
	in := struct {
		Branch    string   `json:"branch"`
		NewBranch string   `json:"new_branch,omitzero"`
		Message   string   `json:"message"`
		Files     []upload `json:"files"`
	}{Branch: branch, Message: "Change " + files[0]}
	if branch != "main" && !slices.Contains(r.branches, branch) {
		in.Branch, in.NewBranch, r.branches = "main", branch, append(r.branches, branch)
	}
	for pair := range slices.Chunk(files, 2) {
		in.Files = append(in.Files, upload{"upload", pair[0], []byte(pair[1])})
	}
	var out struct {
		Commit struct {
			SHA string `json:"sha"`
		} `json:"commit"`
	}
	r.Call(Alice, http.MethodPost, "~/contents", in, &out)
	return out.Commit.SHA
}

// OpenPull opens a pull request as Alice, titled after its head, and returns its number.
func (r *Repo) OpenPull(head, base string) int {
	return r.create(Alice, "~/pulls", map[string]string{"title": head, "head": head, "base": base}).Number
}

// SetStatus reports on a commit. state is Gitea's own word.
func (r *Repo) SetStatus(sha, context, state string) {
	r.create(Admin, "~/statuses/"+sha, map[string]string{"context": context, "state": state})
}

// Protect makes a branch require approvals and checks.
func (r *Repo) Protect(branch string, approvals int, contexts ...string) {
	r.create(Admin, "~/branch_protections", struct {
		Rule      string   `json:"rule_name"`
		Approvals int      `json:"required_approvals"`
		Checks    bool     `json:"enable_status_check"`
		Contexts  []string `json:"status_check_contexts"`
	}{branch, approvals, len(contexts) > 0, contexts})
}

// AddReview reviews a commit as Bob. event is Gitea's own word.
func (r *Repo) AddReview(number int, sha, event string) {
	r.create(Bob, fmt.Sprintf("~/pulls/%d/reviews", number), map[string]string{"commit_id": sha, "event": event, "body": "Seen"})
}

// RequestReview has Alice ask Bob for a review.
func (r *Repo) RequestReview(number int) {
	r.Call(Alice, http.MethodPost, fmt.Sprintf("~/pulls/%d/requested_reviewers", number), map[string][]string{"reviewers": {Bob}}, nil)
}

// eventually waits for something that Gitea does in the background.
func (r *Repo) eventually(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("the forge did not %s within a minute", what)
		}
	}
}
