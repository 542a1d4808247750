package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// PageInput pages through something that a repository has.
type PageInput struct {
	Repo
	capability.Page
}

// LabelList lists labels.
var LabelList = capability.Define(reading(capability.Spec{
	ID: "git.label.list", Summary: "List the labels of a repository and of its organisation",
	Examples: []string{"mosaic git label list --all"},
}, "read:issue", "read:organization"), func(ctx context.Context, forge Forge, in PageInput) (capability.List[Label], error) {
	set, err := forge.Labels(ctx, in.FullName)
	set.notePartial(ctx)
	return capability.Paged(set.Labels, in.Page), err
})

// LabelTarget names a label.
type LabelTarget struct {
	Repo
	Name string `json:"name" role:"target,positional" validate:"required,max=50" help:"The label's name"`
}

// Canonicalize trims the name.
func (t *LabelTarget) Canonicalize() error { return CanonicalLine("name", &t.Name) }

// LabelInput is a label's name and looks.
type LabelInput struct {
	LabelTarget
	Color       string  `json:"color" role:"argument" help:"Colour as six hexadecimal digits, such as d73a4a"`
	Description *string `json:"description" role:"argument" validate:"omitempty,max=200" help:"What the label is for"`
}

// Canonicalize accepts a colour as CSS writes it.
func (in *LabelInput) Canonicalize() error {
	color := strings.TrimPrefix(strings.ToLower(in.Color), "#")
	if len(color) == 3 {
		color = string([]byte{color[0], color[0], color[1], color[1], color[2], color[2]})
	}
	if in.Color != "" && (len(color) != 6 || strings.Trim(color, "0123456789abcdef") != "") {
		return invalid("color", "must be six hexadecimal digits, such as d73a4a")
	}
	in.Color = color
	return nil
}

// over returns label with the looks that were given.
func (in LabelInput) over(label Label) Label {
	label.Color, label.Description = cmp.Or(in.Color, label.Color), valueOr(in.Description, label.Description)
	return label
}

// LabelCreate makes a label.
var LabelCreate = capability.DefineWrite(writing(capability.Spec{
	ID: "git.label.create", Summary: "Create a label",
	Description: "A name that the repository or its organisation already has, in any letter case, is refused.",
	Examples:    []string{"mosaic git label create 'needs review' --color fbca04"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in LabelInput) (Label, error) {
	c := labelChange(forge, in.FullName, "create the label", forge.CreateLabel, func(set LabelSet) (Label, error) {
		label := in.over(Label{Name: in.Name, Color: "ededed"})
		return label, set.free(label)
	})
	c.ref = func(l Label) string { return strconv.FormatInt(l.ID, 10) }
	return c.apply(ctx, w)
})

// LabelEditInput changes a label.
type LabelEditInput struct {
	LabelInput
	NewName string `json:"newName" role:"argument" validate:"max=50" help:"New name"`
}

// Canonicalize refuses an edit that changes nothing.
func (in *LabelEditInput) Canonicalize() error {
	if in.NewName == "" && in.Color == "" && in.Description == nil {
		return nothingToChange()
	}
	return CanonicalLine("newName", &in.NewName)
}

// LabelEdit changes a label.
var LabelEdit = capability.DefineWrite(writing(capability.Spec{
	ID: "git.label.edit", Summary: "Rename a label, or change its colour or description", Destructive: true,
	Examples: []string{"mosaic git label edit bug --new-name defect --color d73a4a"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in LabelEditInput) (Label, error) {
	return labelChange(forge, in.FullName, "edit the label", forge.EditLabel, func(set LabelSet) (Label, error) {
		label, err := set.own(in.Name)
		if label = in.over(label); err != nil || in.NewName == "" {
			return label, err
		}
		label.Name = in.NewName
		return label, set.free(label)
	}).apply(ctx, w)
})

// LabelDelete deletes a label, and returns what it was.
var LabelDelete = capability.DefineWrite(writing(capability.Spec{
	ID: "git.label.delete", Summary: "Delete a label, and take it off every issue", Destructive: true,
	Examples: []string{"mosaic git label delete wontfix"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in LabelTarget) (Label, error) {
	return capability.Once(ctx, w, deletion("delete the label",
		chooseLabel(forge, in.FullName, func(set LabelSet) (Label, error) { return set.own(in.Name) }),
		func(ctx context.Context, label Label) error { return forge.DeleteLabel(ctx, in.FullName, label) },
		func(ctx context.Context, label Label) (bool, error) {
			set, err := forge.Labels(ctx, in.FullName)
			return !slices.ContainsFunc(set.Labels, func(l Label) bool { return l.ID == label.ID }), err
		}))
})

func chooseLabel(forge Vocabulary, repo string, choose func(LabelSet) (Label, error)) func(context.Context) (Label, error) {
	return func(ctx context.Context) (Label, error) {
		set, err := forge.Labels(ctx, repo)
		if err != nil {
			return Label{}, err
		}
		return choose(set)
	}
}

// labelChange writes the label that want returns. A new one has no ID.
func labelChange(forge Vocabulary, repo, name string, write func(context.Context, string, Label) (Label, error), want func(LabelSet) (Label, error)) change[Label, Label] {
	return change[Label, Label]{
		name: name, prepare: chooseLabel(forge, repo, want),
		send: func(ctx context.Context, label Label) (Label, error) { return write(ctx, repo, label) },
		read: func(ctx context.Context, _ Label) ([]Label, error) {
			set, err := forge.Labels(ctx, repo)
			return set.Labels, err
		},
		is: func(want, got Label) bool { want.ID = cmp.Or(want.ID, got.ID); return want == got },
	}
}

// own returns the repository's label with a name.
func (s LabelSet) own(name string) (Label, error) {
	named, err := lookUp("label", name, s.Labels, func(l Label) string { return l.Name })
	if named.Matches = filter(named.Matches, func(l Label) bool { return !l.Inherited }); err == nil && len(named.Matches) == 0 {
		err = envelope.Invalid.New("label.inherited", "the label %q belongs to the organisation, and so to all its repositories; change it on the forge", named.Name).At("name")
	}
	return only("label", named, err)
}

// free refuses a label whose name another has.
func (s LabelSet) free(label Label) error {
	if i := slices.IndexFunc(s.Labels, func(l Label) bool { return l.ID != label.ID && strings.EqualFold(l.Name, label.Name) }); i >= 0 {
		return envelope.Failed.New("label.exists", "there is a label %q already; use it, or choose another name", s.Labels[i].Name)
	}
	return nil
}
