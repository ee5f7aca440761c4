cat data.in > data.out
