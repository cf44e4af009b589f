PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO river_migration VALUES('main',1,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',2,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',3,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',4,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',5,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',6,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',7,'2026-12-31 04:20:57');
INSERT INTO river_migration VALUES('main',8,'2026-12-31 04:20:57');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
CREATE TABLE schema_versions (owner TEXT PRIMARY KEY, version BIGINT NOT NULL);
INSERT INTO schema_versions VALUES('jobs',1);
INSERT INTO schema_versions VALUES('schedule_repair',0);
INSERT INTO schema_versions VALUES('webhook',0);
INSERT INTO schema_versions VALUES('run',1);
INSERT INTO schema_versions VALUES('batch',3);
INSERT INTO schema_versions VALUES('schedule',1);
CREATE TABLE unfinished (
		kind      TEXT NOT NULL,
		id        TEXT NOT NULL,
		river_id  BIGINT PRIMARY KEY,
		beats     BIGINT NOT NULL DEFAULT 0,
		cancelled BOOLEAN NOT NULL DEFAULT FALSE
	);
CREATE TABLE runs (
		id         TEXT PRIMARY KEY,
		status     TEXT NOT NULL,
		steps      BIGINT NOT NULL,
		created_ms BIGINT NOT NULL,
		changed_ms BIGINT NOT NULL,
		changed_by TEXT NOT NULL,
		request    TEXT NOT NULL,
		record     TEXT NOT NULL
	);
CREATE TABLE run_steps (
		run_id TEXT NOT NULL,
		n      BIGINT NOT NULL,
		step   TEXT NOT NULL,
		PRIMARY KEY (run_id, n)
	);
CREATE TABLE batches (
		id          TEXT PRIMARY KEY,
		name        TEXT NOT NULL,
		version     BIGINT NOT NULL,
		concurrency BIGINT NOT NULL,
		retries     BIGINT NOT NULL,
		total       BIGINT NOT NULL,
		released    BIGINT NOT NULL,
		completed   BIGINT NOT NULL DEFAULT 0,
		failed      BIGINT NOT NULL DEFAULT 0,
		cancelled   BIGINT NOT NULL DEFAULT 0,
		cancelling  BOOLEAN NOT NULL DEFAULT FALSE,
		created_at  BIGINT NOT NULL,
		changed_at  BIGINT NOT NULL,
		script      TEXT NOT NULL
	, login TEXT NOT NULL DEFAULT '');
INSERT INTO batches VALUES('batch-eqepo4hqylqg','ticket',2,4,0,1,1,0,1,0,0,1798690862603,1798690872458,'{"name":"ticket","source":"async function run({ site, title }) {\n  await browser.goto(`${site}/new`);\n  await browser.fill(''role=textbox[name=\"Title\"s]'', title);\n  await browser.click(''role=button[name=\"Send now\"s]'', { expect: { request: ''POST'' } });\n  return browser.text(''h1'');\n}\n","parameters":[{"name":"site","type":"string","required":true,"example":"http://127.0.0.1:18601"},{"name":"title","type":"string","required":true,"example":"Broken hinge"}],"version":2,"runs":4,"recorded_with":"desk","elements":[{"selector":"role=textbox[name=\"Title\"s]","look":{"role":"textbox","name":"Title","tag":"input","type":"text","attributes":{"name":"title"},"after":"Send","varies":true}},{"selector":"h1","look":{"role":"heading","tag":"h1","read":true,"varies":true}},{"selector":"role=button[name=\"Send now\"s]","look":{"role":"button","name":"Send now","tag":"button","type":"submit","attributes":{"id":"send"},"before":"Title","varies":true}}]}','desk');
CREATE TABLE batch_items (
		batch_id TEXT NOT NULL,
		number   BIGINT NOT NULL,
		status   TEXT NOT NULL DEFAULT 'queued',
		attempts BIGINT NOT NULL DEFAULT 0,
		size     BIGINT NOT NULL,
		params   TEXT NOT NULL,
		outcome  TEXT NOT NULL DEFAULT '{}', earlier_attempts BIGINT NOT NULL DEFAULT 0,
		PRIMARY KEY (batch_id, number)
	);
