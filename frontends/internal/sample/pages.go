package sample

import (
	"maps"
	"strconv"
)

// Lists returns the paths of the dashboard's pages that exist without any data, by name.
func Lists() map[string]string {
	return map[string]string{
		"overview": "/", "welcome": "/welcome", "approvals": "/approvals", "missions": "/missions", "projects": "/projects", "tasks": "/tasks",
		"task-list": "/tasks?status=pending", "new-chat": "/chat", "forge": "/forge", "audit": "/audit", "timeline": "/audit/timeline/" + Story,
		"seats": "/seats", "messages": "/messages", "logs": "/logs", "policy": "/policy", "history": "/policy/history", "explain": "/policy/explain",
		"preferences": "/settings", "memory": "/settings/memory", "providers": "/settings/providers", "skills": "/settings/skills",
		"servers": "/settings/servers", "users": "/settings/users", "health": "/settings/health",
	}
}

// Pages returns Lists, and a page for each kind of thing that Fill has made.
func (f *Filled) Pages() map[string]string {
	pages, repo := Lists(), "/forge/home/"+f.Forge.FullName()
	maps.Copy(pages, map[string]string{
		"approval": "/approvals/" + f.Approval, "project": "/projects/" + f.Project, "mission": "/missions/" + f.Mission, "task": "/tasks/" + f.Mission + ".migrate",
		"chat": "/chat/" + f.Conversation, "seat": "/seats/builder-1", "message": "/messages/" + f.Message, "skill": "/settings/skills/" + f.Skill,
		"issues": repo + "/issues", "issue": repo + "/issues/" + strconv.Itoa(f.Merge.Number-1),
		"pulls": repo + "/pulls", "pull": repo + "/pulls/" + strconv.Itoa(f.Merge.Number), "runs": repo + "/runs", "run": repo + "/runs/2",
	})
	return pages
}
