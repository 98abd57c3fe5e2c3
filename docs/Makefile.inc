EXTRA_DIST += docs/replay.md
