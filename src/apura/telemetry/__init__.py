"""What a run leaves for its operator: a trace in the outbox, a row in the journal and a log line."""
