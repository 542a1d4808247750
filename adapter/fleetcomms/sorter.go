package fleetcomms

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// sorter turns changed files into a batch for one site. It wants the content only of
// messages to or from that site, and reports only what was meant for it.
type sorter struct {
	site  string
	batch mailbox.Batch
	// blobs holds the objects to pass to read, and wanted what each one is.
	blobs  []string
	wanted []wanted
}

type wanted struct {
	name
	source string
}

// The modes in a diff that matter.
const (
	deleted     = "000000"
	regularFile = "100"
)

// add takes one changed path.
func (s *sorter) add(path, mode, blob string) {
	parts := strings.Split(path, "/")
	if len(parts) != 3 || strings.HasPrefix(parts[2], ".") || strings.EqualFold(parts[2], "README.md") {
		return
	}
	top, site, base := parts[0], strings.ToLower(parts[1]), parts[2]
	source := parts[1] + "/" + base
	n, err := parseName(site, base)
	switch {
	case mode == deleted:
		if top == messagesDir {
			s.report(source, nil)
		}
	case top == seatsDir:
		if seat, ok := comms.ParseAddress(base + "@" + site); ok {
			s.meet(seat)
		}
	case top == acksDir:
		if err == nil && s.concerns(n) {
			s.batch.Acks = append(s.batch.Acks, mailbox.Ack{ID: n.id, Source: n.String()})
		}
	case err != nil:
		if site == s.site {
			s.report(source, err)
		}
	default:
		s.message(wanted{n, source}, mode, blob)
	}
}

func (s *sorter) message(w wanted, mode, blob string) {
	s.meet(w.from) // not its recipient, whose name may be a slip
	switch {
	case !s.concerns(w.name):
	case !strings.HasPrefix(mode, regularFile):
		s.report(w.source, errors.New("is not a regular file"))
	default:
		s.blobs, s.wanted = append(s.blobs, blob), append(s.wanted, w)
	}
}

// read takes the content of blobs[i].
func (s *sorter) read(i int, content []byte) {
	w := s.wanted[i]
	m, err := decode(content, w.name, s.site)
	if s.report(w.source, err); err == nil {
		s.batch.Records = append(s.batch.Records, mailbox.Record{Message: m, Source: w.String()})
	}
}

func (s *sorter) concerns(n name) bool { return n.to.Site() == s.site || n.from.Site() == s.site }

func (s *sorter) meet(peer comms.Address) {
	s.batch.Peers = append(s.batch.Peers, peer.Within(s.site))
}

// report says what is wrong with a message's file, or with nil that nothing is any more.
func (s *sorter) report(source string, err error) {
	what := ""
	if err != nil {
		what = "in the shared repository " + err.Error() + "; it is skipped until it is corrected or removed"
	}
	s.batch.Problem(strconv.Quote(messagesDir+"/"+source), what)
}
