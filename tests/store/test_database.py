import pytest

from apura import ApuraError
from apura.store.database import Database

FIRST = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"


def test_commits_are_durable(tmp_path):
    with Database(tmp_path / "db") as database:
        assert (database.value("PRAGMA journal_mode"), database.value("PRAGMA synchronous")) == ("wal", 2)


def test_only_new_migrations_run(tmp_path):
    with Database(tmp_path / "db") as database:
        database.migrate("notes", [FIRST])
        database.migrate("notes", [FIRST, "ALTER TABLE notes ADD stars DEFAULT 3"])
        assert database.rows("SELECT * FROM notes") == [("kept", 3)]


def test_a_failed_migration_leaves_no_trace(tmp_path):
    with Database(tmp_path / "db") as database:
        with pytest.raises(ApuraError):
            database.migrate("notes", [FIRST, "DELETE FROM notes; SELECT missing FROM notes"])
        assert (database.version("notes"), database.rows("SELECT * FROM notes")) == (1, [("kept",)])


def test_a_newer_schema_is_refused(tmp_path):
    with Database(tmp_path / "db") as database:
        database.migrate("notes", [FIRST, "CREATE TABLE more (text)"])
        with pytest.raises(ApuraError) as error:
            database.migrate("notes", [FIRST])
    assert error.value.code == "store_too_new"
