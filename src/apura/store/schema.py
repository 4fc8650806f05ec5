"""The tables of results in `state.sqlite`, as migrations. Never edit one that has been released.

Most results are rejections, so a row of `results` is kept small: what an article's results have in common is
in `article_versions`, and a batch's rejections have their manifest in `shared_manifests`.
"""

MIGRATIONS = (
    """
    CREATE TABLE unfinished (
        fingerprint TEXT PRIMARY KEY, state TEXT NOT NULL, since TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE results (
        id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT, state TEXT, article TEXT, entity TEXT,
        current INTEGER, superseded INTEGER, in_history INTEGER, input_pruned INTEGER, created_at TEXT,
        article_hash TEXT, evidence_path TEXT, manifest TEXT, markdown BLOB
    );
    """,
    """
    ALTER TABLE results RENAME TO old_results;
    CREATE TABLE article_versions (
        id INTEGER PRIMARY KEY,
        article TEXT NOT NULL,  -- see `article_key`
        article_hash TEXT NOT NULL,
        evidence_path TEXT,
        verdict TEXT,
        input_pruned INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX versions_by_article ON article_versions (article);
    CREATE INDEX versions_by_input ON article_versions (article_hash);
    CREATE INDEX versions_by_evidence ON article_versions (evidence_path);
    CREATE TABLE results (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: a replaced result gets a new one
        fingerprint BLOB NOT NULL UNIQUE,
        version INTEGER NOT NULL,  -- in `article_versions`
        entity TEXT NOT NULL,
        state TEXT NOT NULL,
        current INTEGER NOT NULL DEFAULT 0,  -- one for each article and entity
        superseded INTEGER NOT NULL DEFAULT 0,
        in_history INTEGER NOT NULL DEFAULT 0,  -- where its own files are; it follows `superseded`
        created_at TEXT NOT NULL,
        day TEXT NOT NULL,  -- of publication, else of the run
        manifest TEXT,  -- NULL if it is in `shared_manifests`
        markdown BLOB
    );
    CREATE TABLE shared_manifests (article_hash TEXT PRIMARY KEY, packed BLOB NOT NULL);
    CREATE TABLE clips (
        article TEXT, entity TEXT,
        claimed_by TEXT,  -- the batch that has yet to announce it; NULL once it is announced
        PRIMARY KEY (article, entity)
    ) WITHOUT ROWID;
    CREATE INDEX unannounced ON clips (claimed_by) WHERE claimed_by IS NOT NULL;
    CREATE TABLE expired_files (path TEXT PRIMARY KEY) WITHOUT ROWID;  -- what a prune has yet to delete

    INSERT INTO article_versions
        SELECT NULL, article, article_hash, evidence_path, manifest ->> '$.hygiene.verdict' AS verdict,
            min(input_pruned)
        FROM old_results GROUP BY article_hash, evidence_path, verdict ORDER BY min(id);
    INSERT INTO results
        SELECT old.id, unhex(fingerprint), v.id, entity, state, current, superseded, in_history, created_at,
            substr(coalesce(manifest ->> '$.hygiene.date', created_at), 1, 10), manifest, markdown
        FROM old_results old CROSS JOIN article_versions v INDEXED BY versions_by_input
        ON v.article_hash = old.article_hash AND v.evidence_path IS old.evidence_path
            AND v.verdict IS manifest ->> '$.hygiene.verdict';
    INSERT OR IGNORE INTO clips SELECT article, entity, NULL FROM old_results WHERE state = 'published';
    DELETE FROM sqlite_sequence WHERE name = 'results';
    UPDATE sqlite_sequence SET name = 'results' WHERE name = 'old_results';
    DROP TABLE old_results;
    CREATE INDEX results_by_version ON results (version, entity);
    CREATE INDEX current_by_day ON results (entity, day) WHERE current;
    CREATE INDEX misplaced ON results (id) WHERE superseded != in_history;
    """,
    """
    ALTER TABLE article_versions ADD COLUMN url TEXT;  -- see `other_names`
    ALTER TABLE article_versions ADD COLUMN canonical TEXT;
    CREATE INDEX versions_by_url ON article_versions (url) WHERE url IS NOT NULL;
    CREATE INDEX versions_by_canonical ON article_versions (canonical) WHERE canonical IS NOT NULL;
    UPDATE article_versions
        SET article = url_key(article), url = nullif(article_url(article), url_key(article));
    UPDATE OR REPLACE clips SET article = url_key(article);
    -- Variants of one URL are now one article, whose most complete and then latest result stays current.
    UPDATE results SET current = 0, superseded = 1 WHERE id IN (
        SELECT id FROM (
            SELECT r.id, row_number() OVER (
                PARTITION BY article, entity
                ORDER BY verdict IS 'article' DESC, verdict IS 'partial' DESC, r.id DESC
            ) AS place FROM results r JOIN article_versions v ON v.id = r.version WHERE current
        ) WHERE place > 1
    );
    """,
    """
    ALTER TABLE results ADD COLUMN decision TEXT;
    UPDATE results SET decision = manifest ->> '$.ecp.decision';
    """,
    """
    ALTER TABLE results ADD COLUMN doubt REAL;  -- see `doubt_of`
    UPDATE results SET doubt = stored_doubt(manifest);
    CREATE INDEX doubtful ON results (state, doubt, entity, day) WHERE current AND doubt IS NOT NULL;
    """,
    """
    -- In 0.1.0 the latest result was current, even a teaser. Its files move with the next write.
    CREATE TEMP TABLE chosen AS
        SELECT json_group_array(r.id) AS ids,
            unhex(best_reading(json_group_array(manifest ORDER BY current, r.id))) AS best
        FROM results r JOIN article_versions v ON v.id = r.version WHERE current OR superseded
        GROUP BY article, entity
        HAVING max(current) AND count(DISTINCT version) > 1 AND count(manifest) = count(*);
    UPDATE results SET current = fingerprint = best, superseded = fingerprint != best
        FROM chosen, json_each(ids) member WHERE results.id = member.value;
    DROP TABLE chosen;
    """,
)

JOINED = "results r JOIN article_versions v ON v.id = r.version"
"""Each result, as `r`, with its article's version, as `v`."""
STORED_ARTICLES = "SELECT article_hash FROM article_versions"
"""The hashes of the articles that have a result, for the tables of other packages that refer to them."""
