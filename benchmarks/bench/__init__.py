"""The comparisons that scripts/bench runs. docs/benchmarks.md states their method."""
