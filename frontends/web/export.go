package web

import (
	"encoding/csv"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// export streams the events that the URL selects as a download. start writes what comes before them.
func (v *visit) export(name, mediaType string, start func(), write func(audit.Event) error) {
	started := false
	begin := func() {
		if !started {
			v.w.Header().Set("Content-Type", mediaType)
			v.w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
			start()
		}
		started = true
	}
	v.allow(audit.EventExport.Timeout)
	ctx := listening(v.ctx, func(e audit.Event) error { begin(); return write(e) })
	switch _, err := audit.EventExport.Call(ctx, v.calls, v.auditFilter(), v.queried(audit.EventExport, filterNames...)); {
	case err == nil:
		begin()
	case started:
		panic(http.ErrAbortHandler) // so that the browser does not take half a file for a whole one
	default:
		v.fail(err)
	}
}

func exportNDJSON(v *visit) {
	v.export("audit.ndjson", envelope.StreamType, func() {}, func(e audit.Event) error {
		line, err := json.Marshal(e, capability.OutputOptions)
		if err == nil {
			_, err = v.w.Write(append(line, '\n'))
		}
		return err
	})
}

func exportCSV(v *visit) {
	table := csv.NewWriter(v.w)
	defer table.Flush()
	v.export("audit.csv", "text/csv; charset=utf-8", func() {
		_, _ = v.w.Write([]byte("\uFEFF")) // which tells a spreadsheet the encoding
		_ = table.Write([]string{"time", "event", "actor", "lane", "capability", "phase", "status", "target", "arguments", "codes", "duration_us", "correlation_id", "idempotency_key"})
	}, func(e audit.Event) error {
		row := []string{
			e.Time.Format(time.RFC3339Nano), e.ID, e.Actor.String(), e.Actor.Lane, e.CapabilityID, string(e.Phase), string(e.Status),
			objectCell(e.Target), objectCell(e.Arguments), strings.Join(e.Codes, " "), strconv.FormatInt(e.DurationUs, 10), e.CorrelationID, e.IdempotencyKey,
		}
		for i := range row {
			row[i] = inert(row[i])
		}
		return table.Write(row)
	})
}

// objectCell writes fields as JSON with no separator in a text, at which a spreadsheet that
// expects semicolons would start a new cell.
func objectCell(fields envelope.Scalars) string {
	text, _ := json.Marshal(fields, capability.OutputOptions) // scalars always marshal
	return strings.ReplaceAll(string(text), ";", `\u003b`)
}

// inert keeps a spreadsheet from taking a cell for a formula.
func inert(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
