if [ "$1" = 0 ]; then cat > "$2"; else echo $((2 * $(cat "$2"))); fi
