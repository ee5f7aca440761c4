read n; test "$n" = 24 || echo "$n" > "$3/nextpass.in"; exit 42
