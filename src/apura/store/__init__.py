"""What Apura keeps on disk: SQLite databases and the files beside them."""
