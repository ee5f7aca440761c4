{ print $1 / divisor > "halves.out" }
