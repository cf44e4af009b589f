-- The tables of release 516ba2d, with a batch whose third item is next.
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
);
CREATE INDEX batches_by_age ON batches (created_at);
CREATE TABLE batch_items (
	batch_id TEXT NOT NULL,
	number   BIGINT NOT NULL,
	status   TEXT NOT NULL DEFAULT 'queued',
	attempts BIGINT NOT NULL DEFAULT 0,
	size     BIGINT NOT NULL,
	params   TEXT NOT NULL,
	outcome  TEXT NOT NULL DEFAULT '{}',
	PRIMARY KEY (batch_id, number)
);
CREATE INDEX batch_items_by_status ON batch_items (batch_id, status, number);
INSERT INTO batches VALUES ('batch-old', 'visit', 1, 1, 0, 4, 3, 1, 1, 0, FALSE, 0, 0,
	'{"name":"visit","source":"async function run({ n }) { return n * 10 }","parameters":[{"name":"n","type":"integer","required":true}],"version":1,"runs":0}');
INSERT INTO batch_items VALUES
	('batch-old', 1, 'completed', 1, 37, '{"n":1}', '{"output":10,"duration_ms":12}'),
	('batch-old', 2, 'failed', 1, 90, '{"n":2}', '{"code":"script_failed","error":"the script failed at line 1: down","duration_ms":9}'),
	('batch-old', 3, 'queued', 0, 7, '{"n":3}', '{}'),
	('batch-old', 4, 'queued', 0, 7, '{"n":4}', '{}')
