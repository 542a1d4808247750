package coord

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"coord": "Run missions on workers", "coord mission": "Plan and steer missions", "coord task": "Hand tasks to workers",
		"coord event": "Read what happened to missions' tasks", "worker": "Do missions' tasks in seats",
	},
	Capabilities: []capability.Entry{
		MissionCreate, MissionImport, MissionList, MissionView, MissionUpdate, MissionPause, MissionResume, MissionCancel, MissionDelete,
		TaskDispatch, TaskReady, TaskBoard, TaskClaim, TaskHeartbeat, TaskReport, TaskComplete, TaskFail, EventList,
	},
}
