//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// speaker runs mosaic's comms commands as one seat.
type speaker struct{ shell }

func speakerAt(t *testing.T, h *mosaictest.Harness, seat string) speaker {
	t.Helper()
	return speaker{shell{Harness: h, t: t, env: h.HostOf(seat, policy.Implementer).Environ}}
}

func (s speaker) sending(address, body string, flags ...string) *process {
	s.t.Helper()
	return s.piping(body).start(append([]string{"comms", "message", "send", address, "--input", "-", "--format", "json"}, flags...)...)
}

func (s speaker) send(address, body string, flags ...string) envelope.Raw {
	s.t.Helper()
	return s.sending(address, body, flags...).result()
}

func (s speaker) message(args ...string) envelope.Raw {
	s.t.Helper()
	return s.call(append([]string{"comms", "message"}, args...)...)
}

func (s speaker) status(id string) comms.Delivery {
	s.t.Helper()
	return dataOf[comms.Receipt](s.t, s.message("status", id)).Delivery
}

func (s speaker) unread() []comms.Summary {
	s.t.Helper()
	return dataOf[struct {
		Items []comms.Summary `json:"items"`
	}](s.t, s.message("list", "--unread", "--all")).Items
}

// delivery returns the id in a send's result, which must have the given delivery and the
// verdict that goes with it.
func delivery(t *testing.T, res envelope.Raw, want comms.Delivery, codes ...string) string {
	t.Helper()
	status := envelope.Succeeded
	if want == comms.Unconfirmed {
		status = envelope.Uncertain
	}
	expect(t, res, status, codes...)
	var receipt comms.Receipt
	if err := json.Unmarshal(res.Data, &receipt); err != nil || receipt.Delivery != want || receipt.ID == "" {
		t.Fatalf("want the delivery %s, got %s with %v", want, res.Data, res.Diagnostics)
	}
	return receipt.ID
}

// spyOn returns a folder for PATH, in which a program's name runs a script and then the program.
func spyOn(t *testing.T, program, script string) string {
	dir := t.TempDir()
	path, err := exec.LookPath(program)
	is.New(t).NoErr(err)
	systemdtest.WriteScript(dir+"/"+program, fmt.Sprintf("#!/bin/sh\n%s\nexec '%s' \"$@\"\n", script, path))
	return dir
}
