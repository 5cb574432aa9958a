"""Episodes, comparisons and tournaments. Each module here holds one public function or class."""
