read first < "$1"; read second < "$3"
test "$first $second" = "0 1" && echo 1 || echo 0
