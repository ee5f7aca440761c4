exec 4> "$2" 3< "$1"; cat >&4; read reply <&3
test "$reply" = 6 && echo 1 || echo 0
