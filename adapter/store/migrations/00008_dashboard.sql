-- What seats did in each minute or hour, which is span seconds long. It is filled with
-- trail_index. tally is JSON, in the given version.
CREATE TABLE trail_tallies (
    span    BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    version INTEGER NOT NULL,
    tally   TEXT NOT NULL,
    PRIMARY KEY (span, at)
);

-- A board reads the first few tasks of each status.
CREATE INDEX tasks_by_mission_status ON tasks (mission, status, ordinal) WHERE mission IS NOT NULL;
CREATE INDEX tasks_by_project_status ON tasks (project, status, ordinal) WHERE project IS NOT NULL;
