package cases

import (
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

func memoryCases() []mosaictest.Case {
	editor := func(harness) memory.SetInput {
		return memory.SetInput{Key: memory.Key{Key: "editor"}, Value: []byte(`{"tabs":true}`)}
	}
	preferred := func(h harness) []memory.Preference { return use(h, memory.PreferenceList, capability.Page{}).Items }
	note := func(harness) memory.CreateInput { return memory.CreateInput{Content: "We deploy on Tuesdays"} }
	noted := func(h harness) memory.Ref { return use(h, memory.InsightCreate, note(h)) }
	remembered := func(h harness) []memory.Insight { return use(h, memory.InsightList, capability.Page{}).Items }
	return []mosaictest.Case{
		mosaictest.NewCase(memory.PreferenceSet, editor, func(h harness, out memory.Key) bool { return out.Key == "editor" && len(preferred(h)) == 1 }),
		mosaictest.NewCase(memory.PreferenceList, func(h harness) capability.Page { use(h, memory.PreferenceSet, editor(h)); return capability.Page{} },
			func(_ harness, out capability.List[memory.Preference]) bool {
				return len(out.Items) == 1 && string(out.Items[0].Value) == `{"tabs":true}`
			}),
		mosaictest.NewCase(memory.PreferenceDelete, func(h harness) memory.Key { return use(h, memory.PreferenceSet, editor(h)) },
			func(h harness, out memory.Key) bool { return out.Key == "editor" && len(preferred(h)) == 0 }),
		mosaictest.NewCase(memory.InsightCreate, note, func(h harness, out memory.Ref) bool { return out.ID != "" && remembered(h)[0].ID == out.ID }),
		mosaictest.NewCase(memory.InsightList, func(h harness) capability.Page { noted(h); return capability.Page{} },
			func(_ harness, out capability.List[memory.Insight]) bool { return len(out.Items) == 1 }),
		mosaictest.NewCase(memory.InsightSearch, func(h harness) memory.SearchInput { noted(h); return memory.SearchInput{Query: "when is it deployed?"} },
			func(_ harness, out memory.Found) bool { return out.Method == memory.ByText && len(out.Items) == 1 }),
		mosaictest.NewCase(memory.InsightDelete, noted, func(h harness, out memory.Ref) bool { return out.ID != "" && len(remembered(h)) == 0 }),
	}
}

func logCases() []mosaictest.Case {
	lines := func(harness) agentlog.AddInput {
		return agentlog.AddInput{Session: "s-1", Lines: []agentlog.Line{{Content: "cloned src/app"}, {Level: "error", Content: "the build timed out"}}}
	}
	atOnce := func(h harness) agentlog.RunInput {
		use(h, agentlog.Add, lines(h))
		return agentlog.RunInput{Hot: time.Nanosecond, Warm: time.Nanosecond}
	}
	aged := func(h harness) capability.Page { operate(h, agentlog.JobRun, atOnce(h)); return capability.Page{} }
	return []mosaictest.Case{
		mosaictest.NewCase(agentlog.Add, lines, func(_ harness, out agentlog.Added) bool { return out.Entries == 2 }),
		mosaictest.NewCase(agentlog.Search, func(h harness) agentlog.SearchInput { atOnce(h); return agentlog.SearchInput{Query: `"App" clone*`} },
			func(_ harness, out capability.List[agentlog.Entry]) bool {
				return len(out.Items) == 1 && out.Items[0].Level == "info"
			}),
		mosaictest.NewCase(agentlog.JobRun, atOnce, func(_ harness, out agentlog.Aged) bool { return out == agentlog.Aged{Summarised: 2, Archived: 2} }),
		mosaictest.NewCase(agentlog.JobList, func(h harness) capability.Page {
			in := atOnce(h)
			operate(h, agentlog.JobRun, agentlog.RunInput{Hot: in.Hot})
			return capability.Page{}
		}, func(_ harness, out capability.List[agentlog.Job]) bool {
			return len(out.Items) == 1 && strings.HasSuffix(out.Items[0].Summary, "error: the build timed out")
		}),
		mosaictest.NewCase(agentlog.JobView, func(h harness) (in agentlog.JobInput) {
			for _, job := range use(h, agentlog.JobList, aged(h)).Items {
				if job.Kind == agentlog.Archived {
					in.ID = job.ID
				}
			}
			return in
		}, func(_ harness, out capability.List[agentlog.Entry]) bool {
			return len(out.Items) == 2 && out.Items[1].Content == "the build timed out"
		}),
	}
}
