package web

import (
	"regexp"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/policies"
)

type editor struct {
	// Source is the policy that the editor starts from.
	Source policies.Shown
	// Draft is its text or, after an apply that was refused, the text of that.
	Draft string
	// Preview is nil until what was typed has been checked, and Checked is then that text.
	Preview *policies.Previewed
	Checked string
}

func loadPolicy(v *visit) (e editor, err error) {
	in := policies.ShowInput{Packaged: v.Query.Has("packaged")}
	if revision, err := strconv.Atoi(v.Query.Get("revision")); err == nil {
		in.Revision = &revision
	}
	if e.Preview = shown(v, policies.Preview); e.Preview != nil {
		e.Checked = v.posted.values.Get("document")
	}
	e.Source, err = need(v, policies.Show, in)
	if e.Draft = policyText(e.Source); v.posted.problem() != nil && v.posted.result.CapabilityID == policies.Apply.ID {
		e.Draft = v.posted.values.Get("document")
	}
	return e, err
}

// shortList is the most bytes of a list that the editor has on one line.
const shortList = 56

// policyText is the policy's text with its short lists on one line each.
func policyText(shown policies.Shown) string {
	return lists().ReplaceAllStringFunc(shown.Text(), func(list string) string {
		var names []string
		_ = json.Unmarshal([]byte(list), &names) // the pattern matches only lists of strings
		line, _ := json.Marshal(names, jsontext.SpaceAfterComma(true))
		if len(line) > shortList {
			return list
		}
		return string(line)
	})
}

var lists = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\n( +".*",\n)* +".*"\n +\]`) })

func loadHistory(v *visit) (capability.List[policies.Revision], error) {
	return need(v, policies.History, v.page())
}

type explanation struct {
	Answer       *policies.Explanation
	Seats        []string
	Capabilities []string
}

func loadExplain(v *visit) (explanation, error) {
	seats := read(v, identity.SeatList, capability.Page{Limit: longestPage})
	if v.reads.Wait(); seats.Problem != nil {
		return explanation{}, seats.Problem
	}
	return explanation{shown(v, policies.Explain), seatNames(seats), v.auth.Door.Catalog.IDs()}, nil
}
