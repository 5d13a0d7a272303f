"""What glife needs of the operating system: files, signals and CPUs."""