INSERT INTO batch_items VALUES('batch-eqepo4hqylqg',1,'failed',2,1471,'{"site":"http://127.0.0.1:18601","title":"Loose tile"}',replace('{"code":"script_failed","error":"the script failed at line 4: browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}}) failed with not_found: Nothing matches \"role=button[name=\\\"Send now\\\"s]\". Correct the selector, or raise timeout_ms if the element comes late.\nIt was button \"Send now\", and no element is clearly that.\n4 | await browser.click(''role=button[name=\"Send now\"s]'', { expect: { request: ''POST'' } });\nPage: http://127.0.0.1:18601/new\nScreenshot: /data/files/failed-runs/20261231-042112.313.ticket.script-rt5ld2wdap5e.jpg\nSnapshot: /data/files/failed-runs/20261231-042112.313.ticket.script-rt5ld2wdap5e.txt","failure":{"line":4,"call":"browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}})","code":"not_found","url":"http://127.0.0.1:18601/new","screenshot":{"name":"20261231-042112.313.ticket.script-rt5ld2wdap5e.jpg","path":"/data/files/failed-runs/20261231-042112.313.ticket.script-rt5ld2wdap5e.jpg","bytes":9288,"url":"/v1/files/files/failed-runs/20261231-042112.313.ticket.script-rt5ld2wdap5e.jpg"},"snapshot":{"name":"20261231-042112.313.ticket.script-rt5ld2wdap5e.txt","path":"/data/files/failed-runs/20261231-042112.313.ticket.script-rt5ld2wdap5e.txt","bytes":72,"url":"/v1/files/files/failed-runs/20261231-042112.313.ticket.script-rt5ld2wdap5e.txt"}},"duration_ms":5203}\012','\012',char(10)),1);
CREATE TABLE schedules (
		name    TEXT PRIMARY KEY,
		next_at BIGINT NOT NULL DEFAULT 0,
		record  TEXT NOT NULL DEFAULT '{}'
	);
INSERT INTO schedules VALUES('nightly',0,'{"script":"ticket","params":{"site":"http://127.0.0.1:18601","title":"Loose tile"},"login":"desk","cron":"30 6 * * 1-5","timezone":"Europe/Lisbon","paused":true,"repair":false,"webhook":"http://127.0.0.1:18601/hook","notify":"change","secret":"whsec_c2FtcGxlLXNhbXBsZS1zYW1wbGUtc2FtcGxlLXNhbXA=","created_at":"2026-12-31T04:20:57.252Z","updated_at":"2026-12-31T04:20:57.252Z","runs":2,"output_digest":"405547c9559fa08268de42d6cc950b3f1ca475341fc58bb8462aca2493c541b5","failures":1,"failure_told":true,"repair_tried":false}');
CREATE TABLE schedule_runs (
		id       TEXT PRIMARY KEY,
		schedule TEXT NOT NULL,
		number   BIGINT NOT NULL,
		active   BOOLEAN NOT NULL DEFAULT TRUE,
		orphan   BOOLEAN NOT NULL DEFAULT FALSE,
		send_at  BIGINT NOT NULL DEFAULT 0,
		sending  BOOLEAN NOT NULL DEFAULT FALSE,
		size     BIGINT NOT NULL DEFAULT 0,
		record   TEXT NOT NULL,
		message  TEXT NOT NULL DEFAULT '',
		result   TEXT NOT NULL DEFAULT '{}'
	);
