echo '6 '
