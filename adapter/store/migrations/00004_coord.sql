-- record is the whole record as JSON, in the given version; the other columns are for
-- finding it. ordinal orders lists: it is the time of creation, or an event's sequence.
-- A column that does not apply is NULL, which keeps the row out of that column's index.
CREATE TABLE projects (
    id       TEXT PRIMARY KEY,
    ordinal  BIGINT NOT NULL,
    audience TEXT NOT NULL,
    version  INTEGER NOT NULL,
    record   TEXT NOT NULL
);
CREATE INDEX projects_in_order ON projects (ordinal);
CREATE INDEX projects_by_audience ON projects (audience, ordinal);

CREATE TABLE missions (
    id       TEXT PRIMARY KEY,
    ordinal  BIGINT NOT NULL,
    audience TEXT NOT NULL,
    project  TEXT,
    version  INTEGER NOT NULL,
    record   TEXT NOT NULL
);
CREATE INDEX missions_in_order ON missions (ordinal);
CREATE INDEX missions_by_audience ON missions (audience, ordinal);
CREATE INDEX missions_by_project ON missions (project, ordinal) WHERE project IS NOT NULL;

CREATE TABLE tasks (
    id       TEXT PRIMARY KEY,
    ordinal  BIGINT NOT NULL,
    audience TEXT NOT NULL,
    project  TEXT,
    mission  TEXT,
    status   TEXT NOT NULL,
    blocked  BOOLEAN NOT NULL,
    queue    TEXT,
    due_at   BIGINT,
    version  INTEGER NOT NULL,
    record   TEXT NOT NULL
);
CREATE INDEX tasks_in_order ON tasks (ordinal);
CREATE INDEX tasks_by_audience ON tasks (audience, ordinal);
CREATE INDEX tasks_by_project ON tasks (project, ordinal) WHERE project IS NOT NULL;
CREATE INDEX tasks_by_mission ON tasks (mission, status, blocked) WHERE mission IS NOT NULL;
CREATE INDEX tasks_by_status ON tasks (status, ordinal);
CREATE INDEX tasks_ready ON tasks (queue, ordinal) WHERE queue IS NOT NULL;
CREATE INDEX tasks_due ON tasks (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE task_links (
    task       TEXT NOT NULL,
    dependency TEXT NOT NULL,
    PRIMARY KEY (task, dependency)
);
CREATE INDEX task_links_by_dependency ON task_links (dependency);

-- id is the task's.
CREATE TABLE task_events (
    ordinal  {{.RowNumber}} PRIMARY KEY,
    id       TEXT NOT NULL,
    audience TEXT NOT NULL,
    project  TEXT,
    mission  TEXT,
    version  INTEGER NOT NULL,
    record   TEXT NOT NULL
);
CREATE INDEX task_events_by_task ON task_events (id, ordinal);
CREATE INDEX task_events_by_audience ON task_events (audience, ordinal);
CREATE INDEX task_events_by_project ON task_events (project, ordinal) WHERE project IS NOT NULL;
CREATE INDEX task_events_by_mission ON task_events (mission, ordinal) WHERE mission IS NOT NULL;

-- id is a project's, a mission's or a task's.
CREATE TABLE shares (
    id    TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (id, actor)
);
CREATE INDEX shares_by_actor ON shares (actor, id);
