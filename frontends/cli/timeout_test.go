package cli_test

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

func TestTheFlagTimeoutEndsACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		cli.Run(t.Context(), cli.Env{
			Args: []string{"identity", "whoami", "--timeout", "3s"}, Stdout: io.Discard, Stderr: io.Discard, Getenv: func(string) string { return "" },
			Catalog: capability.NewCatalog(identity.Domain),
			Invoker: capability.InvokerFunc(func(ctx context.Context, req envelope.Request, _ envelope.Input) envelope.Raw {
				capability.Pause(ctx, time.Minute)
				return envelope.Refuse(req, envelope.Unavailable.New("call.timeout", "late"))
			}),
		})
		is.New(t).Equal(time.Since(began), 3*time.Second)
	})
}
