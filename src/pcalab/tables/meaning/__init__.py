"""What a table's cells mean: its header, its notes and totals, its labels and its variables."""
