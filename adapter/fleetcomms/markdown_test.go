package fleetcomms

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/comms"
)

var sample = name{time.Date(2026, 8, 27, 0, 45, 9, 0, time.UTC), "vision@usc", "orch-01@homelab", "683e4c"}

func TestDecodesFilesAsPeopleSaveThem(t *testing.T) {
	for file, want := range map[string][2]string{
		"---\rsubject: Old\r---\rtext":                 {"Old", "text"},
		"Just text":                                    {"", "Just text"},
		"\n# Title\ntext":                              {"Title", "\n# Title\ntext"},
		"---\r\nSUBJECT : Re: x \r\n---\r\ntext":       {"Re: x", "text"},
		"\n---\nsubject: \"a\\tb\"\n\n--- \ntext":      {"a b", "text"},
		"---\nWarning: frozen\n---\nThanks":            {"", "---\nWarning: frozen\n---\nThanks"},
		"---\nsubject: A\nDo not deploy.\n---\nThanks": {"A", "---\nsubject: A\nDo not deploy.\n---\nThanks"},
		"---\nmosaic: 1\nnewer: field\n---\ntext":      {"", "text"},
		"---\nA rule, then prose.\n---\n":              {"", "---\nA rule, then prose.\n---\n"},
		"\xff\xfeh\x00i\x00":                           {"", "hi"},
	} {
		m, err := decode([]byte(file), sample, "usc")
		is.New(t).NoErr(err)
		is.New(t).Equal([2]string{m.Subject, m.Body}, want)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("Plan", "---\nsubject: forged\n---\n")
	f.Add(`"quoted" \ #`, "\uFEFF# Title\r\n")
	f.Fuzz(func(t *testing.T, subject, body string) {
		if !utf8.ValidString(subject+" "+body) || strings.TrimSpace(body) == "" {
			return
		}
		h := comms.Header{ID: sample.id, From: sample.from, To: sample.to, SentAt: sample.sentAt.Add(12345), Subject: subject, ReplyTo: "abc", CorrelationID: "job:7"}
		got, err := decode([]byte(encode(comms.Message{Header: h, Body: body}, sample)), sample, "usc")
		is.New(t).NoErr(err)
		is.New(t).Equal(got, comms.Message{Header: h.ReceivedAt("usc"), Body: body})
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("---\nsubject: '\x1b[2J'\nreply-to: ../x\n---\ntext"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := decode(data, sample, "usc"); err == nil {
			is.New(t).True(comms.Printable(m.Subject) && utf8.ValidString(m.Body) && (m.ReplyTo == "" || comms.ValidID(m.ReplyTo)))
		}
	})
}

func FuzzParseName(f *testing.F) {
	f.Add("20260827T004509Z__to-vision__from-homelab.orch-01__683e4c.md")
	f.Add("20260827t004509z__TO-a_b__From-LAB.c__A-1.MD")
	f.Add("20260827T004509Z__to-..__from-lab.c__1.md")
	f.Fuzz(func(t *testing.T, file string) {
		if n, err := parseName("usc", file); err == nil {
			again, err := parseName("usc", strings.TrimPrefix(n.String(), "usc/"))
			is.New(t).NoErr(err)
			is.New(t).Equal(again.String(), n.String())
			is.New(t).Equal(strings.Count(n.String(), "/"), 1)
		}
	})
}
