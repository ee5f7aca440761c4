echo points 0.25 >&2; exit 7
