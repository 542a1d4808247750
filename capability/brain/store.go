package brain

import (
	"context"
	"errors"
	"time"

	"github.com/mosaicstack/mosaic/capability/macp"
)

// ErrMissing says that a store has no such record.
var ErrMissing = errors.New("no such record")

// Viewer is whose records are wanted: those of Audience, and those shared with Actor. Its
// zero value sees all.
type Viewer struct{ Audience, Actor string }

// Filter selects records. An empty field matches any.
type Filter struct {
	Viewer
	// ID is a record's own or, for events, their task's.
	ID, Project, Mission string
	// Status and Queue are for tasks.
	Status macp.Status
	Queue  string
	// After passes over the events up to this sequence.
	After int64
	// OldestFirst turns the order round.
	OldestFirst bool
	// Brief says that a task's Summary is all that is wanted of it.
	Brief bool
	// Whole lifts the limits of a list, for work that needs all of a mission.
	Whole bool
	Limit int
}

// Shelf reads the records of one kind.
type Shelf[T any] interface {
	// Get returns ErrMissing if there is none.
	Get(id string) (T, error)
	// List returns the newest first.
	List(f Filter) ([]T, error)
}

// Table also changes them.
type Table[T any] interface {
	Shelf[T]
	Put(record T) error
	// Delete also drops the record's shares and links.
	Delete(id string) error
}

// Book is the records, as one transaction sees them. Outside Store.Write it only reads.
type Book interface {
	Projects() Table[Project]
	Missions() Table[Mission]
	Tasks() Table[Task]
	// Events lists a task's story, which outlives the task.
	Events() Shelf[Event]
	Append(t Task, event macp.Event) error

	// Share sets whom a record is shared with, and Link what a task depends on.
	Share(id string, actors []string) error
	Link(id string, dependencies []string) error
	Dependents(id string) ([]Task, error)
	// Due returns the tasks whose DueAt is set and no later than by, the earliest first.
	Due(by time.Time, limit int) ([]Task, error)
	Progress(mission string) (Progress, error)
}

// Topic is a kind of change to wait for.
type Topic string

// The topics: a task is put in a queue; one is given a DueAt; an event is appended.
const (
	TaskQueued    Topic = "task-queued"
	TaskDue       Topic = "task-due"
	EventAppended Topic = "event-appended"
)

// Store holds the records.
type Store interface {
	Read(ctx context.Context) Book
	// Write runs change while no other Write does, and keeps all of its changes or none.
	Write(ctx context.Context, change func(Book) error) error
	// Watch returns a channel that is closed at the next such change. Take it before you look.
	Watch(topic Topic) <-chan struct{}
}
