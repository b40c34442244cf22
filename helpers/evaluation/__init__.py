"""Arrays in, numbers out: accuracy, diversity and intervals."""