INSERT INTO schedule_runs VALUES('2rm4yfhitbpsqturi4quhdhj44','nightly',1,0,0,0,0,19,'{"run":1,"script":"ticket","trigger":"manual","status":"completed","due_at":"2026-12-31T04:20:57.259Z","started_at":"2026-12-31T04:20:57.281Z","finished_at":"2026-12-31T04:20:58.625Z","delivery":{"id":"msg_2rm4yfhitbpsqturi4quhdhj44","type":"schedule.completed","status":"delivered","attempts":1}}','{"type":"schedule.completed","timestamp":"2026-12-31T04:20:58.625Z","data":{"schedule":"nightly","run":1,"script":"ticket","trigger":"manual","status":"completed","due_at":"2026-12-31T04:20:57.259Z","started_at":"2026-12-31T04:20:57.281Z","finished_at":"2026-12-31T04:20:58.625Z","output":"Thanks","failures":0},"text":"Spyglass: the schedule `nightly` completed (run 1 of the script `ticket`).\n```\n\"Thanks\"\n```","unfurl_links":false,"unfurl_media":false}','{"output":"Thanks"}');
INSERT INTO schedule_runs VALUES('euw6ywucc4bqwk3ywzicee5jop','nightly',2,0,0,0,0,1336,'{"run":2,"script":"ticket","trigger":"manual","status":"failed","due_at":"2026-12-31T04:20:58.68Z","started_at":"2026-12-31T04:20:58.725Z","finished_at":"2026-12-31T04:21:02.5Z","code":"script_failed","error":"the script failed at line 4: browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}}) failed with not_found: Nothing matches \"role=button[name=\\\"Send now\\\"s]\". Correct the selector, or raise timeout_ms if the element comes late.\nIt was button \"Send now\", and no element is clearly that.\n4 | await browser.click(''role=button[name=\"Send now\"s]'', { expect: { request: ''POST'' } });\nPage: http://127.0.0.1:18601/new\nScreenshot: /data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg\nSnapshot: /data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt","delivery":{"id":"msg_euw6ywucc4bqwk3ywzicee5jop","type":"schedule.failed","status":"delivered","attempts":1}}','{"type":"schedule.failed","timestamp":"2026-12-31T04:21:02.5Z","data":{"schedule":"nightly","run":2,"script":"ticket","trigger":"manual","status":"failed","due_at":"2026-12-31T04:20:58.68Z","started_at":"2026-12-31T04:20:58.725Z","finished_at":"2026-12-31T04:21:02.5Z","code":"script_failed","error":"the script failed at line 4: browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}}) failed with not_found: Nothing matches \"role=button[name=\\\"Send now\\\"s]\". Correct the selector, or raise timeout_ms if the element comes late.\nIt was button \"Send now\", and no element is clearly that.\n4 | await browser.click(''role=button[name=\"Send now\"s]'', { expect: { request: ''POST'' } });\nPage: http://127.0.0.1:18601/new\nScreenshot: /data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg\nSnapshot: /data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt","failure":{"line":4,"call":"browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}})","code":"not_found","url":"http://127.0.0.1:18601/new","screenshot":{"name":"20261231-042102.433.ticket.script-qhrri3kdofo4.jpg","path":"/data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg","bytes":9288,"url":"/v1/files/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg"},"snapshot":{"name":"20261231-042102.433.ticket.script-qhrri3kdofo4.txt","path":"/data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt","bytes":72,"url":"/v1/files/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt"}},"failures":1},"text":"Spyglass: the schedule `nightly` failed (run 2 of the script `ticket`).\n```\nthe script failed at line 4: browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}}) failed with not_found: Nothing matches \"role=button[name=\\\"Send now\\\"s]\". Correct the selector, or raise timeout_ms if the element comes late.\nIt was button \"Send now\", and no element is clearly that.\n4 | await browser.click(''role=button[name=\"Send now\"s]'', { expect: { request: ''POST'' } });\nPage: http://127.0.0.1:18601/new\nScreenshot: /data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg\nSnapshot: /data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt\n```","unfurl_links":false,"unfurl_media":false}','{"failure":{"line":4,"call":"browser.click(\"role=button[name=\\\"Send now\\\"s]\", {\"expect\":{\"request\":\"POST\"}})","code":"not_found","url":"http://127.0.0.1:18601/new","screenshot":{"name":"20261231-042102.433.ticket.script-qhrri3kdofo4.jpg","path":"/data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg","bytes":9288,"url":"/v1/files/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.jpg"},"snapshot":{"name":"20261231-042102.433.ticket.script-qhrri3kdofo4.txt","path":"/data/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt","bytes":72,"url":"/v1/files/files/failed-runs/20261231-042102.433.ticket.script-qhrri3kdofo4.txt"}}}');
DELETE FROM sqlite_sequence;
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
CREATE INDEX unfinished_by_id ON unfinished (kind, id);
CREATE INDEX runs_by_creation ON runs (created_ms);
CREATE INDEX runs_by_change ON runs (changed_ms);
CREATE INDEX batches_by_age ON batches (created_at);
CREATE INDEX batch_items_by_status ON batch_items (batch_id, status, number);
CREATE INDEX schedules_by_time ON schedules (next_at);
CREATE INDEX schedule_runs_by_number ON schedule_runs (schedule, number);
CREATE UNIQUE INDEX schedule_runs_active ON schedule_runs (schedule) WHERE active;
CREATE INDEX schedule_runs_unsent ON schedule_runs (schedule, number) WHERE send_at > 0;
COMMIT;
