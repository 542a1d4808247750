package store_test

import (
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/memory"
)

func TestWordsMatchWhateverTheirAccentsAndCase(t *testing.T) {
	insights := storetest.New(t).Open(t).Memory()
	for id, content := range map[string]string{
		"composed": "Meet at the Café", "decomposed": "her re\u0301sume\u0301", "plain": "Zurich office", "stacked": "Hà Nội",
		"cyrillic": "Мой отчёт", "quoted": "“déployé”—twice…",
	} {
		is.New(t).NoErr(insights.AddInsight(t.Context(), "ada", memory.Insight{ID: id, Content: content, CreatedAt: time.Now()}))
	}
	for query, want := range map[string]string{
		"cafe": "composed", "CAFÉ": "composed", "cafe\u0301s": "composed", "résumé": "decomposed", "resume": "decomposed", "Zürich": "plain",
		"ha noi": "stacked", "мой ОТЧЁТ": "cyrillic", "мои": "", "deploye twice": "quoted",
	} {
		found, err := insights.Insights(t.Context(), "ada", capability.WordsOf(query), 10)
		if got := append(found, memory.Insight{})[0].ID; err != nil || got != want {
			t.Errorf("%s: want %q, got %q, %v", query, want, got, err)
		}
	}
}
