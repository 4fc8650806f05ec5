"""Service levels: measured from the journal of runs, approved from staging, and checked afterwards."""
