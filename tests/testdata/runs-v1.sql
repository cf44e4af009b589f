-- A database as a killed server left it: five runs that ended, one that was running and one that was queued.
-- Later versions must go on opening it, so it never changes.
BEGIN TRANSACTION;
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
INSERT INTO "river_job" VALUES(1,X'CC15276964C71072756E2D6C767636756B6F7177796366',1,'2026-12-25 12:45:21.982',X'CB1FC71D766D5F323032365F31325F32355431325F34355F32315F393737323730','2026-12-25 12:45:21.978',NULL,'2026-12-25 12:45:21.996','spyglass',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71063363964653530396130613163643366',1,'run','completed','2026-12-25 12:45:21.978',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(2,X'CC15276964C71072756E2D7378783335646D6869336B6C',1,'2026-12-25 12:45:22.034',X'CB1FC71D766D5F323032365F31325F32355431325F34355F32315F393737323730','2026-12-25 12:45:22.006',NULL,'2026-12-25 12:45:22.049','spyglass',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71031393135383361636538366635316335',1,'run','completed','2026-12-25 12:45:22.006',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(3,X'CC15276964C71072756E2D7A676E687361737735657172',1,'2026-12-25 12:45:22.086',X'CB1FC71D766D5F323032365F31325F32355431325F34355F32315F393737323730','2026-12-25 12:45:22.054',NULL,NULL,'spyglass',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71037323837646363373561613765653764',1,'run','running','2026-12-25 12:45:22.054',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(4,X'CC15276964C71072756E2D7436767037636C7365783768',1,'2026-12-25 12:45:23.571',X'CB1FC71D766D5F323032365F31325F32355431325F34355F32315F393737323730','2026-12-25 12:45:23.567',NULL,NULL,'spyglass',1,X'CC5BC71272697665723A756E697175655F6E6F6E6365C71034663630326435373264626134313766CA1363616E63656C5F617474656D707465645F6174CA1E323032362D31322D32355431323A34353A32332E3538333337303530355A',1,'run','running','2026-12-25 12:45:23.567',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(5,X'CC15276964C71072756E2D33723768376267746D713768',1,'2026-12-25 12:45:23.672',X'CB1FC71D766D5F323032365F31325F32355431325F34355F32315F393737323730','2026-12-25 12:45:23.628',NULL,NULL,'spyglass',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71061643162616261313531383066376437',1,'run','running','2026-12-25 12:45:23.628',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(6,X'CC15276964C71072756E2D736770676F64346A3569346D',1,'2026-12-25 12:45:23.725',X'CB1FC71D766D5F323032365F31325F32355431325F34355F32315F393737323730','2026-12-25 12:45:23.681',NULL,NULL,'spyglass',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71036613266613133653537373362303561',1,'run','running','2026-12-25 12:45:23.681',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(7,X'CC15276964C71072756E2D747877676834683567343776',0,NULL,NULL,'2026-12-25 12:45:23.733',NULL,NULL,'spyglass',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71034306537653030356235326665656235',1,'run','available','2026-12-25 12:45:23.733',X'0B',NULL,NULL);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
INSERT INTO "river_leader" VALUES('2026-12-25 12:45:21.980','2026-12-25 12:45:36.980','vm_2026_12_25T12_45_21_977270','default');
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO "river_migration" VALUES('main',1,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',2,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',3,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',4,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',5,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',6,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',7,'2026-12-25 12:45:21');
INSERT INTO "river_migration" VALUES('main',8,'2026-12-25 12:45:21');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
INSERT INTO "river_notification" VALUES(1,'2026-12-25 12:45:21.978','{"queue": "run"}','river_insert');
INSERT INTO "river_notification" VALUES(2,'2026-12-25 12:45:22.006','{"queue": "run"}','river_insert');
INSERT INTO "river_notification" VALUES(3,'2026-12-25 12:45:22.054','{"queue": "run"}','river_insert');
INSERT INTO "river_notification" VALUES(4,'2026-12-25 12:45:23.568','{"queue": "run"}','river_insert');
INSERT INTO "river_notification" VALUES(5,'2026-12-25 12:45:23.583','{"action":"cancel","job_id":4,"queue":"run"}','river_control');
INSERT INTO "river_notification" VALUES(6,'2026-12-25 12:45:23.628','{"queue": "run"}','river_insert');
INSERT INTO "river_notification" VALUES(7,'2026-12-25 12:45:23.681','{"queue": "run"}','river_insert');
INSERT INTO "river_notification" VALUES(8,'2026-12-25 12:45:23.733','{"queue": "run"}','river_insert');
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO "river_queue" VALUES('run','2026-12-25 12:45:21.980',X'0C',NULL,'2026-12-25 12:45:21.980');
INSERT INTO "river_queue" VALUES('batch','2026-12-25 12:45:21.983',X'0C',NULL,'2026-12-25 12:45:21.983');
CREATE TABLE run_steps (
		run_id TEXT NOT NULL,
		n      BIGINT NOT NULL,
		step   TEXT NOT NULL,
		PRIMARY KEY (run_id, n)
	);
INSERT INTO "run_steps" VALUES('run-lvv6ukoqwycf',1,'{"n":1,"started_at":"2026-12-25T12:45:21.986468025Z","duration_ms":2,"reasoning":"Worth keeping.","said":"Noting that.","calls":[{"tool":"note","arguments":{"text":"It costs £9.50."},"result":"Noted.","failed":false}],"usage":{"prompt_tokens":623,"completion_tokens":21,"total_tokens":644}}');
INSERT INTO "run_steps" VALUES('run-lvv6ukoqwycf',2,'{"n":2,"started_at":"2026-12-25T12:45:21.990037447Z","duration_ms":2,"calls":[{"tool":"open","arguments":{},"result":"there is no tool open. Your tools are: finish, note, web_search, fetch_url","failed":true}],"usage":{"prompt_tokens":653,"completion_tokens":4,"total_tokens":657}}');
INSERT INTO "run_steps" VALUES('run-lvv6ukoqwycf',3,'{"n":3,"started_at":"2026-12-25T12:45:21.992912959Z","duration_ms":2,"calls":[{"tool":"finish","arguments":{"output":"{\"price\":9.5}","success":true},"result":"Finished.","failed":false}],"usage":{"prompt_tokens":385,"completion_tokens":20,"total_tokens":405}}');
INSERT INTO "run_steps" VALUES('run-sxx35dmhi3kl',1,'{"n":1,"started_at":"2026-12-25T12:45:22.036193852Z","duration_ms":4,"calls":[{"tool":"fetch_url","arguments":{"url":"http://127.0.0.1:35413/page/1"},"result":"Museum\nhttp://127.0.0.1:35413/page/1\n\nThe wheel was rebuilt in 1887. 東京","failed":false}],"usage":{"prompt_tokens":826,"completion_tokens":29,"total_tokens":855}}');
INSERT INTO "run_steps" VALUES('run-sxx35dmhi3kl',2,'{"n":2,"started_at":"2026-12-25T12:45:22.041210652Z","duration_ms":3,"calls":[{"tool":"cite_source","arguments":{"quote":"The wheel was rebuilt in 1887.","url":"http://127.0.0.1:35413/page/1"},"result":"Verified, as source [1]. Sites cited: 1 of 1.","failed":false}],"usage":{"prompt_tokens":901,"completion_tokens":41,"total_tokens":942}}');
INSERT INTO "run_steps" VALUES('run-sxx35dmhi3kl',3,'{"n":3,"started_at":"2026-12-25T12:45:22.044809067Z","duration_ms":3,"calls":[{"tool":"finish","arguments":{"answer":"In 1887 [1].","confidence":"high","conflicts":"A sign says 1888."},"result":"Finished.","failed":false}],"usage":{"prompt_tokens":967,"completion_tokens":33,"total_tokens":1000}}');
INSERT INTO "run_steps" VALUES('run-zgnhsasw5eqr',1,'{"n":1,"started_at":"2026-12-25T12:45:22.087575758Z","duration_ms":1332,"calls":[{"tool":"script_save","arguments":{"name":"Order item.js","parameters":"[{\"name\": \"item\", \"example\": \"saw\"}]","source":"async function run({ item }) { return item }"},"result":"Saved. Now call script_test.","failed":false}],"usage":{"prompt_tokens":1065,"completion_tokens":53,"total_tokens":1118}}');
INSERT INTO "run_steps" VALUES('run-zgnhsasw5eqr',2,'{"n":2,"started_at":"2026-12-25T12:45:23.420407143Z","duration_ms":135,"calls":[{"tool":"finish","arguments":{"output":"It echoes.","success":true},"result":"Finished.","failed":false}],"usage":{"prompt_tokens":1136,"completion_tokens":15,"total_tokens":1151}}');
INSERT INTO "run_steps" VALUES('run-t6vp7clsex7h',1,'{"n":1,"started_at":"2026-12-25T12:45:23.573437292Z","duration_ms":6,"reasoning":"Worth keeping.","said":"Noting that.","calls":[{"tool":"note","arguments":{"text":"It costs £9.50."},"result":"Noted.","failed":false}],"usage":{"prompt_tokens":611,"completion_tokens":21,"total_tokens":632}}');
INSERT INTO "run_steps" VALUES('run-sgpgod4j5i4m',1,'{"n":1,"started_at":"2026-12-25T12:45:23.727154548Z","duration_ms":1,"reasoning":"Worth keeping.","said":"Noting that.","calls":[{"tool":"note","arguments":{"text":"It costs £9.50."},"result":"Noted.","failed":false}],"usage":{"prompt_tokens":611,"completion_tokens":21,"total_tokens":632}}');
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
INSERT INTO "runs" VALUES('run-lvv6ukoqwycf','completed',3,1798202721949,1798202721995,'C7K76NQMIWBA57L7D7E4Z25656','','{"run_id":"run-lvv6ukoqwycf","kind":"task","status":"completed","task":"Price the hammer","session":"run-lvv6ukoqwycf","model":"scripted-8b","success":true,"forced":true,"steps":3,"max_steps":2,"latest_step":"finish {\"output\":\"{\\\"price\\\":9.5}\",\"success\":true}","created_at":"2026-12-25T12:45:21.949627418Z","started_at":"2026-12-25T12:45:21.986022291Z","duration_ms":9,"usage":{"prompt_tokens":1661,"completion_tokens":45,"total_tokens":1706},"notes":["It costs £9.50."],"warnings":["The run ran out of steps, and was told to finish."],"output":{"price":9.5}}');
INSERT INTO "runs" VALUES('run-sxx35dmhi3kl','completed',3,1798202722005,1798202722048,'C7K76NQMIWBA57L7D7E4Z25656','','{"run_id":"run-sxx35dmhi3kl","kind":"research","status":"completed","task":"When was the wheel rebuilt?","session":"run-sxx35dmhi3kl","model":"scripted-8b","success":true,"forced":false,"steps":3,"max_steps":40,"latest_step":"finish {\"answer\":\"In 1887 [1].\",\"confidence\":\"high\",\"conflicts\":\"A sign says 1888.\"}","created_at":"2026-12-25T12:45:22.005187124Z","started_at":"2026-12-25T12:45:22.035762354Z","duration_ms":12,"usage":{"prompt_tokens":2694,"completion_tokens":103,"total_tokens":2797},"notes":[],"answer":"In 1887 [1].","confidence":"high","conflicts":["A sign says 1888."],"sources":[{"n":1,"title":"Museum","url":"http://127.0.0.1:35413/page/1","quotes":[{"text":"The wheel was rebuilt in 1887.","verified":true}]}]}');
INSERT INTO "runs" VALUES('run-zgnhsasw5eqr','completed',2,1798202722053,1798202723556,'C7K76NQMIWBA57L7D7E4Z25656','','{"run_id":"run-zgnhsasw5eqr","kind":"automation","status":"completed","task":"Echo an item","session":"run-zgnhsasw5eqr","model":"scripted-8b","success":true,"forced":false,"steps":2,"max_steps":50,"latest_step":"finish {\"output\":\"It echoes.\",\"success\":true}","created_at":"2026-12-25T12:45:22.053281576Z","started_at":"2026-12-25T12:45:22.087161682Z","duration_ms":1469,"usage":{"prompt_tokens":2201,"completion_tokens":68,"total_tokens":2269},"notes":[],"output":"It echoes.","script":{"name":"order-item","version":1,"parameters":[{"name":"item","type":"string","example":"saw"}],"verification":{"passed":true,"params":{"item":"saw"},"output":"saw"},"run_with":"script_run {\"name\":\"order-item\",\"params\":{\"item\":\"saw\"}}"}}');
INSERT INTO "runs" VALUES('run-t6vp7clsex7h','cancelled',1,1798202723566,1798202723622,'C7K76NQMIWBA57L7D7E4Z25656','','{"run_id":"run-t6vp7clsex7h","kind":"task","status":"cancelled","task":"Think it over","session":"run-t6vp7clsex7h","model":"scripted-8b","success":false,"forced":false,"steps":1,"max_steps":40,"latest_step":"note {\"text\":\"It costs £9.50.\"}","created_at":"2026-12-25T12:45:23.56699279Z","started_at":"2026-12-25T12:45:23.573152239Z","duration_ms":49,"usage":{"prompt_tokens":611,"completion_tokens":21,"total_tokens":632},"notes":["It costs £9.50."]}');
INSERT INTO "runs" VALUES('run-3r7h7bgtmq7h','failed',0,1798202723627,1798202723677,'C7K76NQMIWBA57L7D7E4Z25656','','{"run_id":"run-3r7h7bgtmq7h","kind":"task","status":"failed","task":"Use a model without tools","session":"run-3r7h7bgtmq7h","model":"scripted-8b","success":false,"forced":false,"steps":0,"max_steps":40,"created_at":"2026-12-25T12:45:23.62748076Z","started_at":"2026-12-25T12:45:23.674129026Z","duration_ms":3,"usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0},"notes":[],"error":"The model at http://127.0.0.1:36619/v1 can''t call tools: it does not support tools. Choose a model that can, or turn on tool calling in its server."}');
INSERT INTO "runs" VALUES('run-sgpgod4j5i4m','running',1,1798202723680,1798202723729,'C7K76NQMIWBA57L7D7E4Z25656','','{"run_id":"run-sgpgod4j5i4m","kind":"task","status":"running","task":"Buy a saw","session":"run-sgpgod4j5i4m","model":"scripted-8b","success":false,"forced":false,"steps":1,"max_steps":40,"latest_step":"note {\"text\":\"It costs £9.50.\"}","created_at":"2026-12-25T12:45:23.680865916Z","started_at":"2026-12-25T12:45:23.726848075Z","duration_ms":2,"usage":{"prompt_tokens":611,"completion_tokens":21,"total_tokens":632},"notes":["It costs £9.50."]}');
INSERT INTO "runs" VALUES('run-txwgh4h5g47v','queued',0,1798202723732,1798202723732,'C7K76NQMIWBA57L7D7E4Z25656','{"kind":"task","task":"List the tools","output":"Their names.","schema":{"type":"array"}}','{"run_id":"run-txwgh4h5g47v","kind":"task","status":"queued","task":"List the tools","session":"run-txwgh4h5g47v","success":false,"forced":false,"steps":0,"max_steps":40,"created_at":"2026-12-25T12:45:23.732239857Z","duration_ms":0,"usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0},"notes":[]}');
CREATE TABLE schema_versions (owner TEXT PRIMARY KEY, version BIGINT NOT NULL);
INSERT INTO "schema_versions" VALUES('jobs',1);
INSERT INTO "schema_versions" VALUES('batch',1);
INSERT INTO "schema_versions" VALUES('run',1);
CREATE TABLE unfinished (
		kind      TEXT NOT NULL,
		id        TEXT NOT NULL,
		river_id  BIGINT PRIMARY KEY,
		beats     BIGINT NOT NULL DEFAULT 0,
		cancelled BOOLEAN NOT NULL DEFAULT FALSE
	);
INSERT INTO "unfinished" VALUES('run','run-sgpgod4j5i4m',6,4,0);
INSERT INTO "unfinished" VALUES('run','run-txwgh4h5g47v',7,0,0);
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
CREATE INDEX batches_by_age ON batches (created_at);
CREATE INDEX batch_items_by_status ON batch_items (batch_id, status, number);
CREATE INDEX runs_by_creation ON runs (created_ms);
CREATE INDEX runs_by_change ON runs (changed_ms);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('river_job',7);
INSERT INTO "sqlite_sequence" VALUES('river_notification',8);
COMMIT;
