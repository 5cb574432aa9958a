"""Results as tables, charts and CSV files."""
