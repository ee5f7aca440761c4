grep -qx 6 && exit 42; exit 43
