// Package brain keeps projects, missions and tasks: who may see them, what a task waits for,
// and the capabilities that create and change them. Package coord hands the tasks to workers.
package brain
