echo 0.5
