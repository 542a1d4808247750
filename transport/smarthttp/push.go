package smarthttp

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/transfer"
)

// MaxUpdates is the most refs in one push.
const MaxUpdates = 1000

const (
	maxShallow = 10000
	// maxCommand leaves room for two SHAs and the longest ref that a push takes.
	maxCommand = 1200
)

// The capabilities that matter here.
const (
	ReportStatus = "report-status"
	SideBand     = "side-band-64k"
	Atomic       = "atomic"
	PushOptions  = "push-options"
)

// Commands is the start of a push, which its pack follows.
type Commands struct {
	Updates      []transfer.Update
	Shallow      []string
	Capabilities []string
}

// Has reports whether the sender asked for a capability.
func (c Commands) Has(capability string) bool { return slices.Contains(c.Capabilities, capability) }

// ReadCommands leaves r at the start of the pack.
func ReadCommands(r io.Reader) (c Commands, err error) {
	err = eachPacket(r, c.add)
	return c, err
}

func (c *Commands) add(payload string) error {
	line, capabilities, hasCapabilities := strings.Cut(strings.TrimSuffix(payload, "\n"), "\x00")
	words := strings.Split(line, " ")
	if hasCapabilities && len(c.Updates) == 0 {
		c.Capabilities = strings.Fields(capabilities)
	}
	switch {
	case line == "push-cert":
		return errors.New("signed pushes are not passed on; push without --signed")
	case len(words) == 2 && words[0] == "shallow" && transfer.ValidSHA(words[1]) && len(c.Shallow) < maxShallow:
		c.Shallow = append(c.Shallow, words[1])
		return nil
	case len(words) != 3 || !transfer.ValidSHA(words[0]) || !transfer.ValidSHA(words[1]) || len(line) > maxCommand || strings.Contains(line, "\n"):
		return ErrMalformed
	case len(c.Updates) == MaxUpdates:
		return fmt.Errorf("it has more than %d refs; push fewer at a time", MaxUpdates)
	case slices.ContainsFunc(c.Updates, func(u transfer.Update) bool { return u.Ref == words[2] }):
		return errors.New("it names a ref twice")
	}
	c.Updates = append(c.Updates, transfer.Update{Old: words[0], New: words[1], Ref: words[2]})
	return nil
}

// Bytes returns c as it is sent.
func (c Commands) Bytes() (out []byte) {
	for _, sha := range c.Shallow {
		out = appendPacket(out, "shallow "+sha)
	}
	for i, u := range c.Updates {
		line := u.Old + " " + u.New + " " + u.Ref
		if i == 0 {
			line += "\x00 " + strings.Join(c.Capabilities, " ")
		}
		out = appendPacket(out, line)
	}
	return append(out, flush...)
}

// The channels of a side band.
const (
	dataBand   = "\x01"
	remarkBand = "\x02"
	errorBand  = "\x03"
)

// Refusal returns the reply that turns the whole push down. Git takes only a side band once it has asked for one.
func (c Commands) Refusal(message string) []byte {
	if !c.Has(SideBand) {
		return Error(message)
	}
	return append(appendBand(nil, errorBand, []byte(message+"\n")), flush...)
}

// Answer returns the reply to c that tells of report.
func (c Commands) Answer(report transfer.Report) []byte {
	status := appendPacket(nil, "unpack ok\n")
	for _, u := range c.Updates {
		line := "ok " + u.Ref
		if refusal := report.Refusals[u.Ref]; refusal != "" {
			line = "ng " + u.Ref + " " + strings.Join(strings.Fields(refusal), " ")
		}
		status = appendPacket(status, line+"\n")
	}
	if status = append(status, flush...); !c.Has(SideBand) {
		return status
	}
	return append(appendBand(appendBand(nil, remarkBand, []byte(report.Remarks)), dataBand, status), flush...)
}

func appendBand(to []byte, band string, data []byte) []byte {
	for chunk := range slices.Chunk(data, maxPacket-headerSize-len(band)) {
		to = appendPacket(to, band+string(chunk))
	}
	return to
}

// ReadReport reads the reply to commands that had ReportStatus and SideBand.
func ReadReport(r io.Reader) (transfer.Report, error) {
	var status, remarks strings.Builder
	err := eachPacket(r, func(payload string) error {
		if data, ok := strings.CutPrefix(payload, dataBand); ok {
			status.WriteString(data)
		} else if payload != "" {
			remarks.WriteString(payload[1:])
		}
		return nil
	})
	report := transfer.Report{Refusals: map[string]string{}, Remarks: remarks.String()}
	if err != nil {
		return report, err
	}
	return report, eachPacket(strings.NewReader(status.String()), func(line string) error {
		switch words := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); {
		case len(words) == 2 && words[0] == "ok":
			report.Refusals[words[1]] = ""
		case len(words) == 3 && words[0] == "ng" && words[2] != "":
			report.Refusals[words[1]] = words[2]
		case words[0] != "unpack":
			return ErrMalformed
		}
		return nil
	})
}
