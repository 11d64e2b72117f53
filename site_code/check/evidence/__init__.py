"""Which of the values that a page shows a number without a marker quotes, if any."""
