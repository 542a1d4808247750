package cli

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// The output formats.
const (
	formatTable  = "table"
	formatJSON   = "json"
	formatNDJSON = "ndjson"
)

// output writes results to standard output, and all else to standard error.
type output struct {
	format         string
	stdout, stderr io.Writer
	out, err       screen
	// status says that a progress line stands unfinished on the terminal.
	status bool
	// streamed says that items have gone to standard output ahead of the result.
	streamed bool
}

// newOutput looks for --format itself, since an error in the other flags must obey it too.
func newOutput(env Env) *output {
	o := &output{format: formatTable, stdout: env.Stdout, stderr: env.Stderr, out: screenOf(env.Stdout, env.Getenv), err: screenOf(env.Stderr, env.Getenv)}
	for i, arg := range env.Args {
		if arg == "--" {
			break
		}
		if arg == "--format" && i+1 < len(env.Args) {
			arg += "=" + env.Args[i+1]
		}
		if format, ok := strings.CutPrefix(strings.ToLower(arg), "--format="); ok && (format == formatJSON || format == formatNDJSON) {
			o.format = format
		}
	}
	return o
}

func (o *output) help(page helpPage) int {
	_, _ = io.WriteString(o.stdout, page.render(o.out))
	return 0
}

// result shows res, and returns its exit code. d is nil if no capability was named.
func (o *output) result(d *capability.Definition, res envelope.Raw) int {
	o.clearStatus()
	var b bytes.Buffer
	var footer string
	switch {
	case o.format == formatJSON:
		o.envelope(&b, res)
	case res.Data != nil && !o.streamed:
		footer = o.data(&b, d.Out, res.Data)
	case res.Data != nil && o.format == formatTable && isText(d.Streams):
		o.afterText(d.Out, res.Data)
	}
	// A write's verdict stands even if it cannot be shown; a read has then given nothing.
	if _, err := b.WriteTo(o.stdout); err != nil && res.Status == envelope.Succeeded && !d.Mutates() {
		res.Fail(envelope.Unavailable.New("output.unwritable", "cannot write the result: %w", err))
		o.format = formatTable
	}
	if footer != "" {
		fmt.Fprintln(o.stderr, o.err.paint(dim, footer))
	}
	if o.format != formatJSON || res.Status == envelope.Succeeded {
		o.diagnostics(res)
	}
	if o.format == formatTable && res.Status == envelope.Succeeded && res.IdempotencyKey != "" && d.Place != capability.OnSeat {
		fmt.Fprintln(o.stderr, o.err.paint(dim, "idempotency key: "+inertLine(res.IdempotencyKey)))
	}
	return res.Status.ExitCode()
}

func (o *output) envelope(b *bytes.Buffer, res envelope.Raw) {
	if o.out.terminal {
		text, _ := json.Marshal(res, capability.OutputOptions, jsontext.WithIndent("  ")) // its data was valid JSON already
		o.jsonLine(b, text)
		return
	}
	b.Grow(len(res.Data) * 4 / 3) // with less than a quarter to spare, the encoder would copy a large result again
	_ = json.MarshalWrite(b, res, capability.OutputOptions)
	b.WriteByte('\n')
}

// jsonLine writes JSON, which may still hold characters that a terminal obeys.
func (o *output) jsonLine(b *bytes.Buffer, text []byte) {
	if o.out.terminal {
		text = []byte(escape(string(text)))
	}
	b.Write(text)
	b.WriteByte('\n')
}

// data writes a result's data as a table or as lines, and returns a remark on a list.
func (o *output) data(b *bytes.Buffer, t reflect.Type, data jsontext.Value) (footer string) {
	var list capability.List[jsontext.Value]
	if isList(t) && json.Unmarshal(data, &list) == nil {
		footer = listFooter(list)
	} else {
		list.Items = []jsontext.Value{data}
	}
	if v := reflect.New(t); o.format == formatTable && json.Unmarshal(data, v.Interface()) == nil {
		renderer{b, o.out}.value(v.Elem())
		return footer
	}
	for _, item := range list.Items {
		o.jsonLine(b, item)
	}
	return footer
}

func isText(t reflect.Type) bool {
	return t != nil && t.Implements(reflect.TypeFor[capability.Texter]())
}

// afterText shows what a result says besides the text that was streamed, such as why that is not whole.
func (o *output) afterText(t reflect.Type, data jsontext.Value) {
	v, b := reflect.New(t).Elem(), new(bytes.Buffer)
	_ = json.Unmarshal(data, v.Addr().Interface()) // what does not fit is left out
	for _, f := range shownFields(t) {
		if f.view == viewBlock {
			v.FieldByIndex(f.index).SetZero()
		}
	}
	renderer{b, o.err}.record(v)
	_, _ = b.WriteTo(o.stderr)
}

func listFooter(list capability.List[jsontext.Value]) string {
	switch {
	case list.Truncated && list.Total != nil:
		return fmt.Sprintf("%d of %d shown; use --limit N or --all for more", len(list.Items), *list.Total)
	case list.Truncated:
		return fmt.Sprintf("the first %d shown; use --limit N or --all for more", len(list.Items))
	case len(list.Items) == 0:
		return "none found"
	}
	return ""
}

func (o *output) diagnostics(res envelope.Raw) {
	for i, d := range res.Diagnostics {
		label := o.err.paint(yellow, "note:")
		if status := string(res.Status); res.Status != envelope.Succeeded && (i == 0 || d.Code == res.Diagnostics[0].Code) {
			label = o.err.paint(tone(status), status+":")
		}
		fmt.Fprintf(o.stderr, "%s %s %s\n", label, inertLine(d.Message), o.err.paint(dim, "["+inertLine(d.Code)+"]"))
	}
}

// progress shows a status line on a terminal, and streamed items as they come.
func (o *output) progress(d *capability.Definition, p envelope.Progress) error {
	o.clearStatus()
	if p.Item == nil {
		if o.status = o.err.terminal; o.status {
			fmt.Fprint(o.stderr, o.err.paint(dim, shorten(inertLine(p.Message), max(o.err.width-1, 20))))
		}
		return nil
	}
	var b bytes.Buffer
	if o.format != formatTable || !o.row(&b, d.Streams, p.Item) {
		o.jsonLine(&b, p.Item)
	}
	to := o.stderr // standard output holds one envelope and nothing else
	if o.format != formatJSON {
		to, o.streamed = o.stdout, true
	}
	_, err := b.WriteTo(to)
	return err
}

func (o *output) row(b *bytes.Buffer, t reflect.Type, item jsontext.Value) bool {
	if t == nil {
		return false
	}
	list := reflect.MakeSlice(reflect.SliceOf(t), 1, 1)
	if json.Unmarshal(item, list.Index(0).Addr().Interface()) != nil {
		return false
	}
	if r := (renderer{b, o.out}); isText(t) {
		r.value(list.Index(0))
	} else {
		r.items(list, false)
	}
	return true
}

func (o *output) clearStatus() {
	if o.status {
		fmt.Fprint(o.stderr, "\r\x1b[K")
		o.status = false
	}
}
