// Command gates runs a task's quality gates in the current folder, as `mosaic gate run` does.
//
//	go run ./examples/gates < task.json
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/mosaicstack/mosaic/adapter/eventlog"
	"github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func main() {
	if err := judge(context.Background(), os.Stdin); err != nil {
		log.Fatal(err)
	}
}

func judge(ctx context.Context, file io.Reader) error {
	text, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	task, err := macp.ParseTask(text)
	if err != nil {
		return err
	}
	runner := macp.Runner{Shell: shell.Shell{}, Events: eventlog.File("events.ndjson")}
	report, err := runner.Run(ctx, task)
	for _, result := range report.GateResults {
		fmt.Println(result.Outcome, result.Command)
	}
	if err == nil && !report.Passed {
		return fmt.Errorf("the task %s did not pass its gates", task.ID)
	}
	return err
}
