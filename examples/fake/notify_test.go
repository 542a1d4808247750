package fake_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/examples/fake"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestALostReplyDoesNotDoubleTheComment(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	issue := h.Forge.AddIssue(gittest.Issue{Title: "Crash on start"})

	h.Forge.LoseNextWrite(fault.Drop.After())
	is.Equal(envelope.StatusOf(fake.Notify(t.Context(), h, h.Repo, issue, "v2")), envelope.Uncertain)

	h.Forge.Heal()
	is.NoErr(fake.Notify(t.Context(), h, h.Repo, issue, "v2"))
	is.Equal(h.Forge.Comments(issue), []string{"Released in v2"})
}

func TestAReaderNeverReachesTheForge(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	is.Equal(envelope.StatusOf(fake.Notify(t.Context(), h.As(policy.Reader), h.Repo, 1, "v2")), envelope.Denied)
	is.Equal(h.Forge.Calls(), 0)
}
