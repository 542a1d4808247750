package woodpecker_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/woodpecker"
	"github.com/mosaicstack/mosaic/adapter/woodpecker/woodpeckertest"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/ci/citest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

const repo = "acme/widgets"

func start(t *testing.T, below string) (*woodpeckertest.Server, *woodpecker.Client) {
	server, http := woodpeckertest.Start("Acme/Widgets"), httpx.New(httpx.Options{})
	t.Cleanup(server.Close)
	t.Cleanup(http.Close)
	return server, woodpecker.New(http, server.URL+below, server.Token)
}

func TestContractOnTheMock(t *testing.T) {
	citest.Run(t, func(t *testing.T) citest.Fixture {
		server, client := start(t, "")
		return citest.Fixture{Provider: client, Repo: repo, Seeder: server}
	})
}

func TestListsArePagedWithoutATotal(t *testing.T) {
	is := is.New(t)
	server, client := start(t, "")
	oldest := server.Push("main")
	for range 119 {
		server.Add(woodpeckertest.Seed{Status: "success"})
	}
	for _, limit := range []int{1, 50, 119, 120, 121} {
		runs, err := client.Runs(t.Context(), repo, ci.Query{Limit: limit})
		is.NoErr(err)
		is.Equal(len(runs.Items), min(limit, 120))
		is.Equal(runs.Truncated, limit < 120)
	}
	byCommit, err := client.Runs(t.Context(), repo, ci.Query{Commit: oldest, Limit: 5})
	is.NoErr(err)
	is.Equal(byCommit.Items[0].Number, 1)
	active, err := client.Active(t.Context(), repo, "")
	is.NoErr(err)
	is.Equal(len(active.Items), 1) // however far down the list it is
}

func TestEveryStatusHasAState(t *testing.T) {
	is := is.New(t)
	server, client := start(t, "")
	for status, want := range map[string]ci.State{
		"created": ci.Queued, "pending": ci.Queued, "running": ci.Running, "blocked": ci.Blocked, "success": ci.Success, "skipped": ci.Skipped,
		"failure": ci.Failure, "error": ci.Failure, "killed": ci.Canceled, "canceled": ci.Canceled, "declined": ci.Canceled, "a new word": ci.Queued,
	} {
		run, err := client.Run(t.Context(), repo, server.Add(woodpeckertest.Seed{Status: status}))
		is.NoErr(err)
		is.Equal(run.State, want)
	}
}

func TestAPullRequestsRunIsNotItsBases(t *testing.T) {
	is := is.New(t)
	server, client := start(t, "")
	server.Add(woodpeckertest.Seed{Event: "pull_request", Branch: "main"})
	runs, err := client.Runs(t.Context(), repo, ci.Query{Branch: "main", Limit: 30})
	is.NoErr(err)
	is.Equal(len(runs.Items), 0)
}

func TestRefusalsAreTold(t *testing.T) {
	is := is.New(t)
	server, client := start(t, "")
	server.Configure(woodpeckertest.Settings{NoDeployments: true, NoManualRuns: true})
	n := server.Add(woodpeckertest.Seed{Status: "success"})
	_, filtered := client.Start(t.Context(), repo, "main", "")
	_, forbidden := client.Deploy(t.Context(), repo, n, "production")
	for code, err := range map[string]error{"ci.filtered": filtered, "provider.forbidden": forbidden, "provider.refused": client.Cancel(t.Context(), repo, n)} {
		is.Equal(envelope.StatusOf(err), envelope.Failed)
		is.Equal(envelope.CodeOf(err), code)
	}
	is.Equal(server.Count(), 1)
}

func TestTheWebPageIsNoAnswer(t *testing.T) {
	_, client := start(t, "/wrong")
	_, err := client.Runs(t.Context(), repo, ci.Query{Limit: 1})
	is.New(t).Equal(envelope.CodeOf(err), "provider.malformed")
}
