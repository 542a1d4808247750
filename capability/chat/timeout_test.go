package chat_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// userOf returns a user of the real engine and store, whose agent's model always gives one answer.
func userOf(t *testing.T, answer modeltest.Answer) capability.Invoker {
	is, db, rules := is.New(t), storetest.OnSQLite(t), policy.New(policy.Document{}, 1)
	trail, err := db.Trail(t.Context(), make([]byte, 32))
	is.NoErr(err)
	vault, err := db.Secrets(t.Context(), nil)
	is.NoErr(err)
	script := modeltest.Script(func(model.Request) modeltest.Answer { return answer })
	desk := &chat.Desk{
		Store: db.Conversations(), Catalog: capability.NewCatalog(chat.Domain), Policy: func() *policy.Policy { return rules }, Open: t.Context(),
		Providers: &model.Providers{Vault: vault, Connect: script.Connect, Host: registry.HostFrom([]string{"HOME=" + t.TempDir(), "OPENAI_API_KEY=scripted-key"})},
		Attend: func(ctx context.Context, _ policy.Actor) (context.Context, context.CancelFunc) {
			return context.WithCancel(ctx)
		},
	}
	ports := capability.Ports{capability.Supply(desk), capability.Supply(db.Toolshed()), capability.Supply(&bridge.Desk{Register: db.Toolshed()})}
	e := engine.New(engine.Config{Catalog: desk.Catalog, Policy: desk.Policy, Ledger: db.Ledger(), Trail: trail, Ports: ports})
	desk.As = e.As
	return e.As(policy.Actor{Kind: policy.User, Name: "ada", Lane: policy.UserRole})
}

func TestAReplyEndsAfterThirtyMinutesAndKeepsItsText(t *testing.T) {
	for hang, ending := range map[bool]string{false: "", true: "it ran out of time"} {
		synctest.Test(t, func(t *testing.T) {
			is, began := is.New(t), time.Now()
			ada := userOf(t, modeltest.Answer{Text: "Well", Pause: 30*time.Minute - time.Millisecond, Hang: hang})
			res, err := chat.Send.Call(t.Context(), ada, chat.SendInput{Content: "Think"})
			is.NoErr(err)
			is.True(time.Since(began) <= 30*time.Minute)
			is.Equal(res.Data, chat.Reply{ConversationID: res.Data.ConversationID, Content: "Well", Ending: ending})
			stored, err := chat.Follow.Call(t.Context(), ada, chat.FollowInput{Ref: chat.Ref{ID: res.Data.ConversationID}})
			is.NoErr(err)
			is.Equal(stored.Data, res.Data)
		})
	}
}
