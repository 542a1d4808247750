//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func TestNativeMessagesOutlastACrash(t *testing.T) {
	t.Parallel()
	is, d := is.New(t), deploy(t, nil, "--log-level", "debug")
	operator, dev := speaker{d.operator}, speaker{d.dev.shell}
	const body = "BODY-CANARY\r\n"
	waiter := dev.start("comms", "message", "wait", "--format", "json")
	id := delivery(t, operator.send("dev", body, "--idempotency-key", "k"), comms.Delivered)
	is.Equal(dataOf[comms.Message](t, waiter.result()).Body, body)

	_ = d.Signal(syscall.SIGKILL)
	expect(t, operator.send("dev", "While it is down"), envelope.Unavailable)
	is.NoErr(d.Start(t.Context()))
	is.Equal(delivery(t, operator.send("dev", body, "--idempotency-key", "k"), comms.Delivered), id)
	is.Equal(len(dev.unread()), 1)
	expect(t, dev.message("ack", id), envelope.Succeeded)
	is.Equal(operator.status(id), comms.Acknowledged)

	trail, _, _ := operator.text("audit", "event", "export")
	is.True(strings.Contains(trail, envelope.Digest(body)) && !strings.Contains(trail+d.log(), "CANARY"))
}
