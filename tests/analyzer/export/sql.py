"""Runs each argument as SQL in DuckDB, and prints the rows. Exits with 77 if DuckDB is not installed."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3] / ".deps" / "duckdb"))
try:
    import duckdb
except ImportError:
    sys.exit(77)

for statement in sys.argv[1:]:
    for row in duckdb.execute(statement).fetchall():
        print(*row, sep="|")
