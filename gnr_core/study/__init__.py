"""The study check: what the numbers are, and which samples are independent."""
