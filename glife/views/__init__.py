"""Ways to show a game: text, the terminal, pictures and plots."""
