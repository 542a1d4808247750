//go:build e2e

package e2e

import "testing"

func TestActionsContract(t *testing.T) {
	t.Parallel()
	realGitea(t).ActionsContract(t)
}
