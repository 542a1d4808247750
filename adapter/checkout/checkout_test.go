package checkout_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/checkout"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
)

type tree struct{ *mosaictest.Harness }

func newTree(t *testing.T, origin string) tree {
	h := tree{mosaictest.New(t)}
	h.WriteFile(h.Host.ConfigPath(), `{"instances": {"gitea": {"home": {"url": "https://git.example.test/sub"}, "work": {"url": "https://work.test"}}}}`)
	h.Git("init", "--quiet")
	h.Git("remote", "add", "origin", origin)
	return h
}

func (h tree) at(dir string) checkout.Checkout {
	return checkout.Checkout{Dir: filepath.Join(h.Dir, dir), Resolver: registry.NewResolver(h.Host)}
}

func (h tree) infer(t *testing.T, dir, instance string) string {
	reg, err := h.at(dir).Resolver.Registry()
	is.New(t).NoErr(err)
	repo, err := h.at(dir).Infer(t.Context(), reg, instance)
	if err != nil {
		is.New(t).True(!strings.Contains(err.Error(), "CANARY"))
		return envelope.CodeOf(err)
	}
	return repo.Instance + " " + repo.FullName
}

const (
	inferred    = "home acme/widgets"
	notInferred = "repo.not_inferred"
	declaration = "\ufeff{\"schemaVersion\": 1,\r\n \"instance\": \"home\", \"repo\": \"Acme/widgets\"%s}\r\n"
)

func TestRemoteSpellings(t *testing.T) {
	h := newTree(t, "x")
	h.WriteFile(".mosaic/repo.json", fmt.Sprintf(declaration, ""))
	h.Git("config", "--global", "url.https://git.example.test/sub/.insteadOf", "short:")
	for want, remotes := range map[string]string{
		inferred: `https://git.example.test/sub/acme/widgets https://GIT.example.test:443/sub/ACME/Widgets.git/ https://u:CANARY@git.example.test/sub/acme/widgets.git
			git@git.example.test:acme/widgets.git git.example.test:acme/widgets git@git.example.test:/acme/widgets.git
			ssh://git@git.example.test:2222/acme/widgets.git git+ssh://git.example.test/acme/widgets short:acme/widgets`,
		notInferred: `https://u:CANARY@git.example.test/sub/acme/other https://git.example.test/acme/widgets https://git.example.test:8443/sub/acme/widgets
			https://work.test/acme/widgets git@foreign.test:acme/widgets.git git@ssh.example.test:acme/widgets /srv/acme/widgets ../acme/widgets`,
	} {
		for remote := range strings.FieldsSeq(remotes) {
			h.Git("remote", "set-url", "origin", remote)
			if got := h.infer(t, "", ""); got != want {
				t.Errorf("%s: got %s, want %s", remote, got, want)
			}
		}
	}
	h.WriteFile(".mosaic/repo.json", fmt.Sprintf(declaration, `, "remote": "origin"`))
	for remote, want := range map[string]string{"git@ssh.example.test:acme/widgets": inferred, "git@foreign.test:acme/widgets": notInferred} {
		h.Git("remote", "set-url", "origin", remote)
		is.New(t).Equal(h.infer(t, "", ""), want)
	}
}

func TestDeclareAndInferFromAnywhereInTheTree(t *testing.T) {
	is, h := is.New(t), newTree(t, "git@git.example.test:acme/widgets.git")
	h.WriteFile("a/b/file", "")
	h.Git("commit", "--quiet", "--allow-empty", "-m", "start")
	h.Git("worktree", "add", "--quiet", "linked")
	is.Equal(h.infer(t, "", ""), notInferred) // a remote alone is not enough
	declared, err := h.at("a/b").Declare(t.Context(), git.DeclareInput{})
	is.NoErr(err)
	is.Equal(declared.Declaration, git.Declaration{SchemaVersion: 1, Instance: "home", Repo: "acme/widgets"})
	for _, dir := range []string{"", "a/b", "linked"} {
		is.Equal(h.infer(t, dir, ""), inferred)
	}
	is.Equal(h.infer(t, "", "work"), notInferred)
	is.Equal(h.infer(t, "..", ""), notInferred)

	h.Git("remote", "add", "upstream", "https://git.example.test/sub/origin/widgets")
	is.Equal(h.infer(t, "", ""), notInferred)
	_, err = h.at("").Declare(t.Context(), git.DeclareInput{Force: true})
	is.Equal(envelope.CodeOf(err), notInferred)
	_, err = h.at("").Declare(t.Context(), git.DeclareInput{Repo: "origin/widgets"})
	is.Equal(envelope.CodeOf(err), "file.exists")
	_, err = h.at("").Declare(t.Context(), git.DeclareInput{Repo: "origin/widgets", Force: true})
	is.NoErr(err)
	is.Equal(h.infer(t, "", ""), "home origin/widgets")

	h.WriteFile(".mosaic/repo.json", `{"schemaVersion": 2, "instance": "home", "repo": "origin/widgets"}`)
	is.Equal(h.infer(t, "", ""), "repo.invalid_declaration")
}
