"""What glife needs of the operating system: files, signals, CPUs, clocks and the console."""
